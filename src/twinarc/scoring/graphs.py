"""Scoring files of graphs: pair them by framework and id, and sum the metrics that suit them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from twinarc.formats.textless import with_common_text
from twinarc.frameworks import UNITS, WORDS
from twinarc.graph import Graph
from twinarc.scoring.anchors import Anchors, yields
from twinarc.scoring.mrp import mrp_scores
from twinarc.scoring.score import Score
from twinarc.scoring.sdp import node_masks, sdp_scores
from twinarc.scoring.ucca import mtool_scores, punctuation_mask, semeval_scores

GRAPH_METRICS = ("LF", "UF", "Top", "UCCA", "UCCA-unlabelled", "MRP")
_SCORERS = {WORDS: [sdp_scores], UNITS: [semeval_scores, mtool_scores]}


def evaluate_graphs(
    gold: Iterable[Graph], system: Iterable[Graph], *, mrp: bool = True
) -> dict[str, Score]:
    """The ``GRAPH_METRICS`` that apply, then their parts. The MRP metric is the slow one.

    Several frameworks are pooled, and then also given one by one, as in ``dm LF``.
    """
    totals: dict[str, Score] = defaultdict(Score)
    apart: dict[str, Score] = defaultdict(Score)
    frameworks = set()
    for expected, found in paired_graphs(gold, system):
        frameworks.add(expected.framework)
        for name, score in pair_scores(expected, found, mrp=mrp).items():
            totals[name] += score
            if name in GRAPH_METRICS:
                apart[f"{expected.framework} {name}"] += score
    headline = {name: totals[name] for name in GRAPH_METRICS if name in totals}
    return headline | (dict(sorted(apart.items())) if len(frameworks) > 1 else {}) | totals


def connected_shares(gold: Sequence[Graph], system: Iterable[Graph]) -> dict[str, Score]:
    """The share of the system's graphs over words that are in one piece, if gold has any such."""
    frameworks = {graph.framework for graph in gold if graph.kind is WORDS}
    whole = [len(graph.parts()) <= 1 for graph in system if graph.framework in frameworks]
    return {"Connected": Score(sum(whole), len(whole), len(whole))} if frameworks else {}


def pair_scores(gold: Graph, system: Graph, *, mrp: bool) -> dict[str, Score]:
    metrics = [*_SCORERS.get(gold.kind, ()), *([mrp_scores] if mrp else [])]
    return {name: score for metric in metrics for name, score in metric(gold, system).items()}


def right_edges(gold: Graph, system: Graph) -> list[bool]:
    """Whether gold has each of the system's edges. In UCCA, that is its child's words and label."""
    punctuation = 0 if gold.kind is WORDS else punctuation_mask(gold)

    def identities(graph: Graph) -> list[tuple[int, int, str]]:
        if graph.kind is WORDS:
            word = node_masks(graph)
            return [(word[e.source], word[e.target], e.label.lower()) for e in graph.edges]
        anchors = Anchors(graph)
        under = yields(graph, {node.id: anchors.whole(node.anchors) for node in graph.nodes})
        words = {unit: mask & ~punctuation or mask for unit, mask in under.items()}
        return [(e.remote, words[e.target], e.label.lower()) for e in graph.edges]

    expected = set(identities(gold))
    return [identity in expected for identity in identities(system)]


def paired_graphs(gold: Iterable[Graph], system: Iterable[Graph]) -> Iterator[tuple[Graph, Graph]]:
    """Pair the graphs of gold's frameworks by id. One that a side lacks is empty there."""
    expected, found = _by_key(gold), _by_key(system)
    if expected and found and not expected.keys() & found.keys():
        (framework, id), first = next(iter(expected)), next(iter(found.values()))
        raise first.error(
            f"({first.framework}) is not in the gold file, nor is any other. Graphs are matched "
            f"by framework and id, and gold starts with {id!r:.60} ({framework})."
        )
    frameworks = {framework for framework, _ in expected}
    for key, graph in (found | expected).items():
        if key[0] in frameworks:
            empty = replace(graph, tops=[], nodes=[], edges=[])
            theirs, ours = with_common_text(expected.get(key, empty), found.get(key, empty))
            if "".join(theirs.input.split()) != "".join(ours.input.split()):
                raise ours.error(f"has other text than the gold graph, {theirs.input!r:.60}.")
            yield theirs, ours


def _by_key(graphs: Iterable[Graph]) -> dict[tuple[str, str], Graph]:
    found: dict[tuple[str, str], Graph] = {}
    for graph in graphs:
        if found.setdefault((graph.framework, graph.id), graph) is not graph:
            raise graph.error("comes twice. Give each graph its own id.")
    return found
