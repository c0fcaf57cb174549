"""What ``train`` and ``export`` tell the user."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from twinarc.cli.progress import ProgressBar
from twinarc.extras import TRAINING_MODULES, require
from twinarc.model.card import score_rows, size
from twinarc.model.folder import ModelFolder
from twinarc.views.tables import table

if TYPE_CHECKING:
    from twinarc.training.checkpoint import Epoch


def require_training_extra() -> None:
    require("train", *TRAINING_MODULES)


def summary(folder: ModelFolder) -> str:
    scores = [table(score_rows(folder.spec.card))] if folder.spec.card.scores else []
    return "\n".join([*scores, f"Wrote {folder.path} ({size(folder) / 1e6:.1f} MB)."])


class TrainingReport:
    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet
        self._stage = ""
        self._bar = ProgressBar("", hidden=True)
        self._words = 0

    def message(self, text: str) -> None:
        self.close()
        if not self._quiet:
            print(text, file=sys.stderr, flush=True)

    def step(self, stage: str, done: float, loss: float | None, words: int) -> None:
        if stage != self._stage:
            self._stage, self._words = stage, 0
            self._bar = ProgressBar(stage, hidden=self._quiet, start=done)
        self._words += words
        if self._bar.due:
            self._bar.update(
                done, self._words, f"{self._words:,} words" if loss is None else f"loss {loss:.3f}"
            )

    def epoch(self, stage: str, epoch: Epoch, epochs: int, kept: bool) -> None:
        scores = "  ".join(f"{name} {score:.2f}" for name, score in epoch.scores.items())
        title = f"epoch {epoch.number}/{epochs}: loss {epoch.loss:.3f},"
        self.message(
            f"{stage} {title if epoch.number else 'before training:'} dev {scores}"
            + "  (kept)" * kept
        )

    def close(self) -> None:
        self._bar.close()
