"""UCCA: a tag for each word, a tree of arcs and some remote arcs, decoded into a graph."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from twinarc.arrays import Backend, Ints
from twinarc.decode import ucca
from twinarc.document import Sentence
from twinarc.formats.graph_words import covered_words, empty_graph, word_spans
from twinarc.graph import UCCA, Graph, Span
from twinarc.tasks.base import (
    NO_TARGET,
    Encoded,
    TaskData,
    best_labels,
    inventory,
    log_softmax,
    node_targets,
    numbered,
)
from twinarc.tasks.graphs.confidence import CalibratedTask
from twinarc.tasks.graphs.edges import (
    EdgeDecoder,
    WeighedArc,
    edge_targets,
    rooted_inventory,
    tree_edges,
    word_edges,
)


def word_arcs(graph: Graph, spans: Sequence[Span]) -> ucca.WordArcs:
    anchored = {node.id: [word + 1 for word in covered_words(node, spans)] for node in graph.nodes}
    return ucca.encode(graph, anchored, len(spans))


def _gold(sentence: Sentence, name: str) -> ucca.WordArcs:
    return word_arcs(sentence.graphs[name], word_spans(sentence)[1])


class UccaTask(CalibratedTask, frozen=True, dict=True, tag="ucca"):
    head = "graph_heads.UccaHead"
    name: str
    tags: tuple[str, ...]
    arc_labels: tuple[str, ...]
    remote_labels: tuple[str, ...]

    @property
    def framework(self) -> str:
        return UCCA

    @classmethod
    def learn(cls, data: TaskData) -> UccaTask | None:
        name, sentences = data.name, data.sentences
        if sentences[0].graphs[name].framework != UCCA:
            return None
        golds = [_gold(sentence, name) for sentence in sentences]
        labels = [label for gold in golds for label in gold.labels]
        if not any(head for gold in golds for head in gold.heads):
            first = sentences[0].graphs[name]
            raise first.error("joins no two words, nor does any other. There is nothing to learn.")
        return cls(
            name,
            inventory(tag for gold in golds for tag in gold.tags),
            rooted_inventory(labels),
            inventory(label for gold in golds for label in gold.remotes.values()),
        )

    @cached_property
    def _numbers(self) -> list[dict[str | None, int]]:
        return [numbered(each) for each in (self.tags, self.arc_labels, self.remote_labels)]

    def targets(self, sentence: Sentence) -> dict[str, Ints]:
        gold, (tags, labels, remote_labels) = _gold(sentence, self.name), self._numbers
        remotes = ((*pair, label) for pair, label in gold.remotes.items())
        return {
            "tags": node_targets(tags.get(tag, NO_TARGET) for tag in gold.tags),
            "heads": node_targets(NO_TARGET if head is None else head for head in gold.heads),
            "relations": node_targets(labels.get(label, NO_TARGET) for label in gold.labels),
            "remotes": edge_targets(remotes, len(gold.tags), remote_labels, root=False, loops=True),
        }

    def annotate(self, encoded: Encoded, backend: Backend) -> None:
        tags: list[tuple[str, float]] = []
        for _, vectors in encoded.word_runs():
            scores = backend.run(f"{self.name}.nodes", {"vectors": vectors})
            sure = np.exp(log_softmax(scores["tags"]).max(axis=1)).tolist()
            tags += zip(best_labels(scores["tags"], self.tags), sure, strict=True)
        primary = EdgeDecoder(self.name, self.arc_labels, tree_edges, rooted=True)
        trees = primary.predict(encoded, backend)
        remotes = [[] for _ in trees] if not self.remote_labels else self._remotes(encoded, backend)
        for sentence, own_tags, tree, remote in zip(
            encoded.sentences, encoded.by_sentence(tags), trees, remotes, strict=True
        ):
            graph, spans = empty_graph(sentence, UCCA)
            spines, tag_chances = zip(*own_tags, strict=True)
            _, heads, labels, arc_chances = zip(*tree, strict=True)
            by_pair = {(word, head): label for word, head, label, _ in remote}
            chances = ucca.Chances(tag_chances, arc_chances, {arc[:2]: arc[3] for arc in remote})
            graph.tops, graph.nodes, graph.edges = ucca.decode(
                spines, heads, labels, by_pair, spans, chances
            )
            self.settle_confidence(graph, encoded.options)
            sentence.graphs[self.name] = graph

    def _remotes(self, encoded: Encoded, backend: Backend) -> list[list[WeighedArc]]:
        choose = partial(word_edges, loops=True)
        decoder = EdgeDecoder(f"{self.name}.remote", self.remote_labels, choose, rooted=False)
        return decoder.predict(encoded, backend)

    def labels(self) -> dict[str, Sequence[str]]:
        found = {"tags": self.tags, "arcs": self.arc_labels, "remote arcs": self.remote_labels}
        return {f"{self.name} {kind}": labels for kind, labels in found.items()}

    def metrics(self) -> Sequence[str]:
        return ["UCCA"]
