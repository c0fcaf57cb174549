"""The dependency tree: decode heads from arc scores, then label the chosen arcs only."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from twinarc.arrays import Backend, Bools, Floats, Ints
from twinarc.decode import Decoder
from twinarc.document import Sentence, Word
from twinarc.tasks.base import NO_TARGET, BaseTask, Encoded, node_targets, numbered
from twinarc.tasks.edges import ROOT, EdgeDecoder, tree_edges

_ROOT_POS, _UNKNOWN_POS, RESERVED_POS = range(3)


class TreeTask(BaseTask, frozen=True, dict=True, tag="tree"):
    """``relations[0]`` is ``root``. ``pos_input`` lists the UPOS tags that the network reads.

    ``objective`` is what the decoder sums: the arcs' log-probabilities or their probabilities.
    """

    relations: tuple[str, ...]
    decoder: Decoder = "chu-liu-edmonds"
    objective: Literal["log-probability", "probability"] = "log-probability"
    pos_input: tuple[str, ...] = ()

    @cached_property
    def _numbers(self) -> dict[str | None, int]:
        return numbered(self.relations)

    @cached_property
    def _pos_numbers(self) -> dict[str | None, int]:
        return {tag: RESERVED_POS + number for tag, number in numbered(self.pos_input).items()}

    def pos(self, sentence: Sentence) -> Ints:
        tags = (self._pos_numbers.get(word.upos, _UNKNOWN_POS) for word in sentence.words)
        return np.array([_ROOT_POS, *tags], dtype=np.int64)

    def targets(self, sentence: Sentence) -> dict[str, Ints]:
        words = sentence.words
        return {
            "heads": node_targets(NO_TARGET if w.head is None else w.head for w in words),
            "relations": node_targets(self._numbers.get(relation(w), NO_TARGET) for w in words),
            "pos": self.pos(sentence),
        }

    def annotate(self, encoded: Encoded, backend: Backend) -> None:
        def choose(arcs: Floats) -> Bools:
            summed = np.exp(arcs) if self.objective == "probability" else arcs
            return tree_edges(summed, self.decoder)

        pos = self.pos if self.pos_input else None
        decoder = EdgeDecoder("arcs", "labels", self.relations, choose, rooted=True, pos=pos)
        found = decoder.predict(encoded, backend)
        for sentence, edges in zip(encoded.sentences, found, strict=True):
            for word, (_, head, label) in zip(sentence.words, edges, strict=True):
                word.head, word.deprel = head, label

    def labels(self) -> dict[str, Sequence[str]]:
        return {"deprel": self.relations}

    def metrics(self) -> Sequence[str]:
        return ["UAS", "LAS"]


def relation(word: Word) -> str | None:
    """The label to learn. It describes an arc, so it means nothing without a head."""
    if word.head is None:
        return None
    return ROOT if word.head == 0 else word.deprel
