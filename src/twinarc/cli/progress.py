"""Reporting progress, skipped input and notices on standard error."""

from __future__ import annotations

import os
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import timedelta
from typing import TYPE_CHECKING, Self, TypeVar

from twinarc.document import Sentence
from twinarc.errors import InputError
from twinarc.formats.files import TextFile
from twinarc.formats.sentence_writers import Piece

if TYPE_CHECKING:
    from rich.progress import Progress

Item = TypeVar("Item")

_QUIET_SECONDS = 2  # short jobs show nothing, and never load rich
_REDRAW_SECONDS = 0.2
_LOG_SECONDS = 30
_NOTICES_SHOWN = 3


class ProgressBar:
    """A bar on a terminal, or lines in a log. ``start`` is the share that a resumed run skips."""

    def __init__(self, title: str, *, hidden: bool = False, start: float = 0.0) -> None:
        self._title = title
        self._start = start
        self._terminal = sys.stderr.isatty()
        self._began = time.monotonic()
        wait = _QUIET_SECONDS if self._terminal else _LOG_SECONDS
        self._next = float("inf") if hidden else self._began + wait
        self._bar: Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def due(self) -> bool:
        return time.monotonic() >= self._next

    def update(self, done: float | None, words: int, detail: str) -> None:
        """Show the progress. ``done`` is the finished share of the job, if its size is known."""
        now = time.monotonic()
        self._next = now + (_REDRAW_SECONDS if self._terminal else _LOG_SECONDS)
        elapsed = now - self._began
        parts = [detail, f"{words / elapsed:,.0f} words/s"]
        if done is not None and done > self._start:
            left = elapsed * (1 - done) / (done - self._start)
            parts = [f"{done:.0%}", *parts, f"{timedelta(seconds=round(max(left, 0)))} left"]
        if self._terminal:
            self._draw(done, "  ".join(parts))
        else:
            print(f"{self._title}: {', '.join(parts)}", file=sys.stderr, flush=True)

    def count(self, done: float | None, words: int) -> None:
        """Show the number of words so far, if an update is due."""
        if self.due:
            self.update(done, words, f"{words:,} words")

    def _draw(self, done: float | None, text: str) -> None:
        if self._bar is None:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TextColumn

            self._bar = Progress(
                TextColumn(self._title),
                BarColumn(),
                TextColumn("{task.description}", markup=False),
                console=Console(stderr=True),
                transient=True,
                auto_refresh=False,
                redirect_stdout=False,
            )
            self._bar.add_task("", total=None if done is None else 1)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=done, description=text, refresh=True)

    def close(self) -> None:
        """Take the bar off the screen. The next update brings it back."""
        if self._bar is not None:
            self._bar.stop()
            self._bar = None


def share_read(inputs: Sequence[TextFile]) -> Callable[[], float | None]:
    """A function that says how much of the files has been read, if their size is known."""
    sizes = [os.path.getsize(file.path) for file in inputs if os.path.isfile(file.path)]
    total = sum(sizes) if len(sizes) == len(inputs) else 0
    return lambda: sum(file.bytes_read for file in inputs) / total if total else None


class WordCounter(ProgressBar):
    """A bar that counts the words that pass it. ``done`` gives the finished share of the job."""

    def __init__(self, title: str, done: Callable[[], float | None], *, hidden: bool) -> None:
        super().__init__(title, hidden=hidden)
        self._done, self._words = done, 0

    def watch(self, items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            yield item
            if isinstance(item, Sentence | Piece):
                self._words += item.words if isinstance(item, Piece) else len(item.words)
            if self.due:
                self.count(self._done(), self._words)


def report(message: object) -> None:
    """Print a line on standard error, over any bar."""
    print(f"\r\x1b[K{message}" if sys.stderr.isatty() else message, file=sys.stderr, flush=True)


class Skipped:
    """Reports and counts the bad sentences, records and files of ``--on-error skip``."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def __call__(self, error: InputError) -> None:
        self._counts[error.unit] += 1
        report(error)

    def __str__(self) -> str:
        counts = self._counts.items() or [(InputError.unit, 0)]
        return " and ".join(f"{n:,} bad {unit}{'' if n == 1 else 's'}" for unit, n in counts)

    def count(self) -> int:
        return self._counts.total()

    def report_count(self) -> None:
        report(f"Skipped {self}.")


class Notices:
    """Collects what the parser has to say about sentences, and reports the first few at the end."""

    def __init__(self) -> None:
        self._first: list[str] = []
        self._count = 0

    def collect(self, items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            if isinstance(item, Piece) and item.notices:
                self._first += item.notices[: _NOTICES_SHOWN - len(self._first)]
                self._count += len(item.notices)
            yield item

    def report(self) -> None:
        for notice in self._first:
            print(notice, file=sys.stderr)
        if more := self._count - len(self._first):
            print(f"And {more:,} more like these.", file=sys.stderr)
