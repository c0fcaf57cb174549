"""Which sentences of a file the user asked for."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Self

from twinarc.document import Sentence
from twinarc.errors import InputError, UsageError

_NUMBERS = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9}))?")


@dataclass
class Selection:
    """With neither numbers nor ids, every sentence. It remembers which it has yet to meet."""

    ranges: list[range]
    ids: Sequence[str]
    _met_ids: set[str | None] = field(default_factory=set)
    _met_numbers: set[int] = field(default_factory=set)

    @classmethod
    def of(cls, numbers: Iterable[str], ids: Sequence[str]) -> Self:
        ranges = []
        for part in (part.strip() for given in numbers for part in given.split(",")):
            match = _NUMBERS.fullmatch(part)
            if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]):
                raise UsageError(
                    f"--sentence takes numbers from 1, such as 3 or 2,5-8, not {part!r:.60}. "
                    "For a sentence's id, use --id."
                )
            ranges.append(range(int(match[1]), int(match[2] or match[1]) + 1))
        return cls(ranges, ids)

    def __bool__(self) -> bool:
        return bool(self.ranges or self.ids)

    @property
    def last(self) -> int | None:
        """The number after which there is no need to read on."""
        return None if self.ids else max((each[-1] for each in self.ranges), default=None)

    def takes(self, number: int, sentence: Sentence) -> bool:
        taken = sentence.id in self.ids or any(number in each for each in self.ranges)
        if taken:
            self._met_ids.add(sentence.id)
            self._met_numbers.add(number)
        return taken or not self

    def require_met(self, source: str, among: str) -> None:
        """A range may run past the end, but must not start there."""
        missing = [f"with the id {id!r}" for id in self.ids if id not in self._met_ids]
        missing += [str(r[0]) for r in self.ranges if not any(n in r for n in self._met_numbers)]
        if missing:
            raise InputError(f"no sentence {missing[0]} among {among}.", source)
