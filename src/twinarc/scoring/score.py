"""One metric's counts."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import dataclass


@dataclass(frozen=True)
class Score:
    """Counts, and the percentages that follow from them."""

    correct: int = 0
    gold: int = 0
    system: int = 0

    @classmethod
    def of(cls, gold: Set[object], system: Set[object]) -> Score:
        return cls(len(gold & system), len(gold), len(system))

    def __add__(self, other: Score) -> Score:
        return Score(
            self.correct + other.correct, self.gold + other.gold, self.system + other.system
        )

    @property
    def precision(self) -> float:
        return _percent(self.correct, self.system)

    @property
    def recall(self) -> float:
        return _percent(self.correct, self.gold)

    @property
    def f1(self) -> float:
        return _percent(2 * self.correct, self.gold + self.system)


def _percent(part: int, whole: int) -> float:
    return 100 * (part / whole) if whole else 0.0
