"""The dependency tree: decode heads from arc scores, then label the chosen arcs only."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from twinarc.arrays import Backend, Bools, Floats, Ints
from twinarc.decode import Decoder
from twinarc.document import Sentence, Word
from twinarc.tasks.base import (
    NO_TARGET,
    PLAIN,
    BaseTask,
    Encoded,
    Options,
    inventory,
    node_targets,
    numbered,
)
from twinarc.tasks.calibration import Calibration
from twinarc.tasks.graphs.edges import (
    ROOT,
    EdgeDecoder,
    rooted_inventory,
    scored_batches,
    tree_edges,
)
from twinarc.tasks.tree.ranking import Ranker
from twinarc.tasks.tree.scores import ARC_NETWORK, LABEL_NETWORK, TreeScores

_ROOT_POS, _UNKNOWN_POS, RESERVED_POS = range(3)


class TreeTask(BaseTask, frozen=True, dict=True, tag="tree"):
    """``relations[0]`` is the root's. ``pos_input`` lists the UPOS tags that the network reads.

    ``objective`` is what the decoder sums: the arcs' log-probabilities or their probabilities.
    """

    relations: tuple[str, ...]
    decoder: Decoder = "chu-liu-edmonds"
    objective: Literal["log-probability", "probability"] = "log-probability"
    pos_input: tuple[str, ...] = ()
    calibration: Calibration = Calibration()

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
            "relations": node_targets(map(self._relation, words)),
            "pos": self.pos(sentence),
        }

    def _relation(self, word: Word) -> int:
        """A label describes an arc, so it teaches nothing without a head."""
        if word.head is None or word.deprel is None:
            return NO_TARGET
        return (self._numbers.get(word.deprel) or NO_TARGET) if word.head else 0

    def summed(self, arcs: Floats) -> Floats:
        return np.exp(arcs) if self.objective == "probability" else arcs

    def annotate(self, encoded: Encoded, backend: Backend) -> None:
        if encoded.options != PLAIN:
            for scores in self.scores(encoded, backend):
                self.ranker(encoded.options).annotate(scores)
            return

        def choose(arcs: Floats) -> Bools:
            return tree_edges(self.summed(arcs), self.decoder)

        pos = self.pos if self.pos_input else None
        decoder = EdgeDecoder(ARC_NETWORK, LABEL_NETWORK, self.relations, choose, True, pos)
        found = decoder.predict(encoded, backend)
        for sentence, edges in zip(encoded.sentences, found, strict=True):
            sentence.trees = ()
            for word, (_, head, label) in zip(sentence.words, edges, strict=True):
                word.head, word.deprel = head, label

    def ranker(self, options: Options) -> Ranker:
        return Ranker(self.relations, self.decoder, self.summed, self.calibration, options)

    def scores(self, encoded: Encoded, backend: Backend) -> Iterator[TreeScores]:
        pos = self.pos if self.pos_input else None
        for batch, scored in scored_batches(encoded, backend, ARC_NETWORK, pos):
            yield TreeScores([encoded.sentences[i] for i in batch], **scored, backend=backend)

    def labels(self) -> dict[str, Sequence[str]]:
        return {"deprel": self.relations}

    def metrics(self) -> Sequence[str]:
        return ["UAS", "LAS"]


def learn_relations(words: Sequence[Word]) -> tuple[str, ...]:
    """The root's label is spelled as in the treebank, which outside UD may be ``ROOT``."""
    spellings = inventory(word.deprel for word in words if word.head == 0)
    root = next((label for label in spellings if label.lower() == ROOT), ROOT)
    return rooted_inventory((word.deprel for word in words if word.head), root)
