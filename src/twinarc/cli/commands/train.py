"""``twinarc train``. It loads torch only when it runs."""

from __future__ import annotations

import json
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
            help="CoNLL-U, CoNLL-X, IOB2, MRP, SDP or UCCA's XML, or a folder of UD treebanks. "
            "Repeat it to train on several.",
        ),
    ],
    dev_files: Annotated[
        list[str] | None,
        typer.Option(
            "--dev",
            metavar="[NAME=]FILE",
            default_factory=list,
            show_default=False,
            help="For each file after --train, data to choose the best epoch.",
        ),
    ],
    out: Out,
    init: Init = None,
    preset: Preset = None,
    config: Config = None,
    overrides: Overrides = None,
    lexicon: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="A word list for the lemmatiser: [FORM] LEMMA [UPOS]."),
    ] = None,
    threads: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Short for --set machine.threads=N.")
    ] = None,
    seed: Seed = None,
    resume: Resume = False,
    overwrite: Overwrite = False,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Train a model on a treebank, entities, semantic graphs, or any mix of them."""
    short = {
        "lemmas.lexicon": lexicon and json.dumps(lexicon, ensure_ascii=False),
        "machine.threads": threads,
    }
    overrides = [*(overrides or []), *(f"{key}={own}" for key, own in short.items() if own)]
    job = TrainingJob(
        out, init, preset, config, overrides, seed, resume, overwrite, encoding, quiet
    )
    job.run(train_files, dev_files or [])
