"""The errors that users see. Each message says what is wrong and what to do."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias, TypeVar

Item = TypeVar("Item")


class TwinarcError(Exception):
    """A fault in what twinarc was given, rather than in twinarc."""


class InputError(TwinarcError, ValueError):
    """Bad text or annotation. Prints as ``FILE:LINE: message``.

    ``index`` counts from 0 among the inputs of ``Parser.pipe``, and is ``None`` elsewhere.
    """

    unit = "sentence"  # what is left out when the error is skipped
    index: int | None = None

    def __init__(self, message: str, source: str | None = None, line: int | None = None) -> None:
        super().__init__(message, source, line)
        self.message = message
        self.source = source
        self.line = line

    def as_data(self) -> tuple[str, bytes | None, int | None]:
        """The arguments, with the file's name as bytes, since it need not be Unicode."""
        return self.message, None if self.source is None else os.fsencode(self.source), self.line

    @classmethod
    def from_data(cls, data: tuple[str, bytes | None, int | None]) -> InputError:
        message, source, line = data
        return cls(message, None if source is None else os.fsdecode(source), line)

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.source, self.line) if part is not None)
        if self.index is not None:
            within = place if self.source is not None else f"line {place}"
            place = f"item {self.index}, {within}" if place else f"item {self.index}"
        return f"{place}: {self.message}" if place else self.message


class RecordError(InputError):
    """A bad record of JSONL, CSV or Parquet."""

    unit = "record"


class FileError(InputError):
    """A file in a folder that cannot be read at all."""

    unit = "file"


class ModelError(TwinarcError):
    """A model or checkpoint that is missing, damaged or of a newer format."""


class UsageError(TwinarcError, ValueError):
    """A wrong call: an unknown task, a bad setting, options that contradict each other."""


class Notice(UserWarning):
    """What a user should know of a result that is no error, such as that its text is foreign.

    One that ``is_repeat`` goes on its document, but is not given as a warning again.
    """

    is_repeat = False


OnError: TypeAlias = Callable[[InputError], None] | None


def skip_or_raise(error: InputError, on_error: OnError) -> None:
    """Pass the error to ``on_error`` so that the caller can go on, or raise it if there is none."""
    if on_error is None:
        raise error from None
    on_error(error)


def errors_in_place(
    read: Callable[[OnError], Iterable[Item]], *, skips: bool
) -> Iterator[Item | InputError]:
    """A reader's items, with the errors that it skips among them, each where it was met."""
    skipped: list[InputError] = []
    try:
        for item in read(skipped.append if skips else None):
            while skipped:
                yield skipped.pop(0)
            yield item
    except Exception:
        yield from skipped
        raise
    yield from skipped
