"""UCCA: a tag for each word, a tree of arcs and some remote arcs, decoded into a graph."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from twinarc.arrays import Backend, Floats, Ints
from twinarc.batch import Batch, Column
from twinarc.decode import ucca
from twinarc.document import Sentence
from twinarc.formats.graph_words import covered_words, empty_graph, word_spans
from twinarc.frameworks import UCCA
from twinarc.graph import Graph, Span
from twinarc.tasks.base import (
    NO_TARGET,
    PLAIN,
    Encoded,
    Options,
    TaskData,
    check_label_count,
    inventory,
    log_softmax,
    node_targets,
    numbered,
)
from twinarc.tasks.graphs.confidence import CalibratedTask
from twinarc.tasks.graphs.edges import (
    EdgeScores,
    edge_targets,
    network_names,
    rooted_inventory,
)
from twinarc.tasks.graphs.spines import SpineChooser, siblings_in


def word_arcs(graph: Graph, spans: Sequence[Span]) -> ucca.WordArcs:
    anchored = {node.id: [word + 1 for word in covered_words(node, spans)] for node in graph.nodes}
    return ucca.encode(graph, anchored, len(spans))


def _gold(sentence: Sentence, name: str) -> ucca.WordArcs:
    return word_arcs(sentence.graphs[name], word_spans(sentence)[1])


class UccaScores(NamedTuple):
    tags: Floats
    primary: EdgeScores
    remote: EdgeScores | None


class UccaTask(CalibratedTask, frozen=True, dict=True, tag="ucca"):
    """UCCA parsing. ``siblings`` are the categories that may stand side by side."""

    head = "graph_heads.UccaHead"
    name: str
    tags: tuple[str, ...]
    arc_labels: tuple[str, ...]
    remote_labels: tuple[str, ...]
    siblings: tuple[tuple[str, str], ...]

    @property
    def framework(self) -> str:
        return UCCA.name

    @classmethod
    def learn(cls, data: TaskData) -> UccaTask:
        name, sentences = data.name, data.sentences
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
            siblings_in(golds),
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

    @cached_property
    def _chooser(self) -> SpineChooser:
        return SpineChooser(self.tags, self.arc_labels, self.siblings)

    def scores(self, encoded: Encoded, backend: Backend) -> UccaScores:
        def edges(name: str, labels: Sequence[str]) -> EdgeScores:
            return EdgeScores.of(encoded, backend, network_names(name), labels)

        tags = backend.run(f"{self.name}.nodes", encoded.word_vectors())["tags"]
        return UccaScores(
            check_label_count(tags, self.tags),
            edges(self.name, self.arc_labels),
            edges(f"{self.name}.remote", self.remote_labels) if self.remote_labels else None,
        )

    def decode(self, scores: UccaScores, batch: Batch, options: Options = PLAIN) -> Batch:
        tag_chances, tree = np.exp(log_softmax(scores.tags)), scores.primary.tree_edges()
        words = np.arange(batch.packing.words)
        governors = np.where(tree.heads > 0, tree.heads + batch.packing.firsts, 0)
        tags, labels = self._chooser.choose(tag_chances, governors, tree.labels)
        tag_names = Column(tags, self.tags).values()
        heads, label_names = tree.heads.tolist(), Column(labels, self.arc_labels).values()
        of_tags = tag_chances[words, tags].tolist()
        of_arcs = (tree.chances * tree.labels[words, labels]).tolist()
        remotes = scores.remote.word_edges(loops=True) if scores.remote else None
        graphs = []
        for index, sentence in enumerate(batch.sentences()):
            own = batch.packing.slices[index]
            remote = remotes[index].best(self.remote_labels) if remotes else []
            graph, spans = empty_graph(sentence, UCCA.name)
            graph.tops, graph.nodes, graph.edges = ucca.decode(
                tag_names[own],
                heads[own],
                label_names[own],
                {(word, head): label for word, head, label, _ in remote},
                spans,
                ucca.Chances(of_tags[own], of_arcs[own], {(w, h): c for w, h, _, c in remote}),
            )
            self.settle_confidence(graph, options)
            graphs.append(graph)
        return batch.with_graphs(self.name, graphs)

    def labels(self) -> dict[str, Sequence[str]]:
        found = {"tags": self.tags, "arcs": self.arc_labels, "remote arcs": self.remote_labels}
        return {f"{self.name} {kind}": labels for kind, labels in found.items()}

    def metrics(self) -> Sequence[str]:
        return UCCA.kind.metrics[1:]
