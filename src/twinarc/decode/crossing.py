"""Arcs that cross, the root's included."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from twinarc.arrays import Bools, Ints


def crossed_words(heads: Ints) -> Bools:
    """For heads ``[batch, word]``: whether each word's arc crosses another."""
    words = np.arange(1, heads.shape[1] + 1)
    start, end = np.minimum(heads, words)[:, :, None], np.maximum(heads, words)[:, :, None]
    other_start, other_end = start.swapaxes(1, 2), end.swapaxes(1, 2)
    crossing = (start < other_start) & (other_start < end) & (end < other_end)
    return np.asarray(crossing.any(axis=1) | crossing.any(axis=2))


def projective_heads(heads: Ints, leaf: int, candidates: Iterable[int]) -> Iterator[int]:
    """The candidates under which a leaf is projective, as UD demands of punctuation.

    Every word between the two must descend from the head. An arc that passes over the leaf, and
    not over the head, must come from one of the head's ancestors.
    """
    parents, nodes = np.concatenate([[0], heads]), np.arange(len(heads) + 1)
    above = np.eye(len(nodes), dtype=bool)  # [node, ancestor], with each node its own
    ancestors = nodes
    while ancestors.any():
        ancestors = parents[ancestors]
        above[nodes, ancestors] = True
    start, end = np.minimum(parents, nodes), np.maximum(parents, nodes)
    for head in candidates:
        passing = (start < leaf) & (leaf < end) & ((head < start) | (end < head))
        between = above[min(head, leaf) + 1 : max(head, leaf), head]
        if between.all() and above[head, parents[passing]].all():
            yield head
