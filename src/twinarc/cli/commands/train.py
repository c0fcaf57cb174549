"""``twinarc train``. It loads torch only when it runs."""

from __future__ import annotations

from typing import Annotated

import typer

from twinarc.cli.options import Encoding, Overrides, Quiet
from twinarc.cli.training_job import Config, Init, Out, Overwrite, Preset, Resume, Seed, TrainingJob


def train(
    train_files: Annotated[
        list[str],
        typer.Option(
            "--train",
            metavar="[NAME=]FILE",
            help="CoNLL-U, CoNLL-X, MRP, SDP or UCCA's XML. Repeat it to train several tasks.",
        ),
    ],
    dev_files: Annotated[
        list[str],
        typer.Option(
            "--dev", metavar="[NAME=]FILE", help="For each --train, data to choose the best epoch."
        ),
    ],
    out: Out,
    init: Init = None,
    preset: Preset = None,
    config: Config = None,
    overrides: Overrides = None,
    seed: Seed = None,
    resume: Resume = False,
    overwrite: Overwrite = False,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Train a model on a treebank, on semantic graphs, or on any mix of them."""
    job = TrainingJob(
        out, init, preset, config, overrides, seed, resume, overwrite, encoding, quiet
    )
    job.run(train_files, dev_files)
