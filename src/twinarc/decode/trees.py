"""What makes heads a tree, and decoding that searches only where it has to."""

from __future__ import annotations

from typing import Literal, TypeAlias

import numpy as np

from twinarc.arrays import Bools, Floats, Ints
from twinarc.decode.chu_liu_edmonds import chu_liu_edmonds
from twinarc.decode.crossing import crossed_words
from twinarc.decode.eisner import eisner

Decoder: TypeAlias = Literal["chu-liu-edmonds", "eisner"]


def is_tree(heads: Ints) -> Bools:
    """For heads ``[batch, word]``: one word has the root, and every word leads to it."""
    batch, words = heads.shape
    ancestors = np.concatenate([np.zeros((batch, 1), heads.dtype), heads], axis=1)
    rows = np.arange(batch)[:, None]
    for _ in range(words.bit_length()):
        ancestors = ancestors[rows, ancestors]
    valid: Bools = ~ancestors.any(axis=1) & ((heads == 0).sum(axis=1) == 1)
    return valid


def is_projective(heads: Ints) -> Bools:
    """For heads ``[batch, word]``: no two arcs cross, the root's included."""
    return np.asarray(~crossed_words(heads).any(axis=1))


def tree_scores(scores: Floats, heads: Ints) -> Floats:
    """The total of each sentence's tree, which is ``-inf`` if it has a forbidden arc."""
    arcs = np.take_along_axis(scores[:, 1:], heads[:, :, None], axis=2)
    return np.asarray(arcs.sum(axis=(1, 2), dtype=np.float64))


def best_trees(scores: Floats, decoder: Decoder) -> Ints:
    """Single-rooted trees ``[batch, word]`` for scores ``[batch, dependent, head]``."""
    loops = np.eye(scores.shape[1], dtype=bool)
    heads: Ints = np.where(loops, -np.inf, scores)[:, 1:].argmax(axis=2)
    # Greedy heads that already form a tree of the right kind are the best such tree.
    valid = is_tree(heads)
    if decoder == "eisner":
        valid &= is_projective(heads)
    search = eisner if decoder == "eisner" else chu_liu_edmonds
    for index in np.flatnonzero(~valid):
        heads[index] = search(scores[index], single_root=True)
    return heads
