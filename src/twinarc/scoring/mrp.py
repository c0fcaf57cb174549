"""The MRP metric (Oepen et al. 2019): shared tuples, under the best pairing of nodes."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import TypeAlias

from twinarc.frameworks import WORDS
from twinarc.graph import Graph
from twinarc.scoring.anchors import Anchors, yields
from twinarc.scoring.score import Score

PARTS = ("tops", "labels", "properties", "anchors", "edges", "attributes")
_STEPS = 3000  # of backtracking in each search; the best pairing found by then counts
_UNPAIRED = -1

Facts: TypeAlias = set[tuple[object, ...]]  # each starts with the name of its part


class _Side:
    """A graph with its nodes numbered in search order: words left to right, units bottom up."""

    def __init__(self, graph: Graph) -> None:
        anchors = Anchors(graph)
        under = yields(graph, {node.id: anchors.whole(node.anchors) for node in graph.nodes})
        of_words = graph.kind is WORDS
        if of_words:
            nodes = sorted(graph.nodes, key=lambda node: node.anchors)
        else:
            below = yields(graph, {node.id: 1 << i for i, node in enumerate(graph.nodes)})
            nodes = sorted(
                graph.nodes, key=lambda n: (under[n.id].bit_length(), below[n.id].bit_count())
            )
        number = {node.id: index for index, node in enumerate(nodes)}
        parents = {edge.source for edge in graph.edges if not edge.remote}
        self.leaf = [node.id not in parents for node in nodes]
        self.text = [anchors.whole(n.anchors) if of_words else under[n.id] for n in nodes]

        self.facts: list[Facts] = []
        for node in nodes:
            facts: Facts = {("properties", *_lower(*item)) for item in node.properties.items()}
            facts |= {("tops",)} if node.id in graph.tops else set()
            facts |= set() if node.label is None else {("labels", *_lower(node.label))}
            facts |= {("anchors", anchors.without_marks(node.anchors))} if node.anchors else set()
            self.facts.append(facts)
        self.edges: dict[tuple[int, int], Facts] = defaultdict(set)
        for edge in graph.edges:
            facts = self.edges[number[edge.source], number[edge.target]]
            facts.add(("edges", *_lower(edge.label)))
            facts |= {("attributes", *_lower(edge.label, *a)) for a in edge.attributes.items()}

    def totals(self) -> Counter[object]:
        return Counter(fact[0] for facts in (*self.facts, *self.edges.values()) for fact in facts)


def _lower(*values: object) -> list[str]:
    return [str(value).lower() for value in values]


class _Search:
    """Branch and bound. Gold nodes are paired in order, and an edge counts at its later end."""

    def __init__(self, gold: _Side, system: _Side, *, ordered: bool) -> None:
        self._gold, self._system, self._ordered = gold, system, ordered
        self._closing: list[list[tuple[int, int]]] = [[] for _ in gold.facts]
        for pair in gold.edges:
            self._closing[max(pair)].append(pair)
        self.best = [_UNPAIRED] * len(gold.facts)
        self._best_total = 0

    def shared_facts(self, node: int, pairing: list[int]) -> Iterator[tuple[object, ...]]:
        if pairing[node] != _UNPAIRED:
            yield from self._gold.facts[node] & self._system.facts[pairing[node]]
            for source, target in self._closing[node]:
                if facts := self._system.edges.get((pairing[source], pairing[target])):
                    yield from self._gold.edges[source, target] & facts

    def run(self, candidates: list[list[int]]) -> None:
        """Improve on ``best``, pairing each gold node with one of its candidates or none."""
        size = len(candidates)
        still_possible = [0] * (size + 1)
        for node in reversed(range(size)):
            still_possible[node] = still_possible[node + 1] + self._ceiling(node, candidates)
        pairing, totals = [_UNPAIRED] * size, [0] * (size + 1)
        stack = [self._choices(0, candidates[0], pairing)] if size else []
        for _ in range(size + _STEPS):
            # Choices come best last, so once one is hopeless the rest are.
            while stack and not (
                stack[-1]
                and totals[len(stack) - 1] + stack[-1][-1][0] + still_possible[len(stack)]
                > self._best_total
            ):
                stack.pop()
            if not stack:
                return
            node = len(stack) - 1
            gain, _, pairing[node] = stack[-1].pop()
            totals[node + 1] = totals[node] + gain
            if node + 1 < size:
                stack.append(self._choices(node + 1, candidates[node + 1], pairing))
            else:
                self.best, self._best_total = list(pairing), totals[size]

    def _ceiling(self, node: int, candidates: list[list[int]]) -> int:
        """The most that a node can gain, if the nodes before it are paired just to suit it."""
        gold, system, gains = self._gold, self._system, [0]
        for other in candidates[node]:
            gain = len(gold.facts[node] & system.facts[other])
            for source, target in self._closing[node]:
                ends = ([other] if end == node else candidates[end] for end in (source, target))
                sources, targets = ends
                found = (system.edges.get((s, t)) for s in sources for t in targets)
                gain += max((len(gold.edges[source, target] & f) for f in found if f), default=0)
            gains.append(gain)
        return max(gains)

    def _choices(
        self, node: int, candidates: list[int], pairing: list[int]
    ) -> list[tuple[int, float, int]]:
        """(gain, likeness, partner) for each allowed partner and for none, best last."""
        taken = set(pairing[:node])
        last = max(taken, default=_UNPAIRED) if self._ordered else _UNPAIRED
        allowed = [other for other in candidates if other > last and other not in taken]
        choices = [(0, 0.001, _UNPAIRED)]
        for other in allowed:
            pairing[node] = other
            ours, theirs = self._system.text[other], self._gold.text[node]
            likeness = (ours & theirs).bit_count() / ((ours | theirs).bit_count() or 1)
            choices.append((sum(1 for _ in self.shared_facts(node, pairing)), likeness, other))
        return sorted(choices, key=lambda choice: (*choice[:2], -choice[2]))


def mrp_scores(gold: Graph, system: Graph) -> dict[str, Score]:
    expected, found = _Side(gold), _Side(system)
    ordered = gold.kind is WORDS
    # Words pair in their order, and a leaf of UCCA only with a leaf.
    possible = [
        [other for other, other_leaf in enumerate(found.leaf) if ordered or leaf == other_leaf]
        for leaf in expected.leaf
    ]
    # First pair only nodes of the same text, and nodes left over that overlap.
    gold_texts = set(expected.text)
    likely = [
        [other for other in others if found.text[other] == text]
        or [o for o in others if found.text[o] & text and found.text[o] not in gold_texts]
        for text, others in zip(expected.text, possible, strict=True)
    ]
    overlapping = [
        [other for other in others if found.text[other] & text]
        for text, others in zip(expected.text, possible, strict=True)
    ]
    search = _Search(expected, found, ordered=ordered)
    for candidates in (likely, overlapping, possible):
        search.run(candidates)

    nodes = range(len(search.best))
    shared = Counter(fact[0] for node in nodes for fact in search.shared_facts(node, search.best))
    gold_totals, system_totals = expected.totals(), found.totals()
    parts = {f"MRP-{p}": Score(shared[p], gold_totals[p], system_totals[p]) for p in PARTS}
    return {"MRP": sum(parts.values(), Score()), **parts}
