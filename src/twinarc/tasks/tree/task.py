"""The dependency tree: decode heads from arc scores, then label the chosen arcs only."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np
from msgspec.structs import replace

from twinarc.arrays import Backend, Floats, Ints
from twinarc.batch import Batch, Column
from twinarc.decode import Decoder
from twinarc.document import Sentence, Word
from twinarc.errors import InputError
from twinarc.tasks.base import (
    NO_TARGET,
    PLAIN,
    BaseTask,
    Encoded,
    Options,
    TaskData,
    inventory,
    merged,
    node_targets,
    numbered,
)
from twinarc.tasks.calibration import Calibration
from twinarc.tasks.graphs.edges import ROOT, EdgeScores, rooted_inventory
from twinarc.tasks.tree.confidence import adopt_trees
from twinarc.tasks.tree.constraints import Constraints
from twinarc.tasks.tree.counts import TreeCounts
from twinarc.tasks.tree.ranking import Ranker, Trees

ARC_NETWORK, LABEL_NETWORK = "arcs", "labels"
_ROOT_POS, _UNKNOWN_POS, RESERVED_POS = range(3)


class TreeTask(BaseTask, frozen=True, dict=True, tag="tree"):
    """Dependency parsing. ``relations[0]`` is the root's.

    ``pos_input`` lists the UPOS tags that the network reads, and ``counts`` gives the constraints.
    ``objective`` is what the decoder sums: the arcs' log-probabilities or their probabilities.
    """

    head = "heads.TreeHead"
    cells = ("head", "deprel")
    relations: tuple[str, ...]
    decoder: Decoder = "chu-liu-edmonds"
    objective: Literal["log-probability", "probability"] = "log-probability"
    pos_input: tuple[str, ...] = ()
    calibration: Calibration = Calibration()
    counts: TreeCounts | None = None

    @classmethod
    def learn(cls, data: TaskData) -> TreeTask | None:
        words = data.words
        if not any(word.head for word in words):
            return None
        pos = inventory(word.upos for word in words) if data.reads_pos else ()
        if data.reads_pos and not pos:
            message = "no word has a UPOS tag to feed the parser. Set context.pos_width=0."
            raise InputError(message, data.sentences[0].source)
        # The root's label is spelled as in the treebank, which outside UD may be ROOT.
        spellings = inventory(word.deprel for word in words if word.head == 0)
        root = next((label for label in spellings if label.lower() == ROOT), ROOT)
        relations = rooted_inventory((word.deprel for word in words if word.head), root)
        tags = data.tasks.get("tags")
        counts = TreeCounts.learn(data.sentences) if tags and "upos" in tags.cell_labels() else None
        return cls(relations, data.decoder, data.objective, pos, counts=counts)

    def extended(self, learned: TreeTask) -> TreeTask:
        """Only outputs grow: a tag that is new to the model stays unknown as an input."""
        relations = merged(self.relations, learned.relations)
        calibration = self.calibration.widened(len(relations) - len(self.relations))
        counts = learned.counts and merged(self.counts, learned.counts)
        return replace(
            learned,
            counts=counts,
            relations=relations,
            pos_input=self.pos_input,
            calibration=calibration,
        )

    def shared(self) -> TreeTask:
        return replace(self, counts=None)

    def within(self, shared: TreeTask) -> TreeTask:
        rows = [shared.relations.index(relation) for relation in self.relations]
        calibration = shared.calibration.narrowed(rows, len(shared.relations))
        return replace(
            shared, relations=self.relations, counts=self.counts, calibration=calibration
        )

    def requires(self) -> tuple[str, ...]:
        return ("tags",) if self.counts and not self.pos_input else ()

    @cached_property
    def _constraints(self) -> Constraints | None:
        return Constraints(self.counts, self.relations) if self.counts else None

    @cached_property
    def _numbers(self) -> dict[str | None, int]:
        return numbered(self.relations)

    @cached_property
    def _pos_numbers(self) -> dict[str | None, int]:
        return {tag: RESERVED_POS + number for tag, number in numbered(self.pos_input).items()}

    def targets(self, sentence: Sentence) -> dict[str, Ints]:
        words = sentence.words
        return {
            "heads": node_targets(NO_TARGET if w.head is None else w.head for w in words),
            "relations": node_targets(map(self._relation, words)),
            "pos": np.array(
                [_ROOT_POS, *(self._pos_numbers.get(w.upos, _UNKNOWN_POS) for w in words)], np.int64
            ),
        }

    def _relation(self, word: Word) -> int:
        """A label describes an arc, so it teaches nothing without a head."""
        if word.head is None or word.deprel is None:
            return NO_TARGET
        return (self._numbers.get(word.deprel) or NO_TARGET) if word.head else 0

    def scores(self, encoded: Encoded, backend: Backend) -> EdgeScores:
        """``arcs`` is log A."""
        batch, inputs = encoded.batch, {}
        if self.pos_input:
            tags = batch["upos"].renumbered(self._pos_numbers, _UNKNOWN_POS)
            inputs["pos"] = batch.packing.with_roots(tags, _ROOT_POS)
        networks = ARC_NETWORK, LABEL_NETWORK
        return EdgeScores.of(encoded, backend, networks, self.relations, **inputs)

    def decode(self, scores: EdgeScores, batch: Batch, options: Options = PLAIN) -> Batch:
        trees = self.rank(scores, batch, options)
        has_old_trees = any(header.trees for header in batch.headers)
        if options.confidence or options.k_best or options.renewed or has_old_trees:
            return adopt_trees(trees, batch, self.calibration, options)
        deprels = Column(trees.relations, self.relations)
        return batch.with_columns({"head": Column.of_heads(trees.heads), "deprel": deprels})

    def rank(self, scores: EdgeScores, batch: Batch, options: Options = PLAIN) -> Trees:
        """Each sentence's best tree, or its ``k_best``."""
        temperature = self.calibration.label_temperature
        ranker = Ranker(self.decoder, self._summed, temperature, self._constraints, options)
        return ranker.rank(scores, batch)

    def _summed(self, arcs: Floats) -> Floats:
        """What the decoder sums, in an array of its own."""
        if self.objective == "probability":
            return np.where(arcs == -np.inf, -np.inf, np.exp(arcs))
        return arcs.copy()

    def cell_labels(self) -> dict[str, tuple[str, ...]]:
        return {"deprel": self.relations}

    def labels(self) -> dict[str, Sequence[str]]:
        return {"deprel": self.relations}

    def metrics(self) -> Sequence[str]:
        return ["UAS", "LAS"]
