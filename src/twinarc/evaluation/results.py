"""Scoring files, or a model on a file, and testing whether two parses differ."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from twinarc.errors import InputError, UsageError
from twinarc.evaluation.assessment import (
    assess_labels,
    predicted_graphs,
    predicted_trees,
    treebank_tasks,
)
from twinarc.evaluation.scored_files import graphs_for, hold_graphs, read_graph_files, read_trees
from twinarc.formats.files import TextFile
from twinarc.model.spec import TREE
from twinarc.parser import Parser
from twinarc.scoring import ENHANCED_METRICS, Score, evaluate, evaluate_graphs
from twinarc.scoring.bootstrap import Comparison, graph_counts, paired_bootstrap, tree_counts
from twinarc.scoring.graphs import connected_shares
from twinarc.scoring.published import evaluate_no_punct, label_accuracy
from twinarc.scoring.verdicts import Verdict, graph_verdicts, tree_verdicts
from twinarc.tasks.graphs.enhanced import ENHANCED


class Result(NamedTuple):
    """Scores by metric. ``metrics`` names the two, unlabelled and labelled, of the verdicts."""

    scores: dict[str, Score]
    verdicts: Callable[[], Iterable[Verdict]]
    metrics: tuple[str, str] = ("UAS", "LAS")


def score_trees(
    files: Sequence[TextFile], parser: Parser | None, boundary: int | None, *, raw: bool
) -> Result:
    """Score the second file, or the parser, on the first. A ``boundary`` leaves out punctuation."""
    if parser and not treebank_tasks(parser):
        raise UsageError("this model predicts only graphs. Score it on MRP, SDP or XML.")
    if parser and boundary and TREE not in parser.tasks:
        raise UsageError("--no-punct scores trees, which this model does not predict.")
    gold, *given = read_trees(*files)
    system = predicted_trees(parser, gold, raw=raw) if parser else given[0]
    if boundary:
        scores = evaluate_no_punct(gold, system, boundary=boundary)
        if parser:
            scores["LA-gold-heads"] = assess_labels(parser, gold)
        else:
            scores["LA-right-heads"] = label_accuracy(gold, system)
    else:
        unpredicted = ENHANCED_METRICS if parser and ENHANCED not in parser.tasks else ()
        scores = {m: s for m, s in evaluate(gold, system).items() if m not in unpredicted}
    return Result(scores, partial(tree_verdicts, gold, system, no_punct=bool(boundary)))


def score_graphs(
    files: Sequence[TextFile], parser: Parser | None, name: str | None, *, raw: bool, reported: bool
) -> Result:
    """Score a file's or a parser's graphs, of the framework ``name`` or of all."""
    if parser:
        name, gold = graphs_for(parser, files[0], name)
        system = predicted_graphs(parser, name, gold, raw=raw)
    else:
        gold, system = read_graph_files(*files, framework=name)
    if reported and len({graph.framework for graph in gold}) > 1:
        raise UsageError("a report covers one framework. Choose it with --framework.")
    scores = evaluate_graphs(gold, system) | connected_shares(gold, system)
    return Result(scores, partial(graph_verdicts, gold, system), gold[0].kind.metrics)


def compare_files(
    files: Sequence[TextFile], framework: str | None, *, no_punct: bool, samples: int, seed: int
) -> tuple[dict[str, Comparison], int]:
    """Bootstrap the second and third file against the first. Also returns its sentence count."""
    if hold_graphs(*files, no_punct=no_punct):
        graphs, *systems = read_graph_files(*files, framework=framework)
        a, b = (graph_counts(graphs, system) for system in systems)
        size = len({graph.id for graph in graphs})
    else:
        trees, *parses = read_trees(*files)
        a, b = (tree_counts(trees, parse, no_punct=no_punct) for parse in parses)
        size = len(trees)
    if size < 2:
        raise InputError("one sentence cannot be resampled. Use twinarc evaluate.", files[0].name)
    return {m: paired_bootstrap(a[m], b[m], samples=samples, seed=seed) for m in a}, size
