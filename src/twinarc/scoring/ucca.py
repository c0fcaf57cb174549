"""UCCA's metrics: that of SemEval 2019, without its normalisation, and mtool's."""

from __future__ import annotations

from collections import defaultdict

from twinarc.graph import Graph
from twinarc.scoring.anchors import Anchors, yields
from twinarc.scoring.score import Score

_KINDS = {"primary": False, "remote": True}


def semeval_scores(gold: Graph, system: Graph) -> dict[str, Score]:
    """SemEval's scores. A yield is right if both have it and, when labelled, share a category."""
    labelled, unlabelled, punctuation = {}, {}, punctuation_mask(gold)
    for kind, remote in _KINDS.items():
        expected, found = (categories(g, remote, punctuation) for g in (gold, system))
        shared = sum(bool(expected[each] & found[each]) for each in expected.keys() & found.keys())
        labelled[f"UCCA-{kind}"] = Score(shared, len(expected), len(found))
        unlabelled[f"UCCA-unlabelled-{kind}"] = Score.of(expected.keys(), found.keys())
    return {
        "UCCA": sum(labelled.values(), Score()),
        "UCCA-unlabelled": sum(unlabelled.values(), Score()),
        **labelled,
        **unlabelled,
    }


def punctuation_mask(graph: Graph) -> int:
    """MRP does not mark punctuation, so it is what gold attaches as such: "$" can be either."""
    marks = {edge.target for edge in graph.edges if edge.label.upper() == "U"}
    return Anchors(graph).whole(a for node in graph.nodes if node.id in marks for a in node.anchors)


def categories(graph: Graph, remote: bool, punctuation: int) -> dict[int, set[str]]:
    anchors = Anchors(graph)
    under = yields(graph, {node.id: anchors.whole(node.anchors) for node in graph.nodes})
    found = defaultdict(set)
    for edge in graph.edges:
        # An implicit unit has nothing under it, and is not scored.
        if edge.remote == remote and edge.label.upper() != "U" and under[edge.target]:
            found[under[edge.target] & ~punctuation].add(edge.label.upper())
    return found


def mtool_scores(gold: Graph, system: Graph) -> dict[str, Score]:
    """mtool's scores, over each edge's two yields and label. Punctuation's edges count."""
    scores = {}
    for kind, remote in _KINDS.items():
        expected, found = _edges(gold, remote), _edges(system, remote)
        scores[f"mtool-{kind}"] = Score.of(expected, found)
        pairs = ({edge[:2] for edge in edges} for edges in (expected, found))
        scores[f"mtool-unlabelled-{kind}"] = Score.of(*pairs)
    return scores


def _edges(graph: Graph, remote: bool) -> set[tuple[int, int, str]]:
    anchors = Anchors(graph)
    under = yields(graph, {node.id: anchors.without_marks(node.anchors) for node in graph.nodes})
    edges = (edge for edge in graph.edges if edge.remote == remote)
    return {(under[edge.source], under[edge.target], edge.label.lower()) for edge in edges}
