"""Enhanced Universal Dependencies, written to DEPS."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from twinarc.arrays import Backend, Bools, Floats, Ints
from twinarc.decode.reachability import reachable_edges
from twinarc.document import Sentence
from twinarc.tasks.base import NO_TARGET, BaseTask, Encoded, numbered
from twinarc.tasks.edges import (
    Arc,
    EdgeDecoder,
    edge_targets,
    joined_arcs,
    parted_arcs,
    rooted_inventory,
)
from twinarc.tasks.enhanced_labels import Markers

ENHANCED = "enhanced"


def gold_arcs(sentence: Sentence) -> list[Arc]:
    """Empty nodes are too rare to learn, so their dependents get the basic arc instead."""
    arcs = []
    for word in sentence.words:
        for head, label in word.enhanced:
            if isinstance(head, int):
                arcs.append((word.id, head, label))
            elif word.head is not None and word.deprel:
                arcs.append((word.id, word.head, word.deprel))
    markers = Markers(sentence.words, arcs)
    return joined_arcs((w, head, markers.generalised(w, label)) for w, head, label in arcs)


def write_arcs(sentence: Sentence, predicted: Sequence[Arc]) -> None:
    arcs = parted_arcs(predicted)
    markers = Markers(sentence.words, arcs)
    edges: list[set[tuple[int, str]]] = [set() for _ in sentence.words]
    for dependent, head, label in arcs:
        edges[dependent - 1].add((head, markers.filled(dependent, label)))
    for word, own in zip(sentence.words, edges, strict=True):
        word.deps = "|".join(f"{head}:{label}" for head, label in sorted(own))


def _choose(scores: Floats) -> Bools:
    return np.stack([reachable_edges(sentence) for sentence in scores])


class EnhancedTask(BaseTask, frozen=True, dict=True, tag="enhanced"):
    relations: tuple[str, ...]

    @classmethod
    def learn(cls, sentences: Sequence[Sentence]) -> EnhancedTask | None:
        arcs = [arc for sentence in sentences for arc in gold_arcs(sentence)]
        return cls(rooted_inventory(label for _, head, label in arcs if head)) if arcs else None

    @cached_property
    def _numbers(self) -> dict[str | None, int]:
        return numbered(self.relations)

    def targets(self, sentence: Sentence) -> dict[str, Ints]:
        words, root = sentence.words, self.relations[0]
        arcs = ((word, head, label if head else root) for word, head, label in gold_arcs(sentence))
        edges = edge_targets(arcs, len(words), self._numbers, root=True, loops=False)
        edges[[word.id for word in words if word.deps is None]] = NO_TARGET
        return {"edges": edges}

    def annotate(self, encoded: Encoded, backend: Backend) -> None:
        decoder = EdgeDecoder.named(ENHANCED, self.relations, _choose, rooted=True)
        found = decoder.predict(encoded, backend)
        for sentence, arcs in zip(encoded.sentences, found, strict=True):
            write_arcs(sentence, arcs)

    def labels(self) -> dict[str, Sequence[str]]:
        return {"deps": self.relations}

    def metrics(self) -> Sequence[str]:
        return ["ELAS"]
