"""The errors that users see. Each message says what is wrong and what to do."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias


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

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.source, self.line) if part is not None)
        if self.index is not None:
            within = f", {'line ' * (self.source is None)}{place}" if place else ""
            place = f"item {self.index}{within}"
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


OnError: TypeAlias = Callable[[InputError], None] | None


def skip_or_raise(error: InputError, on_error: OnError) -> None:
    """Pass the error to ``on_error`` so that the caller can go on, or raise it if there is none."""
    if on_error is None:
        raise error from None
    on_error(error)
