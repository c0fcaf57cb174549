"""The training loop that every stage shares."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from twinarc.errors import UsageError
from twinarc.settings.training import Settings
from twinarc.training.checkpoint import Checkpoints, Epoch, Progress
from twinarc.training.data.workers import in_workers
from twinarc.training.hardware.machine import Machine
from twinarc.training.optimizer import Optimizer, clip_gradients, use_sparse_gradients

Plan = TypeVar("Plan")
Batch = TypeVar("Batch")
_PLANNING, _STEPPING = range(2)  # keep the two random streams apart


class Stage(Protocol[Plan, Batch]):
    """A module with its data. A plan names the examples of one batch."""

    module: nn.Module
    epochs: int

    def rates(self) -> list[tuple[nn.Module, float]]:
        """The parts of the module, each with its peak learning rate."""
        ...

    def components(self) -> list[nn.Module]:
        """The parts whose gradients ``training.clip_components`` clips one by one."""
        ...

    def plan(self, random: np.random.Generator) -> Sequence[Plan]: ...

    def batch(self, plan: Plan, random: np.random.Generator) -> Batch:
        """Make a plan's arrays, without torch, since this may run in a worker process."""
        ...

    def loss(self, batch: Batch) -> tuple[Tensor, int]:
        """The batch's loss, and its number of words."""
        ...

    def dev_scores(self) -> dict[str, float]:
        """Dev scores as percentages, by metric. The epoch with the best mean is kept."""
        ...


class Reporter(Protocol):
    """Receives training's messages and progress."""

    def message(self, text: str) -> None: ...

    def step(self, stage: str, done: float, loss: float | None, words: int) -> None:
        """Report a step. ``done`` is the share of the stage that is finished."""

    def epoch(self, stage: str, epoch: Epoch, epochs: int, kept: bool) -> None: ...


@dataclass
class Loop(Generic[Plan, Batch]):
    """Trains a stage from wherever its checkpoint stands to the end."""

    stage: Stage[Plan, Batch]
    checkpoints: Checkpoints
    settings: Settings
    machine: Machine
    reporter: Reporter
    already_trained: bool = False  # then its first weights compete too, as epoch 0

    def run(self) -> None:
        self._progress = progress = self.checkpoints.progress()
        self._module = self.stage.module.to(self.machine.device)
        self._optimizer = self._new_optimizer()
        if progress.step:
            self.checkpoints.load_state(self._module, self._optimizer)
        self._processes = processes = self.machine.processes
        # A GPU goes through a whole table in no time, and NCCL cannot average sparse gradients.
        if self.machine.device.type == "cpu" and processes.count == 1:
            use_sparse_gradients(self._module)
        self._loss = processes.averaging(self._module, self.stage.loss)
        self._saved_at = time.monotonic()
        if self.already_trained and self.stage.epochs and not progress.history:
            self._end_epoch(progress, 0)
        while progress.epoch < self.stage.epochs and not self._ended_early(progress):
            self._train_epoch(progress)
            self._end_epoch(progress, progress.epoch + 1)
        if progress.kept is None and processes.first:
            self.checkpoints.save_weights(self._module)
        progress.finished = True
        self._save()

    def _new_optimizer(self) -> Optimizer:
        groups: list[dict[str, Any]] = []
        for part, rate in self.stage.rates():
            trained = [p for p in part.parameters() if p.requires_grad]
            matrices, others = ([p for p in trained if (p.ndim > 1) is k] for k in (True, False))
            decay = self.settings.training.weight_decay
            groups.append({"params": matrices, "peak": rate, "weight_decay": decay})
            groups.append({"params": others, "peak": rate, "weight_decay": 0.0})
        return Optimizer(groups)

    def _ended_early(self, progress: Progress) -> bool:
        training = self.settings.training
        stale = progress.epoch - progress.kept.number if progress.kept else 0
        is_over = 0 < training.max_steps <= progress.step or 0 < training.patience <= stale
        return is_over and not progress.batch

    def _train_epoch(self, progress: Progress) -> None:
        """Train the rest of an epoch. Each step takes one batch for each process."""
        training, seed = self.settings.training, self.settings.seed
        rank, count = self._processes.rank, self._processes.count
        plans = self.stage.plan(np.random.default_rng([seed, _PLANNING, progress.epoch]))
        places, first_step = range(progress.batch + rank, len(plans) + rank, count), progress.step
        if training.max_steps:
            places = places[: max(0, training.max_steps - first_step)]

        def prepared(index: int) -> tuple[int, Batch]:
            random = np.random.default_rng([seed, _STEPPING, (first_step + index) * count + rank])
            torch_seed = int(random.integers(2**63))
            return torch_seed, self.stage.batch(plans[places[index] % len(plans)], random)

        self._module.train()
        for torch_seed, batch in in_workers(prepared, len(places), self.settings.machine.workers):
            done = (progress.epoch + progress.batch / len(plans)) / self.stage.epochs
            if training.max_steps:
                done = max(done, progress.step / training.max_steps)
            for group in self._optimizer.param_groups:
                group["lr"] = group["peak"] * self._share_of_rate(progress, done)
            loss, words = self._step(batch, torch_seed)
            progress.step += 1
            progress.batch += count
            progress.loss_sum += loss
            mean_loss = progress.loss_sum / progress.batch
            self.reporter.step(self.checkpoints.stage, done, mean_loss, words)
            if time.monotonic() - self._saved_at >= self.settings.machine.checkpoint_seconds:
                self._save()

    def _share_of_rate(self, progress: Progress, done: float) -> float:
        training = self.settings.training
        # A run shorter than its warm-up would never reach the peak rate.
        warm = max((progress.step + 1) / (training.warmup_steps + 1), done * 10)
        spent = progress.epoch / self.stage.epochs if training.schedule == "by-epoch" else done
        return min(1.0, warm) * (1 - spent)

    def _step(self, batch: Batch, torch_seed: int) -> tuple[float, int]:
        """Take one step. Returns the loss and the words, each summed over the processes."""
        training = self.settings.training
        torch.manual_seed(torch_seed)
        with self.machine.autocast():
            loss, words = self._loss(batch)
        torch.autograd.backward(loss)
        for part in self.stage.components() if training.clip_components else [self._module]:
            norm = clip_gradients(part, training.clip or math.inf)
            # Stop before the step, so that the weights and the checkpoint stay sound.
            if not math.isfinite(norm):
                raise UsageError("training diverged. Start again with lower learning rates.")
        self._optimizer.update()
        totals = self._processes.summed(torch.tensor([loss.item(), words], device=loss.device))
        return totals[0].item(), int(totals[1].item())

    def _end_epoch(self, progress: Progress, number: int) -> None:
        self._module.eval()
        loss, first = progress.loss_sum / max(progress.batch, 1), self._processes.first
        epoch = Epoch(number, loss, self.stage.dev_scores() if first else {})
        kept = (
            progress.kept is None
            or self.settings.training.keep == "last"
            or epoch.merit >= progress.kept.merit
        )
        if kept and first:
            self.checkpoints.save_weights(self._module)
            progress.kept = epoch
        progress.history.append(epoch)
        progress.epoch, progress.batch, progress.loss_sum = epoch.number, 0, 0.0
        self._save()
        self.reporter.epoch(self.checkpoints.stage, epoch, self.stage.epochs, kept)

    def _save(self) -> None:
        now = time.monotonic()
        self._progress.seconds += now - self._saved_at
        self._saved_at = now
        if self._processes.first:
            self.checkpoints.save_state(self._module, self._optimizer, self._progress)
