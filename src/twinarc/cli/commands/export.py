"""``twinarc export``. It loads torch only when it runs."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from twinarc.cli.options import Quiet
from twinarc.cli.training_report import TrainingReport
from twinarc.extras import TRAINING_MODULES, require


def export(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="The folder that `train` had as --out.")
    ],
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="DIR", help="Write here, without the checkpoints."),
    ] = None,
    float32: Annotated[
        bool, typer.Option("--float32", help="Keep full precision: larger and slower.")
    ] = False,
    dev_files: Annotated[
        list[str] | None,
        typer.Option("--dev", metavar="[NAME=]FILE", help="The dev data, if it has moved."),
    ] = None,
    test_files: Annotated[
        list[str] | None,
        typer.Option("--test", metavar="[NAME=]FILE", help="Put test scores on the card too."),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace another model at --out.")
    ] = False,
    quiet: Quiet = False,
) -> None:
    """Write a run's best weights as a model folder, which parses without torch."""
    require("train", *TRAINING_MODULES)
    from twinarc.training.jobs import export_folder

    files, reporter = (dev_files or [], test_files or []), TrainingReport(quiet)
    export_folder(folder, out or folder, *files, reporter, int8=not float32, overwrite=overwrite)
