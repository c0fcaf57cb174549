"""Arcs that cross, the root's included."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from twinarc.arrays import Bools, Ints
from twinarc.packing import Packing


def crossed_words(heads: Ints, packing: Packing) -> Bools:
    """Whether each word's arc crosses another: one that leads out of the stretch under it."""
    words, governors = packing.word_rows, packing.root_rows + heads
    start, end = np.minimum(words, governors), np.maximum(words, governors)
    leftmost = np.arange(packing.words + len(packing) + 1)
    rightmost = leftmost.copy()
    np.minimum.at(leftmost, end, start)
    np.maximum.at(rightmost, start, end)
    under = np.array((start + 1, end)).ravel(order="F")
    left = np.minimum.reduceat(leftmost, under)[::2]
    right = np.maximum.reduceat(rightmost, under)[::2]
    return np.asarray((end > start + 1) & ((left < start) | (right > end)))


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
