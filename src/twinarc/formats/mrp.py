"""MRP: one graph a line, in JSON."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Annotated, Any

import msgspec

from twinarc.errors import InputError, OnError, skip_or_raise
from twinarc.formats.files import undecoded
from twinarc.formats.limits import NESTING, is_too_deep
from twinarc.graph import Edge, Graph, Node

_Value = str | bool | int | float
_OWN_KEYS = ("id", "framework", "input", "tops", "nodes", "edges")
_LONGEST_MISSING_INPUT = 1_000_000  # characters; scoring makes up a text as long as the anchors
_TOO_DEEP = f"JSON nested more than {NESTING} deep, which no graph needs."


class _Anchor(msgspec.Struct):
    start: int = msgspec.field(name="from")
    end: int = msgspec.field(name="to")


class _Node(msgspec.Struct):
    id: int
    label: str | None = None
    properties: list[str] | None = None
    values: list[_Value] | None = None
    anchors: list[_Anchor] | None = None


class _Edge(msgspec.Struct):
    source: int
    target: int
    label: str = ""
    attributes: list[str] | None = None
    properties: list[str] | None = None  # what early files call the attributes
    values: list[_Value] | None = None
    # twinarc's own key. As an attribute, it would count against the graph in MRP's metric.
    confidence: Annotated[float, msgspec.Meta(ge=0, le=1)] | None = None


class _Graph(msgspec.Struct):
    id: str | int
    input: str = ""  # mtool leaves it out when it converts SDP
    framework: str = ""  # absent from the inputs that the shared tasks gave to parsers
    flavor: int = 0
    tops: list[int] | None = None
    nodes: list[_Node] | None = None
    edges: list[_Edge] | None = None


def read_mrp(
    lines: Iterable[str], source: str | None = None, on_error: OnError = None
) -> Iterator[Graph]:
    for number, given in enumerate(lines, 1):
        if line := given.lstrip("\ufeff").strip():
            try:
                yield _graph(line, source, number)
            except InputError as error:
                skip_or_raise(error, on_error)


def _graph(line: str, source: str | None, number: int) -> Graph:
    try:
        whole = msgspec.json.decode(line)
        read = msgspec.convert(whole, _Graph)
    except msgspec.ValidationError as error:
        raise InputError(f"not an MRP graph: {error}.", source, number) from None
    except RecursionError:
        raise InputError(_TOO_DEEP, source, number) from None
    except UnicodeError:
        message = undecoded(line, "utf-8") or "not JSON: it holds half a surrogate pair."
        raise InputError(message, source, number) from None
    except msgspec.DecodeError as error:
        message = f"not JSON ({error}). MRP has one whole graph on each line."
        raise InputError(message, source, number) from None
    metadata = {key: value for key, value in whole.items() if key not in _OWN_KEYS}
    if is_too_deep(whole):
        raise InputError(_TOO_DEEP, source, number)
    if "input" not in whole and read.nodes is None and not read.framework:
        raise InputError("not an MRP graph: it has no input, nodes or framework.", source, number)
    graph = Graph(str(read.id), read.framework, read.input, read.tops or [], metadata=metadata)
    graph.source, graph.line = source, number

    def paired(names: list[str] | None, values: list[_Value] | None) -> dict[str, Any]:
        if len(set(names or ())) != len(values or ()) or len(names or ()) != len(values or ()):
            raise graph.error(f"has the names {names} with the values {values}. Give each one.")
        return dict(zip(names or (), values or (), strict=True))

    for node in read.nodes or ():
        anchors = [(anchor.start, anchor.end) for anchor in node.anchors or ()]
        graph.nodes.append(Node(node.id, anchors, node.label, paired(node.properties, node.values)))
    for edge in read.edges or ():
        attributes = paired(edge.attributes or edge.properties, edge.values)
        graph.edges.append(Edge(edge.source, edge.target, edge.label, attributes, edge.confidence))
    for part, kind in (("nodes", _Node), ("edges", _Edge)):
        for key in (key for item in whole.get(part) or () for key in item):
            if key not in kind.__struct_fields__:
                graph.skipped[f"the key {key!r} of {part}"] += 1
    _check(graph, len(read.input) if "input" in whole else _LONGEST_MISSING_INPUT)
    return graph


def _check(graph: Graph, length: int) -> None:
    ids: set[int] = set()
    for node in graph.nodes:
        if node.id in ids:
            raise graph.error(f"has two nodes with the id {node.id}. Renumber one.")
        ids.add(node.id)
        for start, end in node.anchors:
            if not 0 <= start <= end <= length:
                raise graph.error(
                    f"anchors node {node.id} from {start} to {end}, which is not inside its input "
                    f"of {length} characters. Anchors count code points, not bytes."
                )
    if missing := graph.linked() - ids:
        raise graph.error(f"has a top or an edge at node {min(missing)}, which does not exist.")


def graph_object(graph: Graph) -> dict[str, Any]:
    """The graph as MRP's JSON. Tools require a ``time``, so one that has none gets today."""
    metadata = {"version": 1.0, "time": date.today().isoformat(), **graph.metadata}
    return {
        "id": graph.id,
        "flavor": graph.kind.flavor,
        "framework": graph.framework,
        **metadata,
        **({"input": graph.input} if graph.input or not graph.nodes else {}),
        "tops": graph.tops,
        "nodes": [_node_object(node) for node in graph.nodes],
        "edges": [_edge_object(edge) for edge in graph.edges],
    }


def _node_object(node: Node) -> dict[str, Any]:
    described: dict[str, Any] = {"id": node.id}
    if node.label is not None:
        described["label"] = node.label
    if node.properties:
        described["properties"] = list(node.properties)
        described["values"] = list(node.properties.values())
    if node.anchors:
        described["anchors"] = [{"from": start, "to": end} for start, end in node.anchors]
    return described


def _edge_object(edge: Edge) -> dict[str, Any]:
    described: dict[str, Any] = {"source": edge.source, "target": edge.target}
    if edge.label:
        described["label"] = edge.label
    if edge.attributes:
        described["attributes"] = list(edge.attributes)
        described["values"] = list(edge.attributes.values())
    if edge.confidence is not None:
        described["confidence"] = edge.confidence
    return described


def write_mrp(graphs: Iterable[Graph]) -> Iterator[str]:
    return (json.dumps(graph_object(graph), ensure_ascii=False) + "\n" for graph in graphs)
