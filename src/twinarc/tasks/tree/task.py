"""The dependency tree: decode heads from arc scores, then label the chosen arcs only."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal

import numpy as np
from msgspec.structs import replace

from twinarc.arrays import Backend, Floats, Ints
from twinarc.columns import word_count
from twinarc.decode import Decoder
from twinarc.document import Sentence, Word
from twinarc.errors import InputError
from twinarc.tasks.base import (
    NO_TARGET,
    BaseTask,
    Corrections,
    Encoded,
    Options,
    TaskData,
    inventory,
    merged,
    node_targets,
    numbered,
)
from twinarc.tasks.calibration import Calibration
from twinarc.tasks.graphs.edges import (
    ROOT,
    rooted_inventory,
    scored_batches,
)
from twinarc.tasks.tree.constraints import Constraints
from twinarc.tasks.tree.counts import TreeCounts
from twinarc.tasks.tree.ranking import Ranker
from twinarc.tasks.tree.scores import ARC_NETWORK, TreeScores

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
        words, settings = data.words, data.settings
        if not any(word.head for word in words):
            return None
        pos = inventory(word.upos for word in words) if settings.context.pos_width else ()
        if settings.context.pos_width and not pos:
            message = "no word has a UPOS tag to feed the parser. Set context.pos_width=0."
            raise InputError(message, data.sentences[0].source)
        # The root's label is spelled as in the treebank, which outside UD may be ROOT.
        spellings = inventory(word.deprel for word in words if word.head == 0)
        root = next((label for label in spellings if label.lower() == ROOT), ROOT)
        relations = rooted_inventory((word.deprel for word in words if word.head), root)
        tags = data.tasks.get("tags")
        counts = TreeCounts.learn(data.sentences) if tags and "upos" in tags.cell_labels() else None
        return cls(relations, settings.tree.decoder, settings.tree.objective, pos, counts=counts)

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
        ranker = self.ranker(encoded.options, encoded.corrections)
        for scores in self.scores(encoded, backend):
            if word_count(scores.sentences[0]):  # a caller may build a sentence with no words
                ranker.annotate(scores)

    def ranker(self, options: Options, corrections: Corrections | None = None) -> Ranker:
        return Ranker(
            self.relations,
            self.decoder,
            self.summed,
            self.calibration,
            options,
            self._constraints,
            corrections or Corrections(),
        )

    def scores(self, encoded: Encoded, backend: Backend) -> Iterator[TreeScores]:
        pos = self.pos if self.pos_input else None
        for batch, scored in scored_batches(encoded, backend, ARC_NETWORK, pos):
            sentences = [encoded.sentences[index] for index in batch]
            yield TreeScores(sentences, **scored, backend=backend, batch_size=encoded.batch_size)

    def cell_labels(self) -> dict[str, tuple[str, ...]]:
        return {"deprel": self.relations}

    def labels(self) -> dict[str, Sequence[str]]:
        return {"deprel": self.relations}

    def metrics(self) -> Sequence[str]:
        return ["UAS", "LAS"]
