"""The errors that users see. Each message says what is wrong and what to do."""

from __future__ import annotations


class TwinarcError(Exception):
    """A fault in what twinarc was given, rather than in twinarc."""


class InputError(TwinarcError, ValueError):
    """Bad text or annotation. Prints as ``FILE:LINE: message``."""

    def __init__(self, message: str, source: str | None = None, line: int | None = None) -> None:
        super().__init__(message, source, line)
        self.message = message
        self.source = source
        self.line = line

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.source, self.line) if part is not None)
        return f"{place}: {self.message}" if place else self.message


class ModelError(TwinarcError):
    """A model or checkpoint that is missing, damaged or of a newer format."""


class UsageError(TwinarcError, ValueError):
    """A wrong call: an unknown task, a bad setting, options that contradict each other."""
