"""Plain data: semantic graphs whose nodes are anchored in a sentence's text, as in MRP."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

from twinarc.errors import InputError
from twinarc.extras import require
from twinarc.frameworks import UNITS, GraphKind, framework_named

if TYPE_CHECKING:
    import networkx

Span: TypeAlias = tuple[int, int]
# The formats lie above this module, so ``twinarc.writers`` fills this in.
GRAPH_WRITERS: dict[str, Callable[[list[Graph]], Iterable[str]]] = {}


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

    def children(
        self, node: Node | int, label: str | None = None, *, remote: bool = True
    ) -> list[Node]:
        """The nodes that its edges point at, or only those with this ``label``, in text order."""
        id, edges = self._node(node).id, self._edges(label, remote)
        return self._in_text_order({edge.target for edge in edges if edge.source == id})

    def parents(
        self, node: Node | int, label: str | None = None, *, remote: bool = True
    ) -> list[Node]:
        """The nodes whose edges point at it, or only those with this ``label``, in text order."""
        id, edges = self._node(node).id, self._edges(label, remote)
        return self._in_text_order({edge.source for edge in edges if edge.target == id})

    def _node(self, node: Node | int) -> Node:
        return node if isinstance(node, Node) else self.node(node)

    def _edges(self, label: str | None, remote: bool) -> list[Edge]:
        return [e for e in self.edges if label in (None, e.label) and (remote or not e.remote)]

    def _in_text_order(self, ids: set[int]) -> list[Node]:
        return sorted((node for node in self.nodes if node.id in ids), key=self.spans)

    def spans(self, node: Node | int, *, remote: bool = False) -> list[Span]:
        """The stretches of ``input`` that a node stands for. A discontinuous unit has several.

        A unit has the words of all units below it and, with ``remote``, of its remote children.
        """
        node = self._node(node)
        anchors = node.anchors
        if self.kind is UNITS:
            below: dict[int, list[int]] = defaultdict(list)
            for edge in self._edges(None, remote):
                below[edge.source].append(edge.target)
            inside = reached(below, node.id)
            anchors = [span for each in self.nodes if each.id in inside for span in each.anchors]
        spans: list[Span] = []
        for start, end in sorted(anchors):
            if spans and not self.input[spans[-1][1] : start].strip():
                spans[-1] = spans[-1][0], max(spans[-1][1], end)
            else:
                spans.append((start, end))
        return spans

    def text(self, node: Node | int, *, remote: bool = False) -> str:
        """A node's whole text, spaced as in ``input``, with one space for each gap in it."""
        return " ".join(self.input[start:end] for start, end in self.spans(node, remote=remote))

    def to_networkx(self) -> networkx.MultiDiGraph:
        """The graph in NetworkX. Nodes are ids, and all else is attributes."""
        require("networkx", "networkx", purpose="to_networkx")
        import networkx

        made = networkx.MultiDiGraph()
        made.graph.update(id=self.id, framework=self.framework, input=self.input)
        made.graph["tops"] = list(self.tops)
        for node in self.nodes:
            own = asdict(node)
            made.add_node(own.pop("id"), **own, text=self.text(node), top=node.id in self.tops)
        for edge in self.edges:
            own = asdict(edge)
            made.add_edge(own.pop("source"), own.pop("target"), **own, remote=edge.remote)
        return made

    def to_penman(self) -> str:
        """The graph in PENMAN notation, as ``--output penman`` writes it."""
        return "".join(GRAPH_WRITERS["penman"]([self]))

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
