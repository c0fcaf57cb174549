"""The K best single-rooted trees, exactly, by Lawler's (1972) partition of the rest."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from twinarc.arrays import Floats, Ints
from twinarc.decode.trees import Decoder, best_trees, tree_scores


class _Part(NamedTuple):
    """The trees that share ``heads`` before ``word``, and give it none of the ``banned`` heads.

    Words count from 0. Once ``solved``, ``heads`` is the part's best tree, and ``cost`` its
    negated total. Until then ``cost`` is a lower bound, so most parts are never searched.
    """

    cost: float
    age: int
    solved: bool
    heads: Ints
    word: int
    banned: tuple[int, ...]


def ranked_trees(scores: Floats, decoder: Decoder) -> Iterator[Ints]:
    """The heads of every tree without a forbidden arc, best first, found as they are asked for."""
    work = np.where(np.eye(len(scores), dtype=bool), -np.inf, scores)
    ages = count(0, -1)  # among equals, what was solved last goes first
    parts = [_Part(0.0, next(ages), False, np.zeros(0, dtype=np.int64), 0, ())]
    while parts:
        part = heapq.heappop(parts)
        if part.solved:
            yield part.heads
            for word, banned, bound in _divided(work[1:], part):
                cost = max(part.cost, -bound)
                heapq.heappush(parts, _Part(cost, next(ages), False, part.heads, word, banned))
            continue
        narrowed = _narrowed(work, part)[None]
        heads = best_trees(narrowed, decoder)
        if np.isfinite(total := float(tree_scores(narrowed, heads)[0])):
            solved = part._replace(cost=-total, age=next(ages), solved=True, heads=heads[0])
            heapq.heappush(parts, solved)


def _narrowed(scores: Floats, part: _Part) -> Floats:
    narrowed = scores.copy()
    fixed = np.arange(1, part.word + 1), part.heads[: part.word]
    narrowed[1 : part.word + 1] = -np.inf
    narrowed[fixed] = scores[fixed]
    narrowed[part.word + 1, list(part.banned)] = -np.inf
    return narrowed


def _divided(rows: Floats, part: _Part) -> Iterator[tuple[int, tuple[int, ...], float]]:
    """Its other trees, by the first word to differ, with the total if later words chose freely."""
    words = np.arange(len(rows))
    chosen, best = rows[words, part.heads].astype(np.float64), rows.max(axis=1).astype(np.float64)
    others = rows.copy()
    others[words, part.heads] = others[part.word, list(part.banned)] = -np.inf
    bounds = (chosen.cumsum() - chosen) + others.max(axis=1) + (best.sum() - best.cumsum())
    for word in range(part.word, len(rows)):
        if bounds[word] > -np.inf:
            earlier = part.banned if word == part.word else ()
            yield word, (*earlier, int(part.heads[word])), float(bounds[word])
