"""``twinarc experiment``. It loads torch only when it runs."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace

from twinarc.cli.options import Encoding, Overrides, Quiet
from twinarc.cli.training_report import report_training
from twinarc.extras import TRAINING_MODULES, require
from twinarc.formats.files import write_text


def experiment(
    grid_file: Annotated[str, typer.Argument(metavar="GRID.toml", help="What to compare.")],
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="DIR", help="[default: runs/ and the grid's name]"),
    ] = None,
    data: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where the grid's files are.  [default: beside the grid]"),
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Just this data set. Repeatable.")
    ] = None,
    seeds: Annotated[
        list[int] | None,
        typer.Option("--seed", metavar="N", help="In place of the grid's seeds. Repeatable."),
    ] = None,
    overrides: Overrides = None,
    keep_models: Annotated[
        bool, typer.Option("--keep-models", help="Keep each run's weights once it is scored.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the runs, and stop.")] = False,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Train variants over several seeds, and compare them with a baseline. Rerun it to resume."""
    require("train", *TRAINING_MODULES)
    from twinarc.experiments.grid import cells, read_grid
    from twinarc.experiments.runner import Experiment
    from twinarc.experiments.tables import write_results

    grid, place = read_grid(grid_file), Path(grid_file)
    grid = replace(grid, seeds=tuple(dict.fromkeys(seeds or grid.seeds)))
    wanted = list(cells(grid, list(dict.fromkeys(only or grid.data)), overrides or ()))
    out = out or Path("runs", place.stem)
    with report_training(quiet, "Run the same command to continue.") as reporter:
        runs = Experiment(grid, data or place.parent, out, encoding, keep_models, reporter)
        if dry_run:
            runs.check(wanted)
            write_text(f"{c.data}\t{c.variant}\tseed {c.settings.seed}\n" for c in wanted)
            return
        # A part of the grid must not replace the tables of the whole.
        stem = out / ("results-part" if only or seeds else "results")
        write_text([write_results(grid, wanted, runs.run(wanted), stem)])
        reporter.message(f"Wrote {stem}.md, .csv, .tex and .svg.")
