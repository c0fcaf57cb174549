"""Heads that are given in advance. ``None`` leaves a word's head to the decoder."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from twinarc.arrays import Floats


def constrained(scores: Floats, heads: Sequence[int | None]) -> Floats:
    """A copy in which a word with a given head can have no other."""
    narrowed = scores.copy()
    for word, head in enumerate(heads, 1):
        if head is not None:
            narrowed[word] = -np.inf
            narrowed[word, head] = scores[word, head]
    return narrowed


def first_cycle(heads: Sequence[int | None]) -> list[int]:
    """The words of a cycle, each followed by its head, starting from the lowest. May be empty."""
    met_from = [0] * (len(heads) + 1)
    for start in range(1, len(heads) + 1):
        path: list[int] = []
        word: int | None = start
        while word and not met_from[word]:
            met_from[word] = start
            path.append(word)
            word = heads[word - 1]
        if word and met_from[word] == start:
            cycle = path[path.index(word) :]
            lowest = cycle.index(min(cycle))
            return cycle[lowest:] + cycle[:lowest]
    return []
