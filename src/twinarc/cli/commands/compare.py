"""``twinarc compare``."""

from __future__ import annotations

import json
from dataclasses import asdict
from typing import Annotated

import typer

from twinarc.cli.commands.evaluate import NoPunct
from twinarc.cli.options import AsJson, Encoding, Framework
from twinarc.formats.files import TextFile
from twinarc.scoring.bootstrap import SAMPLES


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
    from twinarc.evaluation.printing import comparison_table
    from twinarc.evaluation.results import compare_files

    files = [TextFile(path, encoding) for path in (gold, a, b)]
    results, size = compare_files(files, framework, no_punct=no_punct, samples=samples, seed=seed)
    if as_json:
        print(json.dumps({name: asdict(result) for name, result in results.items()}, indent=2))
    else:
        print(comparison_table(results))
        print(f"\n{size:,} sentences, {samples:,} samples, seed {seed}.")
