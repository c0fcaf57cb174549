"""Lining up two graphs of one sentence where either has no ``input``.

mtool writes such MRP from SDP. Its nodes have no anchors, and a node's id is the position of its
word, counted from 0.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from twinarc.formats.graph_words import covered_words, tokens_of
from twinarc.frameworks import WORDS
from twinarc.graph import Graph, Span

_ADVICE = "Add the text, as mtool does with --text."


def with_common_text(gold: Graph, system: Graph) -> tuple[Graph, Graph]:
    """Both graphs, anchored in one text: the other's, or a filler if neither has any."""
    if gold.input and system.input:
        return gold, system
    if gold.input or system.input:
        return _in_text_of(gold, system), _in_text_of(system, gold)
    nodes = [*gold.nodes, *system.nodes]
    if ends := [end for node in nodes for _, end in node.anchors]:
        text, words = "_" * max(ends), {}
    else:
        ids = sorted({node.id for node in nodes})
        text, words = "_ " * len(ids), {id: (2 * i, 2 * i + 1) for i, id in enumerate(ids)}
    return _anchored(gold, text, words), _anchored(system, text, words)


def _in_text_of(graph: Graph, other: Graph) -> Graph:
    if graph.input:
        return graph
    words = {}
    if graph.nodes and not _has_anchors(graph) and graph.kind is WORDS:
        spans = [token.span for token in tokens_of(other)]
        # MRP has no tokens, so they are only trusted if they explain the other graph's own ids.
        if other.tokens is not None or all(covered_words(n, spans) == [n.id] for n in other.nodes):
            words = dict(enumerate(spans))
    return _anchored(graph, other.input, words)


def _anchored(graph: Graph, text: str, words: Mapping[int, Span]) -> Graph:
    if _has_anchors(graph):
        if max(end for node in graph.nodes for _, end in node.anchors) > len(text):
            raise graph.error(f"has no input, and anchors outside the other file's. {_ADVICE}")
        return replace(graph, input=text)
    if graph.nodes and (
        graph.kind is not WORDS or any(node.id not in words for node in graph.nodes)
    ):
        raise graph.error(f"has no input or anchors, and its nodes fit no known words. {_ADVICE}")
    nodes = [replace(node, anchors=[words[node.id]]) for node in graph.nodes]
    return replace(graph, input=text, nodes=nodes)


def _has_anchors(graph: Graph) -> bool:
    return any(node.anchors for node in graph.nodes)
