"""Plain data: semantic graphs whose nodes are anchored in a sentence's text, as in MRP."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from twinarc.errors import InputError
from twinarc.frameworks import GraphKind, framework_named

Span: TypeAlias = tuple[int, int]


@dataclass(slots=True)
class Node:
    """A graph's node, anchored at spans of its ``input``. In DM, PAS and PSD, labels are lemmas."""

    id: int
    anchors: list[Span] = field(default_factory=list)
    label: str | None = None
    properties: dict[str, Any] = field(default_factory=dict)


@dataclass(slots=True)
class Edge:
    """A labelled edge from the node ``source``, the head, to the node ``target``.

    ``confidence`` is the chance that it is right, where a parser was asked for that.
    """

    source: int
    target: int
    label: str
    attributes: dict[str, Any] = field(default_factory=dict)
    confidence: float | None = None

    @property
    def remote(self) -> bool:
        """Whether this is a remote edge, which in UCCA gives a unit a further parent."""
        return str(self.attributes.get("remote")).lower() == "true"


@dataclass(frozen=True, slots=True)
class GraphToken:
    """A token of a graph's text, in the graph or not, with the cells that SDP gives it."""

    span: Span
    lemma: str | None = None
    pos: str | None = None
    frame: str | None = None
    predicate: bool = False


@dataclass(slots=True)
class Graph:
    """One sentence's graph.

    ``tokens`` is ``None`` where the format has no tokens, as MRP has none. ``metadata`` holds
    MRP's other keys, such as ``time``. ``skipped`` counts what the reader could not keep.
    """

    id: str
    framework: str
    input: str
    tops: list[int] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    tokens: list[GraphToken] | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    skipped: Counter[str] = field(default_factory=Counter, repr=False, compare=False)
    source: str | None = field(default=None, repr=False, compare=False)
    line: int | None = field(default=None, repr=False, compare=False)

    @property
    def kind(self) -> GraphKind:
        """Its framework's kind of graph. For one that is not declared, MRP's flavor decides."""
        return framework_named(self.framework, self.metadata.get("flavor", 0)).kind

    def node(self, id: int) -> Node:
        """The node with this id. Ids have gaps, so they are not positions in ``nodes``."""
        for node in self.nodes:
            if node.id == id:
                return node
        raise KeyError(id)

    def linked(self) -> set[int]:
        """The ids of the tops and of both ends of every edge."""
        return {*self.tops, *(end for edge in self.edges for end in (edge.source, edge.target))}

    def parts(self) -> list[list[Node]]:
        """The nodes of each connected piece, whichever way the edges point."""
        neighbours: dict[int, list[int]] = defaultdict(list)
        for edge in self.edges:
            neighbours[edge.source].append(edge.target)
            neighbours[edge.target].append(edge.source)
        first: dict[int, int] = {}
        parts: dict[int, list[Node]] = defaultdict(list)
        for node in self.nodes:
            if node.id not in first:
                first |= dict.fromkeys(reached(neighbours, node.id), node.id)
            parts[first[node.id]].append(node)
        return list(parts.values())

    def text(self, node: Node) -> str:
        """The text that a node anchors."""
        return " ".join(self.input[start:end] for start, end in node.anchors)

    def error(self, problem: str) -> InputError:
        return InputError(f"graph {self.id!r:.60} {problem}", self.source, self.line)


def reached(neighbours: Mapping[int, Iterable[int]], start: int) -> set[int]:
    """The start and every node that a path from it leads to."""
    seen, waiting = {start}, [start]
    while waiting:
        fresh = [node for node in neighbours.get(waiting.pop(), ()) if node not in seen]
        seen.update(fresh)
        waiting += fresh
    return seen
