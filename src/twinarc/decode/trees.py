"""What makes heads a tree, and decoding that searches only where it has to."""

from __future__ import annotations

from typing import Literal, TypeAlias

import numpy as np

from twinarc.arrays import Bools, Floats, Ints
from twinarc.decode.chu_liu_edmonds import chu_liu_edmonds
from twinarc.decode.crossing import crossed_words
from twinarc.decode.eisner import eisner
from twinarc.packing import Packing

Decoder: TypeAlias = Literal["chu-liu-edmonds", "eisner"]


def is_tree(heads: Ints, packing: Packing) -> Bools:
    """For each sentence: one word has the root, and every word leads to it."""
    ancestors = np.arange(packing.words + len(packing))
    ancestors[packing.word_rows] = packing.root_rows + heads
    for _ in range(max(packing.sizes.tolist(), default=0).bit_length()):
        ancestors = ancestors[ancestors]
    astray = packing.any_word(ancestors[packing.word_rows] != packing.root_rows)
    roots = np.bincount(packing.owners[heads == 0], minlength=len(packing))
    return np.asarray(~astray & (roots == 1))


def is_projective(heads: Ints, packing: Packing) -> Bools:
    """For each sentence: no two arcs cross, the root's included."""
    return ~packing.any_word(crossed_words(heads, packing))


def best_trees(scores: Floats, packing: Packing, decoder: Decoder) -> Ints:
    """Each word's head in its sentence's best single-rooted tree, from a score for each pair."""
    heads = _greedy_heads(scores, packing)
    # Greedy heads that already form a tree of the right kind are the best such tree.
    valid = is_tree(heads, packing)
    if decoder == "eisner":
        valid &= is_projective(heads, packing)
    search = eisner if decoder == "eisner" else chu_liu_edmonds
    for index in (~valid & (packing.sizes > 0)).nonzero()[0].tolist():
        heads[packing.slices[index]] = search(packing.matrix(scores, index), single_root=True)
    return heads


def _greedy_heads(scores: Floats, packing: Packing) -> Ints:
    scores = scores.copy()
    scores[packing.word_pairs + packing.ids] = -np.inf
    best = np.maximum.reduceat(scores, packing.row_offsets[:-1]).repeat(packing.row_sizes)
    winners = (~(scores < best)).nonzero()[0]  # so that a row with NaN has one too
    return winners[winners.searchsorted(packing.word_pairs)] - packing.word_pairs
