"""``twinarc export``. It loads torch only when it runs."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from twinarc.cli.options import Quiet
from twinarc.cli.training_report import TrainingReport, require_training_extra, summary
from twinarc.errors import UsageError
from twinarc.model.folder import SPEC_FILE
from twinarc.model.spec import UD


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
    require_training_extra()
    from twinarc.training.data.corpus import read_named
    from twinarc.training.export.onnx_models import export as export_run
    from twinarc.training.run.folder import Run

    run, reporter, target = Run.open(folder), TrainingReport(quiet), out or folder
    if (target / SPEC_FILE).exists() and not overwrite and not target.samefile(folder):
        raise UsageError(f"{target} already holds a model. Use --overwrite, or another --out.")
    sources, tasks = run.record.dev, run.record.tasks
    if not dev_files:
        dev_files = [f"{name}={s.path}" for name, s in sources.items() if Path(s.path).exists()]
        if len(dev_files) < len(sources):
            reporter.message(
                "Some dev data is gone, so the card lacks its scores, and a tree's confidence "
                "is not calibrated. --dev names it."
            )
    encoding = next(iter(sources.values())).encoding
    scored_on = {}
    for split, files in (("dev", dev_files), ("test", test_files or [])):
        corpora = read_named(files, encoding)
        for name, corpus in corpora.items():
            if name not in sources or corpus.framework != getattr(tasks.get(name), "framework", UD):
                problem = f"{corpus.file} is {corpus.framework}, which the run has no {name} for"
                raise UsageError(f"{problem}. Write NAME=FILE, with one of: {', '.join(sources)}.")
        scored_on[split] = list(corpora.values())
    reporter.message(summary(export_run(run, target, scored_on, int8=not float32)))
