"""``twinarc train``. It loads torch only when it runs."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from twinarc.cli.options import Encoding, Quiet
from twinarc.cli.training_report import TrainingReport, require_training_extra, summary
from twinarc.errors import UsageError
from twinarc.runtime.folder import ModelFolder


def train(
    train_files: Annotated[
        list[str],
        typer.Option(
            "--train",
            metavar="[NAME=]FILE",
            help="CoNLL-U, MRP, SDP or UCCA's XML to learn from. Repeat it to train several tasks.",
        ),
    ],
    dev_files: Annotated[
        list[str],
        typer.Option(
            "--dev", metavar="[NAME=]FILE", help="For each --train, data to choose the best epoch."
        ),
    ],
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The model's folder.")],
    init: Annotated[
        str | None,
        typer.Option(metavar="NAME|DIR", help="Fine-tune this model, instead of starting afresh."),
    ] = None,
    preset: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="default (any language), english, graph-small, jbnu, paper-ud, paper-ptb or "
            "paper-ctb.",
        ),
    ] = None,
    config: Annotated[
        str | None, typer.Option(metavar="FILE", help="Settings in TOML, over the preset.")
    ] = None,
    overrides: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="One setting, over the file. Repeatable."),
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Short for --set seed=N.")] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Continue the run in DIR, or start one if it has none.")
    ] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the model or run in DIR.")
    ] = False,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Train a model on a treebank, on semantic graphs, or on any mix of them."""
    require_training_extra()
    from twinarc.training.corpus import read_splits
    from twinarc.training.export import export as export_run
    from twinarc.training.fine_tuning import inherited_settings
    from twinarc.training.processes import Processes
    from twinarc.training.run import Run
    from twinarc.training.settings import load_settings
    from twinarc.training.train import train as train_run

    if resume and overwrite:
        raise UsageError("choose one of --resume and --overwrite.")
    start = base = None
    if resume and Run.exists(out):
        base = Run.open(out).record.settings
    elif init is not None:
        start = ModelFolder.open(init)
        base = inherited_settings(start)
    changes = [*(overrides or []), *([] if seed is None else [f"seed={seed}"])]
    settings = load_settings(preset, config, changes, base=base)
    data = read_splits(train_files, dev_files, encoding)
    first = Processes.from_environment().first
    reporter = TrainingReport(quiet or not first)
    try:
        run = train_run(
            data, out, settings, reporter, resume=resume, overwrite=overwrite, init=start
        )
    except KeyboardInterrupt:
        reporter.message("Interrupted. Add --resume to continue from the last checkpoint.")
        raise
    finally:
        reporter.close()
    if not first:
        return
    reporter.message(f"Trained in {run.seconds() / 60:.1f} minutes. Exporting.")
    reporter.message(summary(export_run(run, out, {"dev": [split.dev for split in data.values()]})))
