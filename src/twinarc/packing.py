"""Where things are, in arrays that hold many sentences end to end."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from twinarc.arrays import Array, Bools, Ints, offsets_of, ranges


class Packing:
    """The layout of sentences of these sizes, in three kinds of array.

    One has an item for each *word*. One has a row for each *node*: a sentence's root, and then its
    words. One has an item for each *pair* of nodes: a sentence's ``[dependent, head]``, flat.
    """

    def __init__(self, sizes: Ints | Sequence[int]) -> None:
        self.sizes: Ints = np.asarray(sizes, np.int64)
        self.offsets = offsets_of(self.sizes)
        self.words = int(self.offsets[-1])

    def __reduce__(self) -> tuple[object, ...]:
        return Packing, (self.sizes,)

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def slices(self) -> list[slice]:
        """Each sentence's words."""
        return [slice(*bounds) for bounds in pairwise(self.offsets.tolist())]

    @cached_property
    def owners(self) -> Ints:
        """Each word's sentence."""
        return np.arange(len(self)).repeat(self.sizes)

    @cached_property
    def firsts(self) -> Ints:
        """For each word, the first of its sentence."""
        return self.offsets[:-1].repeat(self.sizes)

    @cached_property
    def ids(self) -> Ints:
        """Each word's number in its sentence, from 1."""
        return np.arange(1, self.words + 1) - self.firsts

    @cached_property
    def node_offsets(self) -> Ints:
        return self.offsets + np.arange(len(self) + 1)

    @cached_property
    def word_rows(self) -> Ints:
        """Each word's node."""
        return np.arange(1, self.words + 1) + self.owners

    @cached_property
    def root_rows(self) -> Ints:
        """For each word, its root's node. Adding a head gives that head's."""
        return self.firsts + self.owners

    @cached_property
    def row_sizes(self) -> Ints:
        """How many pairs each node is the dependent of."""
        return (self.sizes + 1).repeat(self.sizes + 1)

    @cached_property
    def row_offsets(self) -> Ints:
        """Where each node's pairs start."""
        return offsets_of(self.row_sizes)

    @cached_property
    def word_pairs(self) -> Ints:
        """Each word's pair with its root. Adding a head gives the pair with that head."""
        return self.row_offsets[self.word_rows]

    def matrix(self, pairs: Array, sentence: int) -> Array:
        """A view of one sentence's pairs, ``[dependent, head]``."""
        start, nodes = self.row_offsets[self.node_offsets[sentence]], self.sizes[sentence] + 1
        return pairs[start : start + nodes * nodes].reshape(nodes, nodes)

    def edges(self, chosen: Bools) -> tuple[Ints, Ints]:
        """The word and the head of each chosen pair, but for those whose dependent is a root."""
        pairs = chosen.nonzero()[0]
        words = self.word_pairs.searchsorted(pairs, "right") - 1
        pairs, words = pairs[words >= 0], words[words >= 0]
        heads = pairs - self.word_pairs[words]
        own = heads <= self.sizes[self.owners[words]]
        return words[own], heads[own]

    def words_of(self, sentences: Ints) -> Ints:
        return ranges(self.offsets[sentences], self.sizes[sentences])

    def any_word(self, marked: Bools) -> Bools:
        """Whether each sentence has a marked word."""
        return np.bincount(self.owners[marked], minlength=len(self)) > 0

    def with_roots(self, per_word: Ints, root: int) -> Ints:
        """A value for each node."""
        nodes = np.full(self.words + len(self), root, np.int64)
        nodes[self.word_rows] = per_word
        return nodes
