"""Training on several processes, which torchrun starts. Alone, all of this does nothing."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import torch
from torch import Tensor, distributed, nn

_LONGEST_WAIT = timedelta(hours=6)  # the others wait while the first scores dev data


@dataclass(frozen=True)
class Processes:
    """This process's place among torchrun's. Only the first writes, scores dev data and reports."""

    rank: int = 0
    count: int = 1
    local_rank: int = 0

    @classmethod
    def from_environment(cls) -> Processes:
        if not distributed.is_available() or not distributed.is_torchelastic_launched():
            return cls()
        return cls(*(int(os.environ[name]) for name in ("RANK", "WORLD_SIZE", "LOCAL_RANK")))

    @property
    def first(self) -> bool:
        return self.rank == 0

    @contextmanager
    def joined(self, device: torch.device) -> Iterator[None]:
        if self.count == 1:
            yield
            return
        if device.type == "cuda":
            torch.cuda.set_device(device)
        distributed.init_process_group(
            "nccl" if device.type == "cuda" else "gloo", timeout=_LONGEST_WAIT
        )
        yield
        distributed.destroy_process_group()

    def wait_for_all(self) -> None:
        if self.count > 1:
            distributed.barrier()

    def summed(self, values: Tensor) -> Tensor:
        if self.count > 1:
            distributed.all_reduce(values)
        return values

    def averaging(self, module: nn.Module, loss: Callable[..., Any]) -> Callable[..., Any]:
        """``loss``, made so that its backward pass averages the gradients of all processes."""
        if self.count == 1:
            return loss
        # A batch of one corpus leaves the other corpora's heads unused.
        return nn.parallel.DistributedDataParallel(_Loss(module, loss), find_unused_parameters=True)


class _Loss(nn.Module):
    def __init__(self, module: nn.Module, loss: Callable[..., Any]) -> None:
        super().__init__()
        self.module = module
        self._loss = loss

    def forward(self, *arguments: object) -> Any:
        return self._loss(*arguments)
