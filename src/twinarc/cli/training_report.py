"""Training's messages and progress, on standard error."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import TYPE_CHECKING

from twinarc.cli.progress import ProgressBar

if TYPE_CHECKING:
    from twinarc.training.checkpoint import Epoch

_MOST_IN_A_LINE = 2  # corpora


@contextmanager
def report_training(quiet: bool, how_to_resume: str) -> Iterator[TrainingReport]:
    reporter = TrainingReport(quiet)
    try:
        yield reporter
    except KeyboardInterrupt:
        reporter.message(f"Interrupted. {how_to_resume}")
        raise
    finally:
        reporter.close()


class TrainingReport:
    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet
        self._stage = ""
        self._bar = ProgressBar("", hidden=True)
        self._words = 0
        self._done = 0.0

    def message(self, text: str) -> None:
        self.close()
        if not self._quiet:
            print(text, file=sys.stderr, flush=True)

    def step(self, stage: str, done: float, loss: float | None, words: int) -> None:
        if stage != self._stage or done < self._done:  # the latter in an experiment's next run
            self._stage, self._words = stage, 0
            self._bar = ProgressBar(stage, hidden=self._quiet, start=done)
        self._words += words
        self._done = done
        if self._bar.due:
            self._bar.update(
                done, self._words, f"{self._words:,} words" if loss is None else f"loss {loss:.3f}"
            )

    def epoch(self, stage: str, epoch: Epoch, epochs: int, kept: bool) -> None:
        by_corpus = groupby(epoch.scores.items(), lambda item: item[0].rpartition(" ")[0])
        lines = ["  ".join(f"{name} {score:.2f}" for name, score in own) for _, own in by_corpus]
        many = len(lines) > _MOST_IN_A_LINE
        scores = f"mean {epoch.merit:.2f}" if many else "  ".join(lines)
        title = f"epoch {epoch.number}/{epochs}: loss {epoch.loss:.3f},"
        self.message(
            f"{stage} {title if epoch.number else 'before training:'} dev {scores}"
            + ("  (kept)" if kept else "")
            + "".join(f"\n  {line}" for line in lines if many)
        )

    def close(self) -> None:
        self._bar.close()
