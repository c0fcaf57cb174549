"""Every tree of a few words, to check the algorithms against."""

import itertools
from functools import cache

import numpy as np


def reaches_root(heads):
    ancestors = heads
    for _ in heads:
        ancestors = [heads[a - 1] if a else 0 for a in ancestors]
    return not any(ancestors)


def crosses(heads):
    arcs = [sorted(arc) for arc in enumerate(heads, 1)]
    return any(a < c < b < d for a, b in arcs for c, d in arcs)


@cache
def all_trees(n, single_root, projective):
    return [
        heads
        for heads in itertools.product(range(n + 1), repeat=n)
        if reaches_root(heads)
        and not (single_root and heads.count(0) > 1)
        and not (projective and crosses(heads))
    ]


def total(scores, heads):
    return scores[np.arange(1, len(scores)), heads].sum(axis=-1)
