"""The metrics of the SemEval 2014 and 2015 tasks on semantic dependencies."""

from __future__ import annotations

from twinarc.graph import Graph
from twinarc.scoring.anchors import Anchors
from twinarc.scoring.score import Score


def sdp_scores(gold: Graph, system: Graph) -> dict[str, Score]:
    """Each top also counts as one edge, from a virtual root."""
    expected, found = _items(gold), _items(system)
    return {name: Score.of(expected[name], found[name]) for name in expected}


def node_masks(graph: Graph) -> dict[int, int]:
    anchors = Anchors(graph)
    # A comma can be a node, as in PSD's coordinations, and must not be taken for another.
    return {n.id: anchors.without_marks(n.anchors) or anchors.whole(n.anchors) for n in graph.nodes}


def _items(graph: Graph) -> dict[str, set[object]]:
    word = node_masks(graph)
    tops: set[object] = {word[top] for top in graph.tops}
    edges = {(word[edge.source], word[edge.target], edge.label.lower()) for edge in graph.edges}
    return {"LF": tops | edges, "UF": tops | {edge[:2] for edge in edges}, "Top": tops}
