"""The options that ``train`` and ``distill`` share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeAlias

import typer

from twinarc.cli.training_report import report_training
from twinarc.extras import TRAINING_MODULES, require

if TYPE_CHECKING:
    from twinarc.settings.training import Settings
    from twinarc.training.data.labelling import LabelledText
    from twinarc.training.loop import Reporter

Out: TypeAlias = Annotated[
    Path, typer.Option("--out", "-o", metavar="DIR", help="The model's folder.")
]
Init: TypeAlias = Annotated[
    str | None,
    typer.Option(metavar="NAME|DIR", help="Fine-tune this model, instead of starting afresh."),
]
Preset: TypeAlias = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="default (any language), english, multilingual, graph-small, jbnu, or paper-ud, "
        "-ptb or -ctb.",
    ),
]
Config: TypeAlias = Annotated[
    str | None, typer.Option(metavar="FILE", help="Settings in TOML, over the preset.")
]
Seed: TypeAlias = Annotated[int | None, typer.Option(metavar="N", help="Short for --set seed=N.")]
Resume: TypeAlias = Annotated[
    bool, typer.Option("--resume", help="Continue the run in DIR, or start one if it has none.")
]
Overwrite: TypeAlias = Annotated[
    bool, typer.Option("--overwrite", help="Replace the model in DIR, once the new one is written.")
]


@dataclass(frozen=True)
class TrainingJob:
    out: Path
    init: str | None
    preset: str | None
    config: str | None
    overrides: list[str] | None
    seed: int | None
    resume: bool
    overwrite: bool
    encoding: str
    quiet: bool

    def run(
        self,
        train_files: Sequence[str],
        dev_files: Sequence[str],
        label: Callable[[Settings, Reporter], LabelledText] | None = None,
    ) -> None:
        require("train", *TRAINING_MODULES)
        from twinarc.settings.training import load_settings
        from twinarc.training.data.treebank_folders import read_training_data
        from twinarc.training.hardware.processes import Processes
        from twinarc.training.jobs import starting_point
        from twinarc.training.train import train

        base, init = starting_point(self.out, self.init, resume=self.resume)
        changes = [*(self.overrides or []), *([] if self.seed is None else [f"seed={self.seed}"])]
        settings = load_settings(self.preset, self.config, changes, base=base)
        quiet = self.quiet or not Processes.from_environment().first
        choice = {"resume": self.resume, "overwrite": self.overwrite, "export": True}
        with report_training(
            quiet, "Add --resume to continue from the last checkpoint."
        ) as reporter:
            data = read_training_data(train_files, dev_files, self.encoding, reporter.message)
            train(data, self.out, settings, reporter, init=init, label=label, **choice)
