"""What a graph loses in a format that cannot hold all of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from twinarc.formats.graph_files import GraphOutput
from twinarc.formats.graph_words import tokens_of
from twinarc.graph import Graph, GraphToken

_NODE_PROPERTIES = {"sdp": {"pos", "frame"}, "sdp2014": {"pos"}, "ucca-xml": set()}


def losses(graphs: Iterable[Graph], kind: GraphOutput) -> Counter[str]:
    """Each kind of loss, with the number of graphs that suffer it."""
    return Counter(loss for graph in graphs for loss in {*graph.skipped, *_lost(graph, kind)})


def describe_losses(lost: Counter[str], whole: str) -> list[str]:
    """A line for each kind of loss. ``whole`` is all that was written, such as "9 graphs"."""
    return [f"Lost in {count:,} of {whole}: {loss}." for loss, count in sorted(lost.items())]


def _lost(graph: Graph, kind: GraphOutput) -> Iterator[str]:
    anchors = {anchor for node in graph.nodes for anchor in node.anchors}
    outside = [token for token in graph.tokens or () if token.span not in anchors]
    if kind in ("mrp", "penman"):
        if any(token.lemma or token.pos or token.frame for token in outside):
            yield "the lemma, POS and frame of words outside the graph"
        if any(" " in graph.input[slice(*token.span)] for token in outside):
            yield "the limits of words with a space outside the graph"
    else:
        yield from _lost_in_tokens(graph, kind, outside)
    if kind == "mrp":
        return
    yield from (f"the key {key!r}" for key in graph.metadata if key != "flavor")
    if any(edge.confidence is not None for edge in graph.edges):
        yield "the confidence of edges"
    attributes = {name for edge in graph.edges for name in edge.attributes}
    if kind in ("ucca-xml", "penman"):
        attributes.discard("remote")
    yield from (f"the edge attribute {name!r}" for name in attributes)


def _lost_in_tokens(graph: Graph, kind: GraphOutput, outside: list[GraphToken]) -> Iterator[str]:
    """The losses of a format that holds a list of tokens. ``outside`` are those of no node."""
    if " ".join(graph.input[slice(*token.span)] for token in tokens_of(graph)) != graph.input:
        yield "the text's spacing, as tokens are joined by single spaces"
    properties = {name for node in graph.nodes for name in node.properties}
    properties |= {"frame" for token in outside if token.frame}
    yield from (f"the node property {name!r}" for name in properties - _NODE_PROPERTIES[kind])
    if kind == "ucca-xml":
        if any(node.label for node in graph.nodes):
            yield "node labels"
        return
    if graph.tokens is None:
        yield "the framework's name"
    if len(graph.linked()) < len(graph.nodes):
        yield "nodes with no edge, which become words outside the graph"
