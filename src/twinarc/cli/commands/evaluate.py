"""``twinarc evaluate``."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Annotated, NamedTuple

import typer

from twinarc.api import load
from twinarc.cli.options import AsJson, Encoding, Framework, Supplier, Threads
from twinarc.errors import UsageError
from twinarc.evaluation.assessment import assess_labels, predicted_graphs, predicted_trees
from twinarc.evaluation.scored_files import (
    NoPunct,
    graphs_for,
    hold_graphs,
    read_graph_files,
    read_trees,
)
from twinarc.formats.files import TextFile, extension, write_text
from twinarc.formats.paths import check_paths
from twinarc.model.spec import TREE
from twinarc.runtime.parser import Parser
from twinarc.scoring import ENHANCED_METRICS, Score, evaluate_graphs
from twinarc.scoring import evaluate as evaluate_trees
from twinarc.scoring.breakdowns import Breakdowns, break_down
from twinarc.scoring.published import LENGTH_BOUNDARY, evaluate_no_punct, label_accuracy
from twinarc.scoring.verdicts import Verdict, graph_verdicts, tree_verdicts
from twinarc.tasks.graphs.enhanced import ENHANCED
from twinarc.views.tables import table

_PERCENTAGES, _COUNTS = ("precision", "recall", "f1"), ("correct", "gold", "system")


class _Result(NamedTuple):
    """``metrics`` names the unlabelled and labelled scores that the verdicts add up to."""

    scores: dict[str, Score]
    verdicts: Callable[[], Iterable[Verdict]]
    metrics: tuple[str, str] = ("UAS", "LAS")


def evaluate(
    gold: Annotated[
        str, typer.Argument(metavar="GOLD", help="CoNLL-U, CoNLL-X, MRP, SDP or UCCA's XML.")
    ],
    system: Annotated[
        str | None,
        typer.Argument(metavar="[SYSTEM]", help="A parse of the same text; - is standard input."),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option("--model", "-m", metavar="NAME|DIR", help="Score this model on GOLD's words."),
    ] = None,
    raw: Annotated[
        bool, typer.Option("--raw", help="With --model, start from GOLD's text instead.")
    ] = False,
    no_punct: NoPunct = False,
    length_boundary: Annotated[
        int | None,
        typer.Option(
            min=2,
            metavar="N",
            help="With --no-punct, the fewest words in a long sentence.  "
            f"[default: {LENGTH_BOUNDARY}]",
        ),
    ] = None,
    report: Annotated[
        bool,
        typer.Option("--report", help="Add scores by relation and length, and confusions."),
    ] = False,
    out: Annotated[
        str | None,
        typer.Option("--out", "-o", metavar="FILE.html", help="Write the report, with plots."),
    ] = None,
    framework: Framework = None,
    as_json: AsJson = False,
    counts: Annotated[
        bool, typer.Option("--counts", help="Also give the correct, gold and system counts.")
    ] = False,
    threads: Threads = None,
    supplier: Supplier = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Score a parse, or a model, with the metrics that suit the files."""
    if (system is None) == (model is None):
        raise UsageError("give either a SYSTEM file or --model, to score against GOLD.")
    if raw and model is None:
        raise UsageError("--raw goes with --model.")
    if length_boundary and not no_punct:
        raise UsageError("--length-boundary goes with --no-punct.")
    files = [TextFile(path, encoding) for path in (gold, system) if path is not None]
    if out is not None:
        if extension(out) not in (".html", ".htm"):
            raise UsageError("-o writes the report as a web page. Name it FILE.html.")
        check_paths(files, out)
    graphs = hold_graphs(*files, no_punct=no_punct)
    parser = None if model is None else load(model, threads=threads, supplier=supplier)
    if graphs:
        result = _score_graphs(files, parser, framework, raw=raw, reported=bool(report or out))
    else:
        boundary = (length_boundary or LENGTH_BOUNDARY) if no_punct else None
        result = _score_trees(files, parser, boundary, raw=raw)

    fields = _PERCENTAGES + _COUNTS * counts
    figures = {name: _figures(score, fields) for name, score in result.scores.items()}
    rows = [["Metric", *map(str.capitalize, fields)]]
    rows += [[name, *map(_shown, values.values())] for name, values in figures.items()]
    text, extra = table(rows), {}
    if report or out:
        from twinarc.views.report import Section, report_html, report_sections

        breakdowns = break_down(list(result.verdicts()))
        sections = list(report_sections(breakdowns, result.metrics))
        if out:
            scored = files[1].name if parser is None else f"the model {model}"
            title = f"Scores of {scored} against {files[0].name}"
            write_text(report_html(title, [Section("Overall", rows), *sections]), out)
        if report:
            text += "".join(f"\n\n{section.title}\n{table(section.rows)}" for section in sections)
            extra = {"report": _report_figures(breakdowns)}
    write_text([json.dumps(figures | extra, indent=2) if as_json else text, "\n"])


def _figures(score: Score, fields: Sequence[str] = _PERCENTAGES + _COUNTS) -> dict[str, float]:
    return {field: getattr(score, field) for field in fields}


def _shown(figure: float) -> str:
    return str(figure) if isinstance(figure, int) else f"{figure:.2f}"


def _report_figures(found: Breakdowns) -> dict[str, object]:
    def each(scores: dict[str, Score]) -> dict[str, object]:
        return {name: _figures(score) for name, score in scores.items()}

    return {
        "relations": each(found.relations),
        "arc_lengths": each(found.arc_lengths),
        "sentence_lengths": {name: each(both) for name, both in found.sentence_lengths.items()},
        "confusions": [confusion._asdict() for confusion in found.confusions],
    }


def _score_trees(
    files: list[TextFile], parser: Parser | None, boundary: int | None, *, raw: bool
) -> _Result:
    """A ``boundary`` asks for the metric without punctuation."""
    if parser and all(task in parser.spec.graph_tasks for task in parser.tasks):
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
        scores = {m: s for m, s in evaluate_trees(gold, system).items() if m not in unpredicted}
    return _Result(scores, partial(tree_verdicts, gold, system, no_punct=bool(boundary)))


def _score_graphs(
    files: list[TextFile], parser: Parser | None, name: str | None, *, raw: bool, reported: bool
) -> _Result:
    if parser:
        name, gold = graphs_for(parser, files[0], name)
        system = predicted_graphs(parser, name, gold, raw=raw)
    else:
        gold, system = read_graph_files(*files, framework=name)
    if reported and len({graph.framework for graph in gold}) > 1:
        raise UsageError("a report covers one framework. Choose it with --framework.")
    metrics = ("UCCA-unlabelled", "UCCA") if gold[0].flavor else ("UF", "LF")
    return _Result(evaluate_graphs(gold, system), partial(graph_verdicts, gold, system), metrics)
