"""UCCA graphs as arcs between words, and back. ``docs/graphs.md`` has a worked example.

Each unit takes the head word of its best child. The units that a word heads are its spine,
numbered upwards from level 0, the unit that anchors it.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from twinarc.graph import Edge, Graph, Node, Span

_ROOT = "root"
NO_SPINE = "_"
BARE_ROOT = "H"  # the spine that decoding gives a root without one
_ANCHOR = "~"
_PRIORITY = {category: rank for rank, category in enumerate("~CPSHADTEQNLRFGU")}
_CATEGORY = re.compile(r"[^\W_][\w-]*")


class WordArcs(NamedTuple):
    """For words 1 to n. ``None`` marks a word that no unit anchors."""

    tags: list[str | None]
    heads: list[int | None]
    labels: list[str | None]
    remotes: dict[tuple[int, int], str]  # by (dependent, head)


class Chances(NamedTuple):
    """How sure a parser is of each word's tag and arc, and of each remote arc."""

    tags: Sequence[float | None]
    arcs: Sequence[float | None]
    remotes: Mapping[tuple[int, int], float]


def encode(graph: Graph, anchored: Mapping[int, Sequence[int]], words: int) -> WordArcs:
    """``anchored`` gives the words, counted from 1, that each unit anchors."""
    primary, remote = _merged_edges(graph)
    arcs = WordArcs([None] * words, [None] * words, [None] * words, {})
    place: dict[int, tuple[int, int]] = {}  # each unit's head word and level
    spines: dict[int, list[str]] = {}

    def attach(word: int, head: int, label: str) -> None:
        if arcs.heads[word - 1] is not None:
            raise graph.error(f"anchors word {word} in two units.")
        tag = "/".join(spines.get(word, ())) or NO_SPINE
        arcs.tags[word - 1], arcs.heads[word - 1], arcs.labels[word - 1] = tag, head, label

    for unit in _children_first(graph, primary):
        # A unit with no word under it is implicit, and is left out.
        children = [(c, place[child][0]) for child, c in primary[unit].items() if child in place]
        children += [(_ANCHOR, word) for word in anchored[unit]]
        if children:
            (category, head), *others = sorted(children, key=lambda c: (_rank(c[0]), c[1]))
            spines[head] = [] if category == _ANCHOR else [*spines[head], category]
            place[unit] = head, len(spines[head])
            for category, word in others:
                attach(word, head, f"{category}@{place[unit][1]}")
    if graph.tops[0] in place:
        attach(place[graph.tops[0]][0], 0, _ROOT)

    remotes = defaultdict(list)
    for unit, targets in remote.items():
        for target, category in targets.items():
            if unit in place and target in place:
                (head, level), (word, child_level) = place[unit], place[target]
                remotes[word, head].append(f"{category}@{level}:{len(spines[word]) - child_level}")
    arcs.remotes.update((pair, "|".join(sorted(labels))) for pair, labels in remotes.items())
    return arcs


def continues_unit(label: str) -> bool:
    """Whether an arc's word is a further word of a multiword unit."""
    return label.startswith(_ANCHOR)


def sibling_categories(tag: str, label: str) -> tuple[str, str] | None:
    """The categories of a unit's head child and of an arc into it, if the spine has that level."""
    category, _, level = label.partition("@")
    spine = [_ANCHOR] if tag == NO_SPINE else [_ANCHOR, *tag.split("/")]
    return (spine[int(level)], category) if level and int(level) < len(spine) else None


def _rank(category: str) -> int:
    return min(_PRIORITY.get(part, len(_PRIORITY)) for part in category.split("+"))


def _merged_edges(graph: Graph) -> list[dict[int, dict[int, str]]]:
    """Primary and then remote edges by source and target, with parallel ones joined by +."""
    merged: list[dict[int, dict[int, str]]] = [defaultdict(dict), defaultdict(dict)]
    for edge in sorted(graph.edges, key=lambda edge: edge.label):
        if not _CATEGORY.fullmatch(edge.label):
            raise graph.error(f"has the category {edge.label!r:.40}. Give each its own edge.")
        targets = merged[edge.remote][edge.source]
        earlier = targets.get(edge.target)
        targets[edge.target] = f"{earlier}+{edge.label}" if earlier else edge.label
    return merged


def _children_first(graph: Graph, primary: Mapping[int, Mapping[int, str]]) -> list[int]:
    if len(graph.tops) != 1:
        raise graph.error(f"has {len(graph.tops)} tops. A UCCA graph has one.")
    order, seen = list(graph.tops), set(graph.tops)
    for unit in order:
        for child in primary[unit]:
            if child in seen:
                raise graph.error(f"reaches unit {child} twice. Mark the second edge as remote.")
            seen.add(child)
            order.append(child)
    for node in graph.nodes:
        if node.id not in seen and (node.anchors or primary[node.id]):
            raise graph.error(f"has unit {node.id}, which no primary edge joins to the top.")
    return order[::-1]


def decode(
    tags: Sequence[str],
    heads: Sequence[int],
    labels: Sequence[str],
    remotes: Mapping[tuple[int, int], str],
    spans: Sequence[Span],
    chances: Chances | None = None,
) -> tuple[list[int], list[Node], list[Edge]]:
    """Tops, nodes and edges. Any tree with any tags and labels gives a well-formed graph.

    An edge's confidence is the chance of the tag or arc that it comes from.
    """
    chances = chances or Chances([None] * len(tags), [None] * len(tags), {})
    nodes: list[Node] = []
    edges: list[Edge] = []
    parents: dict[int, int] = {}
    spines: dict[int, list[int]] = {}

    def link(parent: int, child: int, category: str, chance: float | None) -> None:
        parents[child] = parent
        for part in category.split("+"):
            edges.append(Edge(parent, child, part, {}, chance))

    def spine_of(word: int) -> list[int]:
        """A further word of a multiword unit has no spine, and its ancestor's stands in."""
        while word not in spines:
            word = heads[word - 1]
        return spines[word]

    for word, (tag, head, label) in enumerate(zip(tags, heads, labels, strict=True), 1):
        if head and continues_unit(label):
            continue
        categories = tag.split("/") if tag != NO_SPINE else [] if head else [BARE_ROOT]
        spines[word] = spine = [len(nodes)]
        nodes.append(Node(len(nodes), [], None, {}))
        for category in categories:
            link(len(nodes), spine[-1], category, chances.tags[word - 1])
            spine.append(len(nodes))
            nodes.append(Node(len(nodes), [], None, {}))
    for word, (head, label, span) in enumerate(zip(heads, labels, spans, strict=True), 1):
        nodes[spine_of(word)[0]].anchors.append(span)
        if head and word in spines:
            category, _, level = label.partition("@")
            link(
                _clamped(spine_of(head), level), spines[word][-1], category, chances.arcs[word - 1]
            )

    above = {child: {parent} for child, parent in parents.items()} if remotes else {}
    for (word, head), joined in sorted(remotes.items()):
        for label in joined.split("|"):
            category, level, depth = re.split("[@:]", label)
            source, target = _clamped(spine_of(head), level), _clamped(spine_of(word)[::-1], depth)
            # The top is above every unit, so any target that passes has a parent.
            if target not in _ancestry(source, above) and source not in above[target]:
                above[target].add(source)
                chance, parts = chances.remotes.get((word, head)), category.split("+")
                edges += [Edge(source, target, part, {"remote": True}, chance) for part in parts]
    return [spines[heads.index(0) + 1][-1]], nodes, edges


def _ancestry(unit: int, above: Mapping[int, set[int]]) -> set[int]:
    """The unit and all that lead to it, by edges of either kind."""
    found, waiting = {unit}, [unit]
    while waiting:
        fresh = above.get(waiting.pop(), set()) - found
        found |= fresh
        waiting += fresh
    return found


def _clamped(units: list[int], index: str) -> int:
    return units[min(int(index), len(units) - 1)]
