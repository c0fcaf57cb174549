"""DM, PAS and PSD: graphs whose nodes are words, each with a lemma, part of speech and frame."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from twinarc.arrays import Backend, Bools, Floats, Ints
from twinarc.batch import Batch
from twinarc.document import Sentence, Word
from twinarc.formats.graph_words import empty_graph, node_words, word_spans
from twinarc.frameworks import WORDS, Framework, Rules, framework_named
from twinarc.graph import Edge, Graph, Node
from twinarc.tasks.base import (
    NO_TARGET,
    PLAIN,
    Encoded,
    Options,
    TaskData,
    best_labels,
    inventory,
    node_targets,
    numbered,
)
from twinarc.tasks.graphs.confidence import CalibratedTask
from twinarc.tasks.graphs.edges import (
    Arc,
    EdgeScores,
    WeighedArc,
    edge_targets,
    joined_arcs,
    network_names,
)
from twinarc.tasks.graphs.hyphens import keeps_hyphens, with_whole_words
from twinarc.tasks.graphs.joining import LeastChances, join_parts
from twinarc.tasks.graphs.node_lemmas import join_expressions
from twinarc.tasks.graphs.well_formed import WellFormedArcs, final_tops, roles_matching, seed_tops
from twinarc.tasks.lemmas.task import LemmaTask, ScriptScores

_ABSENT = "_"


class _Gold(NamedTuple):
    arcs: list[Arc]
    tops: set[int]
    nodes: list[Node | None]  # for each word
    labelled: list[Word]  # each word, with its node's label as its lemma

    @classmethod
    def of(cls, sentence: Sentence, name: str) -> _Gold:
        graph = sentence.graphs[name]
        word = {id: index + 1 for id, index in node_words(graph, word_spans(sentence)[1]).items()}
        by_word = {word[node.id]: node for node in graph.nodes}
        nodes = [by_word.get(each.id) for each in sentence.words]
        # The lemma of a multiword expression is put together from its words, and not learned.
        lemmas = framework_named(graph.framework).lemmas
        joining = [edge for edge in graph.edges if lemmas and edge.label == lemmas.expression]
        shared = {end for edge in joining for end in (edge.source, edge.target)}
        labels = [n.label if n and not (n.id in shared and _joined(n)) else None for n in nodes]
        return cls(
            joined_arcs((word[e.target], word[e.source], e.label) for e in graph.edges),
            {word[top] for top in graph.tops},
            nodes,
            [
                Word(each.id, each.form, label)
                for each, label in zip(sentence.words, labels, strict=True)
            ],
        )


class BilexicalScores(NamedTuple):
    """The scores for a batch whose hyphenated words may have been joined, as in ``sentences``."""

    sentences: list[Sentence]
    encoded: Encoded
    edges: EdgeScores
    nodes: Mapping[str, Floats]
    scripts: ScriptScores | None


def _joined(node: Node) -> bool:
    return "+" in (node.label or "")


def _value(node: Node | None, key: str) -> str | None:
    return None if node is None else str(node.properties.get(key, _ABSENT))


def _tops_above_zero(scores: Sequence[float]) -> list[int]:
    """The ids of the words that score above 0, or else that of the best."""
    return [id for id, score in enumerate(scores, 1) if score > 0] or [int(np.argmax(scores)) + 1]


class BilexicalTask(CalibratedTask, frozen=True, dict=True, tag="bilexical"):
    """A word is a node if it is a top or has an edge. ``node_labels`` predicts nodes' lemmas.

    With ``keeps_hyphens``, a hyphenated word is one node even if the sentence has it in parts.
    With ``follows_rules``, graphs are well formed and lemmas mended as the framework declares.
    ``single_roles`` and ``single_links`` are the labels that those rules covered in training.
    """

    head = "graph_heads.BilexicalHead"
    name: str
    framework: str
    edge_labels: tuple[str, ...]
    properties: dict[str, tuple[str, ...]]
    node_labels: LemmaTask | None
    keeps_hyphens: bool = False
    follows_rules: bool = False
    single_roles: tuple[str, ...] = ()
    single_links: tuple[str, ...] = ()
    least_chances: LeastChances = LeastChances()

    @classmethod
    def learn(cls, data: TaskData) -> BilexicalTask:
        name, sentences = data.name, data.sentences
        golds = [_Gold.of(sentence, name) for sentence in sentences]
        nodes = [node for gold in golds for node in gold.nodes if node]
        first = sentences[0].graphs[name]
        edge_labels = inventory(label for gold in golds for _, _, label in gold.arcs)
        if not edge_labels:
            raise first.error("has no edges, nor has any other. There is nothing to learn.")
        rules = framework_named(first.framework).rules or Rules()
        keys = inventory(key for node in nodes for key in node.properties)
        return cls(
            name,
            first.framework,
            edge_labels,
            {key: inventory(_value(node, key) for node in nodes) for key in keys},
            LemmaTask.of_scripts([word for gold in golds for word in gold.labelled]),
            keeps_hyphens(sentences),
            follows_rules=True,
            single_roles=roles_matching(rules.single_roles, edge_labels),
            single_links=roles_matching(rules.single_links, edge_labels),
        )

    @cached_property
    def record(self) -> Framework:
        """Its framework, with the rules that it follows."""
        declared = framework_named(self.framework)
        return declared if self.follows_rules else replace(declared, rules=None, lemmas=None)

    @cached_property
    def _edge_numbers(self) -> dict[str | None, int]:
        return numbered(self.edge_labels)

    @cached_property
    def _property_numbers(self) -> dict[str, dict[str | None, int]]:
        return {key: numbered(values) for key, values in self.properties.items()}

    def targets(self, sentence: Sentence) -> dict[str, Ints]:
        gold, words = _Gold.of(sentence, self.name), sentence.words
        targets = {
            "edges": edge_targets(
                gold.arcs, len(words), self._edge_numbers, root=False, loops=False
            ),
            "tops": node_targets(word.id in gold.tops for word in words),
        }
        for index, (key, numbers) in enumerate(self._property_numbers.items()):
            values = (numbers.get(_value(node, key), NO_TARGET) for node in gold.nodes)
            targets[f"property{index}"] = node_targets(values)
        return targets | (self.node_labels.word_targets(gold.labelled) if self.node_labels else {})

    def masks(self, forms: Sequence[str]) -> dict[str, Bools]:
        return self.node_labels.masks(forms) if self.node_labels else {}

    def scores(self, encoded: Encoded, backend: Backend) -> BilexicalScores:
        if self.keeps_hyphens:
            sentences, encoded = with_whole_words(encoded)
        else:
            sentences = encoded.batch.sentences()
        lemmas = self.node_labels
        return BilexicalScores(
            sentences,
            encoded,
            EdgeScores.of(encoded, backend, network_names(self.name), self.edge_labels),
            backend.run(f"{self.name}.nodes", encoded.word_vectors()),
            lemmas.scores(encoded, backend, f"{self.name}.lemmas") if lemmas else None,
        )

    def decode(self, scores: BilexicalScores, batch: Batch, options: Options = PLAIN) -> Batch:
        candidates, graphs = self._candidates(scores), []
        lemmas = self.record.lemmas if self.node_labels else None
        own = zip(scores.sentences, self._shapes(scores), scores.edges.packing.slices, strict=True)
        for sentence, (arcs, tops), words in own:
            graphs.append(graph := self._graph(sentence, arcs, tops, candidates[words]))
            if lemmas and scores.encoded.mend_lemmas:
                scores.encoded.mend_lemmas(graph)
            if lemmas and lemmas.expression:
                join_expressions(graph, lemmas.expression)
            self.settle_confidence(graph, options)
        return batch.with_graphs(self.name, graphs)

    def _shapes(self, scores: BilexicalScores) -> list[tuple[list[WeighedArc], list[int]]]:
        """Each sentence's arcs, and the ids of its tops."""
        edges, rules = scores.edges.word_edges(loops=False), self.record.rules
        every_top = scores.nodes["tops"][:, 0].tolist()
        tops = [every_top[words] for words in scores.edges.packing.slices]
        if rules is None:
            arcs = [own.best(self.edge_labels) for own in edges]
            return list(zip(arcs, map(_tops_above_zero, tops), strict=True))
        graphs, seeds = [], []
        for sentence, own_edges, own_tops in zip(scores.sentences, edges, tops, strict=True):
            graph = WellFormedArcs(self.edge_labels, self.single_roles, self.single_links)
            graphs.append(graph)
            graph.take(own_edges, self.least_chances.extra)
            seeds.append(seed_tops(sentence.words, graph.parts, own_tops, rules))
            for top in seeds[-1]:
                graph.add_word(top)
        join_parts(graphs, scores.edges, self.least_chances.joining)
        return [
            (sorted(graph.arcs), final_tops(own, graph.arcs, rules))
            for graph, own in zip(graphs, seeds, strict=True)
        ]

    def _candidates(self, scores: BilexicalScores) -> list[Node]:
        """The node that each word would be."""
        batch = scores.encoded.batch
        nodes = [Node(id - 1, [], None, {}) for id in batch.packing.ids.tolist()]
        for index, (key, values) in enumerate(self.properties.items()):
            chosen = best_labels(scores.nodes[f"property{index}"], values)
            for node, value in zip(nodes, chosen, strict=True):
                if value != _ABSENT:
                    node.properties[key] = value
        if self.node_labels and scores.scripts:
            labels = self.node_labels.decode(scores.scripts, batch)["lemma"].values()
            for node, label in zip(nodes, labels, strict=True):
                node.label = label
        return nodes

    def _graph(
        self, sentence: Sentence, arcs: list[WeighedArc], tops: list[int], nodes: Sequence[Node]
    ) -> Graph:
        graph, spans = empty_graph(sentence, self.framework)
        graph.tops = [top - 1 for top in tops]
        graph.edges = [
            Edge(head - 1, word - 1, label, {}, chance)
            for word, head, joined, chance in arcs
            for label in joined.split("|")
        ]
        for index in sorted(graph.linked()):
            nodes[index].anchors = [spans[index]]
            graph.nodes.append(nodes[index])
        return graph

    def labels(self) -> dict[str, Sequence[str]]:
        found = {"edges": self.edge_labels, **self.properties}
        return {f"{self.name} {kind}": labels for kind, labels in found.items()}

    def metrics(self) -> Sequence[str]:
        return WORDS.metrics[1:]
