"""What ``train`` and ``distill`` share: their options, and the way from those to a model."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeAlias

import typer

from twinarc.cli.training_report import TrainingReport, require_training_extra, summary
from twinarc.errors import UsageError
from twinarc.model.folder import ModelFolder

if TYPE_CHECKING:
    from twinarc.settings.training import Settings
    from twinarc.training.data.labelling import LabelledText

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
        help="default (any language), english, graph-small, jbnu, or paper-ud, -ptb or -ctb.",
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
    bool, typer.Option("--overwrite", help="Replace the model or run in DIR.")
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
        label: Callable[[Settings, TrainingReport], LabelledText] | None = None,
    ) -> None:
        require_training_extra()
        from twinarc.training.data.corpus import read_splits
        from twinarc.training.export.onnx_models import export
        from twinarc.training.hardware.processes import Processes
        from twinarc.training.train import claimed, train

        if self.resume and self.overwrite:
            raise UsageError("choose one of --resume and --overwrite.")
        settings, init = self._settings()
        data = read_splits(train_files, dev_files, self.encoding)
        first = Processes.from_environment().first
        reporter = TrainingReport(self.quiet or not first)
        choice = {"resume": self.resume, "overwrite": self.overwrite}
        with claimed(self.out, init, **choice) if first else nullcontext():
            try:
                labelled = label(settings, reporter) if label else None
                run = train(
                    data, self.out, settings, reporter, init=init, labelled=labelled, **choice
                )
            except KeyboardInterrupt:
                reporter.message("Interrupted. Add --resume to continue from the last checkpoint.")
                raise
            finally:
                reporter.close()
            if first and run.is_exported():
                reporter.message(f"{self.out} is finished. `twinarc export` would write it again.")
            elif first:
                reporter.message(f"Trained in {run.seconds() / 60:.1f} minutes. Exporting.")
                dev = {"dev": [split.dev for split in data.values()]}
                reporter.message(summary(export(run, self.out, dev)))

    def _settings(self) -> tuple[Settings, ModelFolder | None]:
        from twinarc.settings.training import load_settings
        from twinarc.training.run.folder import Run
        from twinarc.training.transfer.fine_tuning import inherited_settings

        init = base = None
        if self.resume and Run.exists(self.out):
            base = Run.open(self.out).record.settings
        elif self.init is not None:
            init = ModelFolder.open(self.init)
            base = inherited_settings(init)
        changes = [*(self.overrides or []), *([] if self.seed is None else [f"seed={self.seed}"])]
        return load_settings(self.preset, self.config, changes, base=base), init
