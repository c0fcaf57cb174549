"""Counting what a reader should tell of a file, so that each thing is said once."""

from __future__ import annotations

from collections import Counter

from twinarc.errors import Notice


class Tally:
    def __init__(self, source: str | None = None) -> None:
        self._source = source
        self._counts: Counter[str] = Counter()
        self._first_lines: dict[str, int] = {}

    def add(self, message: str, line: int) -> None:
        """Count one more of a kind. ``message`` has ``{count}`` where their number goes."""
        self._counts[message] += 1
        self._first_lines.setdefault(message, line)

    def notices(self) -> list[Notice]:
        """A notice for each kind, at the line of its first case."""
        file = f"{self._source}:" if self._source else "line "
        return [
            Notice(f"{file}{self._first_lines[message]}: {message.format(count=f'{count:,}')}")
            for message, count in self._counts.items()
        ]
