"""``twinarc train`` and ``twinarc export``, the commands that load torch."""

from __future__ import annotations

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from twinarc.cli.options import Encoding, Quiet
from twinarc.cli.progress import ProgressBar
from twinarc.cli.tables import table
from twinarc.errors import TwinarcError, UsageError
from twinarc.runtime.card import score_rows, size
from twinarc.runtime.folder import SPEC_FILE, ModelFolder
from twinarc.runtime.spec import UD

if TYPE_CHECKING:
    from twinarc.training.checkpoint import Epoch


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
    preset: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="default (any language), english, graph-small or jbnu."),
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
    _require_training_extra()
    from twinarc.training.corpus import read_splits
    from twinarc.training.export import export as export_run
    from twinarc.training.run import Run
    from twinarc.training.settings import load_settings
    from twinarc.training.train import train as train_run

    if resume and overwrite:
        raise UsageError("choose one of --resume and --overwrite.")
    base = Run.open(out).record.settings if resume and Run.exists(out) else None
    changes = [*(overrides or []), *([] if seed is None else [f"seed={seed}"])]
    settings = load_settings(preset, config, changes, base=base)
    data = read_splits(train_files, dev_files, encoding)
    reporter = _Reporter(quiet)
    try:
        run = train_run(data, out, settings, reporter, resume=resume, overwrite=overwrite)
    except KeyboardInterrupt:
        reporter.message("Interrupted. Add --resume to continue from the last checkpoint.")
        raise
    finally:
        reporter.close()
    reporter.message(f"Trained in {run.seconds() / 60:.1f} minutes. Exporting.")
    reporter.message(
        _summary(export_run(run, out, {"dev": [split.dev for split in data.values()]}))
    )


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
    _require_training_extra()
    from twinarc.training.corpus import read_named
    from twinarc.training.export import export as export_run
    from twinarc.training.run import Run

    run, reporter, target = Run.open(folder), _Reporter(quiet), out or folder
    if (target / SPEC_FILE).exists() and not overwrite and not target.samefile(folder):
        raise UsageError(f"{target} already holds a model. Use --overwrite, or another --out.")
    sources, tasks = run.record.dev, run.record.tasks
    if not dev_files:
        dev_files = [f"{name}={s.path}" for name, s in sources.items() if Path(s.path).exists()]
        if len(dev_files) < len(sources):
            reporter.message("Some dev data is gone, so the card lacks its scores. --dev names it.")
    encoding = next(iter(sources.values())).encoding
    scored_on = {}
    for split, files in (("dev", dev_files), ("test", test_files or [])):
        corpora = read_named(files, encoding)
        for name, corpus in corpora.items():
            if name not in sources or corpus.framework != getattr(tasks.get(name), "framework", UD):
                problem = f"{corpus.file} is {corpus.framework}, which the run has no {name} for"
                raise UsageError(f"{problem}. Write NAME=FILE, with one of: {', '.join(sources)}.")
        scored_on[split] = list(corpora.values())
    reporter.message(_summary(export_run(run, target, scored_on, int8=not float32)))


def _require_training_extra() -> None:
    for package in ("torch", "transformers", "safetensors", "onnx"):
        if find_spec(package) is None:
            raise TwinarcError(
                f"training and export need {package}, which is not installed. In twinarc's "
                'source folder, run: pip install ".[train]"'
            )


def _summary(folder: ModelFolder) -> str:
    scores = [table(score_rows(folder.spec.card))] if folder.spec.card.scores else []
    return "\n".join([*scores, f"Wrote {folder.path} ({size(folder) / 1e6:.1f} MB)."])


class _Reporter:
    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet
        self._stage = ""
        self._bar = ProgressBar("", hidden=True)
        self._words = 0

    def message(self, text: str) -> None:
        self.close()
        if not self._quiet:
            print(text, file=sys.stderr, flush=True)

    def step(self, stage: str, done: float, loss: float, words: int) -> None:
        if stage != self._stage:
            self._stage, self._words = stage, 0
            self._bar = ProgressBar(stage, hidden=self._quiet, start=done)
        self._words += words
        if self._bar.due:
            self._bar.update(done, self._words, f"loss {loss:.3f}")

    def epoch(self, stage: str, epoch: Epoch, epochs: int, kept: bool) -> None:
        scores = "  ".join(f"{name} {score:.2f}" for name, score in epoch.scores.items())
        self.message(
            f"{stage} epoch {epoch.number}/{epochs}: loss {epoch.loss:.3f}, dev {scores}"
            + "  (kept)" * kept
        )

    def close(self) -> None:
        self._bar.close()
