"""``twinarc evaluate``."""

from __future__ import annotations

import json
from typing import Annotated

import typer

from twinarc.api import load, read
from twinarc.cli.options import AsJson, Encoding, Framework, Supplier, Threads
from twinarc.cli.tables import table
from twinarc.document import Sentence
from twinarc.errors import InputError, UsageError
from twinarc.formats.files import TextFile, extension
from twinarc.formats.graph_files import UNNAMED_SDP, graph_kind, read_graphs
from twinarc.runtime.assessment import assess, assess_graphs
from twinarc.runtime.parser import Parser
from twinarc.scoring import ENHANCED_METRICS, Score, evaluate_graphs
from twinarc.scoring import evaluate as evaluate_trees
from twinarc.tasks.enhanced import ENHANCED


def evaluate(
    gold: Annotated[str, typer.Argument(metavar="GOLD", help="CoNLL-U, MRP, SDP or UCCA's XML.")],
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
    expected = TextFile(gold, encoding)
    if system is not None:
        scores = _score_file(expected, TextFile(system, encoding), framework)
    elif model is not None:
        parser = load(model, threads=threads, supplier=supplier)
        scores = _score_model(expected, parser, framework, raw)

    fields = ("precision", "recall", "f1", *(("correct", "gold", "system") if counts else ()))
    figures = {name: {f: getattr(score, f) for f in fields} for name, score in scores.items()}
    if as_json:
        print(json.dumps(figures, indent=2))
    else:
        rows = [[name, *map(_shown, values.values())] for name, values in figures.items()]
        print(table([["Metric", *map(str.capitalize, fields)], *rows]))


def _shown(figure: float) -> str:
    return str(figure) if isinstance(figure, int) else f"{figure:.2f}"


def _sentences(file: TextFile) -> list[Sentence]:
    if sentences := read(file.path, encoding=file.encoding).sentences:
        return sentences
    raise InputError("no sentences to score.", file.name)


def _score_file(gold: TextFile, system: TextFile, framework: str | None) -> dict[str, Score]:
    gold_kind, system_kind = graph_kind(gold.path), graph_kind(system.path)
    if gold_kind is None and system_kind is None:
        return evaluate_trees(_sentences(gold), _sentences(system))
    if ".conllu" in (extension(gold.path), extension(system.path)):
        raise UsageError("CoNLL-U cannot be scored against a file of graphs.")
    expected = read_graphs(gold, gold_kind or system_kind, framework)
    # SDP does not name its framework, so there it is gold's.
    system_kind = system_kind or gold_kind
    if system_kind == "sdp" and len({graph.framework for graph in expected}) == 1:
        framework = expected[0].framework
    return evaluate_graphs(expected, read_graphs(system, system_kind, framework))


def _score_model(gold: TextFile, parser: Parser, name: str | None, raw: bool) -> dict[str, Score]:
    if graph_kind(gold.path) is None:
        if all(task in parser.spec.graph_tasks for task in parser.tasks):
            raise UsageError("this model predicts only graphs. Score it on MRP, SDP or XML.")
        scores = assess(parser, _sentences(gold), raw=raw)
        unpredicted = () if ENHANCED in parser.tasks else ENHANCED_METRICS
        return {metric: score for metric, score in scores.items() if metric not in unpredicted}
    if name is None and len(found := {graph.framework for graph in read_graphs(gold)}) == 1:
        name = next(iter(found - {UNNAMED_SDP}), None)
    name = parser.graph_name(name)
    graphs = read_graphs(gold, framework=parser.spec.graph_tasks[name].framework)
    return assess_graphs(parser, name, graphs, raw=raw)
