"""The K best single-rooted trees, exactly, by Lawler's (1972) partition of the rest."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from twinarc.arrays import Floats, Ints
from twinarc.decode.trees import Decoder, best_trees
from twinarc.packing import Packing


class _Part(NamedTuple):
    """The trees that share ``heads`` on the ``fixed`` words, and have no ``banned`` arc.

    Words count from 0. Once ``solved``, ``heads`` is the part's best tree, and ``cost`` its
    negated total. Until then ``cost`` is a lower bound, so most parts are never searched.
    """

    cost: float
    age: int
    solved: bool
    heads: Ints
    fixed: Ints
    banned: tuple[tuple[int, int], ...]


def ranked_trees(scores: Floats, decoder: Decoder) -> Iterator[Ints]:
    """The heads of every tree without a forbidden arc, best first, found as they are asked for."""
    work = np.where(np.eye(len(scores), dtype=bool), -np.inf, scores)
    ages = count(0, -1)  # among equals, what was solved last goes first
    nothing, sentence = np.zeros(0, dtype=np.int64), Packing([len(scores) - 1])
    parts = [_Part(0.0, next(ages), False, nothing, nothing, ())]
    while parts:
        part = heapq.heappop(parts)
        narrowed = _narrowed(work, part)
        if part.solved:
            yield part.heads
            for fixed, word, bound in _divided(narrowed[1:], part):
                cost, banned = max(part.cost, -bound), (*part.banned, (word, part.heads[word]))
                heapq.heappush(parts, _Part(cost, next(ages), False, part.heads, fixed, banned))
            continue
        heads = best_trees(narrowed.ravel(), sentence, decoder)
        if np.isfinite(total := float(narrowed[sentence.ids, heads].sum(dtype=np.float64))):
            solved = part._replace(cost=-total, age=next(ages), solved=True, heads=heads)
            heapq.heappush(parts, solved)


def _narrowed(scores: Floats, part: _Part) -> Floats:
    narrowed, fixed = scores.copy(), (part.fixed + 1, part.heads[part.fixed])
    narrowed[part.fixed + 1] = -np.inf
    narrowed[fixed] = scores[fixed]
    for word, head in part.banned:
        narrowed[word + 1, head] = -np.inf
    return narrowed


def _divided(rows: Floats, part: _Part) -> Iterator[tuple[Ints, int, float]]:
    """Its other trees, by the first word to differ, with the total if later words chose freely."""
    words, others = np.arange(len(rows)), rows.astype(np.float64)
    chosen, best = others[words, part.heads], others.max(axis=1)
    others[words, part.heads] = -np.inf
    # Words that gave up their best head go first, so that the later bounds count what that cost.
    regrets = best - chosen
    free = np.setdiff1d(words, part.fixed)
    order = np.concatenate([part.fixed, free[np.argsort(-regrets[free], kind="stable")]])
    bounds = best.sum() - regrets[order].cumsum() + (others.max(axis=1) - chosen)[order]
    for place in np.flatnonzero(bounds > -np.inf).tolist():
        yield order[:place], int(order[place]), float(bounds[place])
