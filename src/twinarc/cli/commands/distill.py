"""``twinarc distill``. It loads torch only when it runs."""

from __future__ import annotations

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from twinarc.api import load
from twinarc.cli.options import Device, Encoding, Overrides, Quiet, Threads
from twinarc.cli.training_job import Config, Init, Out, Overwrite, Preset, Resume, Seed, TrainingJob
from twinarc.errors import InputError, UsageError
from twinarc.formats.files import TextFile
from twinarc.formats.graph_files import graph_kind
from twinarc.formats.inputs import InputKind
from twinarc.model.folder import RUN_FOLDER

if TYPE_CHECKING:
    from twinarc.settings.training import Settings
    from twinarc.training.data.labelling import LabelledText
    from twinarc.training.loop import Reporter


def distill(
    texts: Annotated[
        list[str], typer.Argument(metavar="TEXT...", help="For the teacher to label.")
    ],
    train_files: Annotated[
        list[str],
        typer.Option(
            "--train",
            metavar="[NAME=]FILE",
            help="A gold treebank, learned as well. Of several, the text goes with the first.",
        ),
    ],
    dev_files: Annotated[
        list[str],
        typer.Option("--dev", metavar="[NAME=]FILE", help="Gold data to choose the best epoch."),
    ],
    out: Out,
    teacher: Annotated[
        str | None, typer.Option(metavar="NAME|DIR", help="The model to learn from.")
    ] = None,
    labelled_by: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Instead of --teacher: TEXT is CoNLL-U that this parser wrote."
        ),
    ] = None,
    input_kind: Annotated[
        InputKind | None, typer.Option("--input", help="What the text is, as for parse.")
    ] = None,
    labels: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Where the teacher's labels are kept, which students may share.  "
            "[default: training/labels in --out]",
        ),
    ] = None,
    device: Device = "cpu",
    init: Init = None,
    preset: Preset = None,
    config: Config = None,
    overrides: Overrides = None,
    seed: Seed = None,
    resume: Resume = False,
    overwrite: Overwrite = False,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    quiet: Quiet = False,
) -> None:
    """Train a small model on a treebank, and on text that a larger model labels."""
    if any(map(graph_kind, train_files)):
        raise UsageError("distill takes a treebank, not graphs.")
    if (teacher is None) == (labelled_by is None):
        raise UsageError("name a --teacher or, for text that is parsed already, --labelled-by.")
    for path in texts:
        if not os.path.isfile(path):
            raise InputError("not a file. The text is read twice, so it cannot be a pipe.", path)

    def label(settings: Settings, reporter: Reporter) -> LabelledText:
        from twinarc.training.data.labelling import LabelledText
        from twinarc.training.jobs import label_text

        files = [TextFile(path, encoding) for path in texts]
        if teacher is None:
            return LabelledText.given(files, labelled_by or "another parser")
        loader, folder = partial(load, device=device), labels or out / RUN_FOLDER / "labels"
        return label_text(teacher, loader, files, input_kind, folder, settings, reporter)

    if threads:
        overrides = [*(overrides or []), f"machine.threads={threads}"]
    job = TrainingJob(
        out, init, preset, config, overrides, seed, resume, overwrite, encoding, quiet
    )
    job.run(train_files, dev_files, label)
