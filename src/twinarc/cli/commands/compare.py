"""``twinarc compare``."""

from __future__ import annotations

import json
from dataclasses import asdict
from typing import Annotated

import typer

from twinarc.cli.options import AsJson, Encoding, Framework
from twinarc.errors import InputError
from twinarc.evaluation.scored_files import NoPunct, hold_graphs, read_graph_files, read_trees
from twinarc.formats.files import TextFile
from twinarc.scoring.bootstrap import (
    SAMPLES,
    Comparison,
    graph_counts,
    paired_bootstrap,
    tree_counts,
)
from twinarc.views.tables import table


def compare(
    gold: Annotated[str, typer.Argument(metavar="GOLD", help="Trees or graphs, in any format.")],
    a: Annotated[str, typer.Argument(metavar="A", help="One parse of GOLD's text: the baseline.")],
    b: Annotated[str, typer.Argument(metavar="B", help="Another.")],
    no_punct: NoPunct = False,
    samples: Annotated[
        int, typer.Option(min=100, max=1_000_000, metavar="N", help="How often to resample.")
    ] = SAMPLES,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Chooses the samples.")] = 0,
    framework: Framework = None,
    as_json: AsJson = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Test whether two parses differ, by paired bootstrap over sentences."""
    files = [TextFile(path, encoding) for path in (gold, a, b)]
    if hold_graphs(*files, no_punct=no_punct):
        graphs, *systems = read_graph_files(*files, framework=framework)
        first, second = (graph_counts(graphs, system) for system in systems)
        size = len({graph.id for graph in graphs})
    else:
        trees, *parses = read_trees(*files)
        first, second = (tree_counts(trees, parse, no_punct=no_punct) for parse in parses)
        size = len(trees)
    if size < 2:
        raise InputError("one sentence cannot be resampled. Use twinarc evaluate.", files[0].name)
    results = {
        name: paired_bootstrap(first[name], second[name], samples=samples, seed=seed)
        for name in first
    }
    if as_json:
        print(json.dumps({name: asdict(result) for name, result in results.items()}, indent=2))
    else:
        rows = [[name, *_cells(result)] for name, result in results.items()]
        print(table([["Metric", "A", "B", "B-A", "95% interval", "p"], *rows]))
        print(f"\n{size:,} sentences, {samples:,} samples, seed {seed}.")


def _cells(result: Comparison) -> list[str]:
    interval = "[{:+.2f}, {:+.2f}]".format(*result.interval)
    p_value = "<0.0001" if result.p_value < 0.0001 else f"{result.p_value:.4f}"
    return [f"{result.a:.2f}", f"{result.b:.2f}", f"{result.difference:+.2f}", interval, p_value]
