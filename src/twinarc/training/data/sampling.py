"""How several corpora take turns in an epoch."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import TypeVar

import numpy as np

from twinarc.model.treebanks import TREEBANK_STRIDE

Plan = TypeVar("Plan")

_NO_TREEBANK_SHARE = 0.08  # of the batches; it makes a fair start for a treebank that comes later


def in_turns(
    passes: Sequence[Callable[[], list[Plan]]],
    weights: Sequence[float],
    random: np.random.Generator,
    *,
    share: float = 1,
    fewest: int = 1,
) -> list[tuple[int, Plan]]:
    """Batches, each with its corpus's index. ``passes`` gives one pass over each corpus.

    There are ``share`` times as many as in one pass over all, and each is drawn by its weight.
    """
    firsts = [one_pass() for one_pass in passes]

    def endless(index: int) -> Iterator[Plan]:
        for number in count():
            yield from passes[index]() if number else firsts[index]

    streams = list(map(endless, range(len(passes))))
    steps = max(round(share * sum(map(len, firsts))), fewest)
    drawn = random.choice(len(streams), steps, p=np.divide(weights, sum(weights)))
    return [(index, next(streams[index])) for index in drawn.tolist()]


def treebank_offset(number: int, random: np.random.Generator) -> int:
    """What a batch's shapes or word classes carry for its treebank. Some batches hide it."""
    return number * TREEBANK_STRIDE if number and random.random() >= _NO_TREEBANK_SHARE else 0
