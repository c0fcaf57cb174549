"""``twinarc evaluate``."""

from __future__ import annotations

import json
from typing import Annotated

import typer

from twinarc.api import load, read
from twinarc.cli.options import AsJson, Encoding, Threads
from twinarc.cli.tables import table
from twinarc.errors import InputError, UsageError
from twinarc.runtime.assessment import assess
from twinarc.scoring import evaluate as score


def evaluate(
    gold: Annotated[str, typer.Argument(metavar="GOLD", help="The correct CoNLL-U.")],
    system: Annotated[
        str | None,
        typer.Argument(metavar="[SYSTEM]", help="CoNLL-U of the same text; - is standard input."),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option("--model", "-m", metavar="NAME|DIR", help="Score this model on GOLD's words."),
    ] = None,
    raw: Annotated[
        bool, typer.Option("--raw", help="With --model, start from GOLD's running text instead.")
    ] = False,
    as_json: AsJson = False,
    threads: Threads = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Score a parse, or a model, with the CoNLL 2018 metrics."""
    if (system is None) == (model is None):
        raise UsageError("give either a SYSTEM file or --model, to score against GOLD.")
    if raw and model is None:
        raise UsageError("--raw goes with --model.")
    expected = read(gold, encoding=encoding).sentences
    if not expected:
        raise InputError("no sentences to score against.", gold)
    if system is not None:
        found = read(system, encoding=encoding).sentences
        if not found:
            raise InputError("no sentences to score.", system)
        scores = score(expected, found)
    elif model is not None:
        scores = assess(load(model, threads=threads), expected, raw=raw)

    percentages = {
        name: {"precision": s.precision, "recall": s.recall, "f1": s.f1}
        for name, s in scores.items()
    }
    if as_json:
        print(json.dumps(percentages, indent=2))
    else:
        rows = [[name, *(f"{v:.2f}" for v in p.values())] for name, p in percentages.items()]
        print(table([["Metric", "Precision", "Recall", "F1"], *rows]))
