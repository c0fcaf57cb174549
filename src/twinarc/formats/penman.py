"""PENMAN, the bracketed notation of AMR, for any graph. It is written and never read.

The notation has one top, from which every node must be reached. A graph that is not so hangs
from a made-up node, ``(g / graph :top … :part …)``.
"""

from __future__ import annotations

import json
import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from twinarc.extras import require
from twinarc.graph import Graph, Node

_Branch: TypeAlias = tuple[str, Any]  # a role, and a constant, a variable or a tree
_Link: TypeAlias = tuple[int, int]  # an edge's number, and the id of its far end
_Tree: TypeAlias = tuple[str, list[_Branch]]

_SYMBOL = re.compile(r"\w[\w+.'-]*")
_LINE_BREAK = re.compile(r"[\n-\r\x1c-\x1e\x85\u2028\u2029]")
# What would end a role, or make a reader take it for an inverted, a remote or a built-in one.
_UNSAFE_IN_ROLE = re.compile(r'[\s"()/:~%*#]|-(?=of$)|^(?=instance$|TOP$).')


def require_penman() -> None:
    require("penman", "penman", purpose="PENMAN")


def write_penman(graphs: Iterable[Graph]) -> Iterator[str]:
    require_penman()
    import penman

    for graph in graphs:
        try:
            yield penman.format(penman.Tree(_tree(graph), _metadata(graph)), indent=2) + "\n\n"
        except RecursionError:
            raise graph.error("is nested too deep for PENMAN. Use MRP.") from None


def _metadata(graph: Graph) -> dict[str, str]:
    """A comment is one line, in which ``::`` starts a key. ``input`` has any text that is not."""
    given = {"id": graph.id, "framework": graph.framework, "snt": graph.input}
    lines = {
        key: re.sub(":(?=:)", ": ", _LINE_BREAK.sub(" ", value)).strip()
        for key, value in given.items()
    }
    if lines["snt"] != graph.input:
        lines["input"] = _string(graph.input).replace(":", r"\u003a")
    return {key: line for key, line in lines.items() if line}


def _tree(graph: Graph) -> _Tree:
    trees = {node.id: (f"n{node.id}", _own_branches(graph, node)) for node in graph.nodes}
    roots, nesting = _spanning_forest(graph)
    order = {node.id: graph.spans(node)[:1] for node in graph.nodes}
    inverted = []
    for number, edge in sorted(enumerate(graph.edges), key=lambda each: order[each[1].target]):
        role = _role(edge.label) + ("*" if edge.remote else "")
        source, target = trees[edge.source], trees[edge.target]
        if number not in nesting:
            source[1].append((role, target[0]))
        elif nesting[number] == edge.target:
            source[1].append((role, target))
        else:
            inverted.append((target, (f"{role}-of", source)))
    for (_, branches), branch in inverted:
        branches.append(branch)
    if len(roots) == 1 and roots == graph.tops:
        return trees[roots[0]]
    tops = [(":top", trees[id] if id in roots else trees[id][0]) for id in graph.tops]
    parts = [(":part", trees[id]) for id in roots if id not in graph.tops]
    return "g", [("/", "graph"), *tops, *parts]


def _spanning_forest(graph: Graph) -> tuple[list[int], dict[int, int]]:
    """The roots and, by its number, each edge that nests a node, with that node's id.

    A node hangs from one of its own heads if it can, and else from a dependent or by a remote edge.
    """
    down: dict[int, list[_Link]] = defaultdict(list)
    other: dict[int, list[_Link]] = defaultdict(list)
    for number, edge in enumerate(graph.edges):
        (other if edge.remote else down)[edge.source].append((number, edge.target))
        other[edge.target].append((number, edge.source))
    roots: list[int] = []
    nesting: dict[int, int] = {}
    placed: set[int] = set()
    headless_first = sorted(graph.nodes, key=lambda node: bool(other[node.id]))
    for starts in [graph.tops, *([node.id] for node in headless_first)]:
        fresh = [id for id in dict.fromkeys(starts) if id not in placed]
        roots += fresh
        placed.update(fresh)
        forward = deque(link for id in fresh for link in down[id])
        fallback = deque(link for id in fresh for link in other[id])
        while forward or fallback:
            number, id = (forward or fallback).popleft()
            if id not in placed:
                placed.add(id)
                nesting[number] = id
                forward += down[id]
                fallback += other[id]
    return roots, nesting


def _own_branches(graph: Graph, node: Node) -> list[_Branch]:
    """Its concept, which is its label or else its words, then its anchors and properties."""
    words = " ".join(graph.input[start:end] for start, end in node.anchors)
    concept = (words or "unit") if node.label is None else node.label
    branches = [("/", concept if _SYMBOL.fullmatch(concept) else _string(concept))]
    if node.anchors:
        branches.append((":anchors", _string(" ".join(f"{a}:{b}" for a, b in node.anchors))))
    return branches + [(_role(key), _string(str(value))) for key, value in node.properties.items()]


def _role(label: str) -> str:
    def escaped(found: re.Match[str]) -> str:
        return "".join(f"%{byte:02X}" for byte in found[0].encode())

    return ":" + _UNSAFE_IN_ROLE.sub(escaped, label)


def _string(text: str) -> str:
    """In quotes, with JSON's escapes. Letters stay as they are, where Penman would escape them."""
    quoted = json.dumps(text, ensure_ascii=False)
    return _LINE_BREAK.sub(lambda found: rf"\u{ord(found[0]):04x}", quoted)
