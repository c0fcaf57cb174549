"""How a long job is going, on standard error: a bar or a log's lines, and what was skipped."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from datetime import timedelta
from typing import TYPE_CHECKING, Self

from twinarc.document import Sentence
from twinarc.errors import InputError
from twinarc.formats.files import TextFile

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 2  # short jobs show nothing, and never load rich
_REDRAW_SECONDS = 0.2
_LOG_SECONDS = 30


class ProgressBar:
    """``start`` is the share that was done before the bar began, as in a resumed run."""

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
        """``done`` is the share of the job that is behind us, if the job's size is known."""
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


def counted(
    title: str, sentences: Iterable[Sentence], inputs: Sequence[TextFile], *, hidden: bool
) -> Generator[Sentence, None, None]:
    """The sentences, under a bar that follows how much of the files has been read."""
    sizes = [os.path.getsize(file.path) for file in inputs if os.path.isfile(file.path)]
    total = sum(sizes) if len(sizes) == len(inputs) else 0
    words = 0
    with ProgressBar(title, hidden=hidden) as bar:
        for sentence in sentences:
            yield sentence
            words += len(sentence.words)
            if bar.due:
                done = sum(file.bytes_read for file in inputs) / total if total else None
                bar.update(done, words, f"{words:,} words")


class Skipped:
    """Reports and counts the bad sentences of ``--on-error skip``."""

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, error: InputError) -> None:
        self.count += 1
        over_bar = "\r\x1b[K" * sys.stderr.isatty()
        print(f"{over_bar}{error}", file=sys.stderr, flush=True)

    def report_count(self) -> None:
        print(f"Skipped {self.count:,} bad sentence{'s' * (self.count != 1)}.", file=sys.stderr)

    def survivors(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        """If there are none, the fault is the whole file's, and an older output should stay."""
        sentence = None
        for sentence in sentences:
            yield sentence
        if self.count and sentence is None:
            raise InputError(f"all {self.count:,} sentences are bad, so nothing was written.")
