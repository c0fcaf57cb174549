"""UCCA: a tag for each word, a tree of arcs and some remote arcs, decoded into a graph."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np
from msgspec.structs import replace

from twinarc.arrays import Backend, Floats, Ints
from twinarc.decode import ucca
from twinarc.document import Sentence
from twinarc.formats.graph_words import covered_words, empty_graph, word_spans
from twinarc.graph import UCCA, Graph, Span
from twinarc.tasks.base import (
    NO_TARGET,
    Encoded,
    TaskData,
    check_label_count,
    inventory,
    log_softmax,
    node_targets,
    numbered,
)
from twinarc.tasks.graphs.confidence import CalibratedTask
from twinarc.tasks.graphs.edges import (
    EdgeDecoder,
    ScoredEdges,
    WeighedArc,
    edge_targets,
    rooted_inventory,
    tree_edges,
    word_edges,
)
from twinarc.tasks.graphs.spines import SpineChooser, siblings_in


def word_arcs(graph: Graph, spans: Sequence[Span]) -> ucca.WordArcs:
    anchored = {node.id: [word + 1 for word in covered_words(node, spans)] for node in graph.nodes}
    return ucca.encode(graph, anchored, len(spans))


def _gold(sentence: Sentence, name: str) -> ucca.WordArcs:
    return word_arcs(sentence.graphs[name], word_spans(sentence)[1])


class UccaTask(CalibratedTask, frozen=True, dict=True, tag="ucca"):
    """``siblings`` are the categories that training had side by side. Older models have none."""

    head = "graph_heads.UccaHead"
    name: str
    tags: tuple[str, ...]
    arc_labels: tuple[str, ...]
    remote_labels: tuple[str, ...]
    siblings: tuple[tuple[str, str], ...] = ()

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
            siblings_in(golds),
        )

    def extended(self, learned: UccaTask) -> UccaTask:
        """A few sentences show too few siblings to restrict an older model to."""
        both = super().extended(learned)
        covered = self.siblings or len(learned.tags) >= len(self.tags)
        return both if covered else replace(both, siblings=())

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

    def annotate(self, encoded: Encoded, backend: Backend) -> None:
        runs = (backend.run(f"{self.name}.nodes", {"vectors": v}) for _, v in encoded.vector_runs())
        scores = check_label_count(np.concatenate([run["tags"] for run in runs]), self.tags)
        ends = np.cumsum(encoded.sizes)
        primary = EdgeDecoder(self.name, self.arc_labels, tree_edges, rooted=True)
        trees = primary.scored(encoded, backend)
        remotes = [[] for _ in trees] if not self.remote_labels else self._remotes(encoded, backend)
        for sentence, tags, tree, remote in zip(
            encoded.sentences, np.split(scores, ends[:-1]), trees, remotes, strict=True
        ):
            graph = self._graph(sentence, np.exp(log_softmax(tags)), tree, remote)
            self.settle_confidence(graph, encoded.options)
            sentence.graphs[self.name] = graph

    def _graph(
        self, sentence: Sentence, tag_chances: Floats, tree: ScoredEdges, remote: list[WeighedArc]
    ) -> Graph:
        graph, spans = empty_graph(sentence, UCCA)
        words, label_chances = (
            np.arange(len(spans)),
            check_label_count(tree.labels, self.arc_labels),
        )
        tags, labels = self._chooser.choose(tag_chances, tree.heads, label_chances)
        chances = ucca.Chances(
            tag_chances[words, tags].tolist(),
            (tree.chances * label_chances[words, labels]).tolist(),
            {(word, head): chance for word, head, _, chance in remote},
        )
        graph.tops, graph.nodes, graph.edges = ucca.decode(
            [self.tags[tag] for tag in tags],
            tree.heads.tolist(),
            [self.arc_labels[label] for label in labels],
            {(word, head): label for word, head, label, _ in remote},
            spans,
            chances,
        )
        return graph

    def _remotes(self, encoded: Encoded, backend: Backend) -> list[list[WeighedArc]]:
        choose = partial(word_edges, loops=True)
        decoder = EdgeDecoder(f"{self.name}.remote", self.remote_labels, choose, rooted=False)
        return decoder.predict(encoded, backend)

    def labels(self) -> dict[str, Sequence[str]]:
        found = {"tags": self.tags, "arcs": self.arc_labels, "remote arcs": self.remote_labels}
        return {f"{self.name} {kind}": labels for kind, labels in found.items()}

    def metrics(self) -> Sequence[str]:
        return ["UCCA"]
