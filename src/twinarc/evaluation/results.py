"""Scoring files, or a model on a file, and testing whether two parses differ."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from twinarc.document import Sentence
from twinarc.entities import ENTITY_METRIC, has_marks
from twinarc.errors import InputError, UsageError
from twinarc.evaluation.assessment import (
    assess_entities,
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
from twinarc.scoring.entities import entity_counts, evaluate_entities
from twinarc.scoring.graphs import connected_shares
from twinarc.scoring.published import evaluate_no_punct, label_accuracy
from twinarc.scoring.verdicts import Verdict, graph_verdicts, tree_verdicts
from twinarc.tasks.entities import ENTITIES
from twinarc.tasks.graphs.enhanced import ENHANCED


class Result(NamedTuple):
    """Scores by metric. ``metrics`` names the two, unlabelled and labelled, of the verdicts."""

    scores: dict[str, Score]
    verdicts: Callable[[], Iterable[Verdict]]
    metrics: tuple[str, str] = ("UAS", "LAS")


def score_trees(
    files: Sequence[TextFile],
    parser: Parser | None,
    boundary: int | None,
    *,
    raw: bool,
    reported: bool,
) -> Result:
    """Score the second file, or the parser, on the first. A ``boundary`` leaves out punctuation."""
    if parser and not treebank_tasks(parser):
        raise UsageError("this model predicts only graphs. Score it on MRP, SDP or XML.")
    if parser and boundary and TREE not in parser.tasks:
        raise UsageError("--no-punct scores trees, which this model does not predict.")
    gold, *given = read_trees(*files)
    if _is_iob2(gold) or (given and _is_iob2(given[0])):
        if boundary or reported:
            raise UsageError("--no-punct and reports are for trees, which IOB2 does not hold.")
        return Result(_entity_scores(files, parser, gold, given, raw=raw), list)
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
        if _marks_entities(gold) and _marks_entities(system):
            scores |= evaluate_entities(gold, system)
    return Result(scores, partial(tree_verdicts, gold, system, no_punct=bool(boundary)))


def _entity_scores(
    files: Sequence[TextFile],
    parser: Parser | None,
    gold: Sequence[Sentence],
    given: Sequence[Sequence[Sentence]],
    *,
    raw: bool,
) -> dict[str, Score]:
    _require_entities(files, [gold, *given])
    if parser is None:
        return evaluate_entities(gold, given[0])
    if ENTITIES not in parser.tasks:
        raise UsageError(f"{files[0].name} holds only entities, which this model does not predict.")
    return assess_entities(parser, gold, raw=raw)


def _is_iob2(sentences: Sequence[Sentence]) -> bool:
    """Of the files that can be scored, only IOB2 says of every word whether it is an entity's."""
    return bool(sentences[0].entities_sought)


def _marks_entities(sentences: Sequence[Sentence]) -> bool:
    return any(sentence.entities_sought or has_marks(sentence.tokens) for sentence in sentences)


def _require_entities(files: Sequence[TextFile], contents: Sequence[Sequence[Sentence]]) -> None:
    for file, sentences in zip(files, contents, strict=True):
        if not _marks_entities(sentences):
            raise InputError(
                "no entity is marked, and IOB2 holds nothing else to score.", file.name
            )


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
        trees, *parses = contents = read_trees(*files)
        if any(map(_is_iob2, contents)):
            _require_entities(files, contents)
            a, b = {}, {}
        else:
            a, b = (tree_counts(trees, parse, no_punct=no_punct) for parse in parses)
        if all(map(_marks_entities, contents)):
            a[ENTITY_METRIC], b[ENTITY_METRIC] = (entity_counts(trees, own) for own in parses)
        size = len(trees)
    if size < 2:
        raise InputError("one sentence cannot be resampled. Use twinarc evaluate.", files[0].name)
    return {m: paired_bootstrap(a[m], b[m], samples=samples, seed=seed) for m in a}, size
