"""Preparing data in other processes, so that a GPU need not wait for Python."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import torch
from torch.utils.data import DataLoader

from twinarc.errors import TwinarcError, UsageError

Result = TypeVar("Result")


def in_workers(work: Callable[[int], Result], count: int, workers: int) -> Iterator[Result]:
    """``map(work, range(count))`` in forked workers, which see the caller's data, or else here."""
    if workers and not hasattr(os, "fork"):
        raise UsageError("this system cannot fork processes. Set machine.workers=0.")

    def attempt(index: Any) -> Result | TwinarcError:
        try:
            return work(index)
        except TwinarcError as error:  # DataLoader would put a traceback into its message
            return error

    for result in DataLoader[int](
        range(count),  # type: ignore[arg-type]
        batch_size=None,
        collate_fn=attempt,
        num_workers=workers,
        multiprocessing_context="fork" if workers else None,
        generator=torch.Generator(),  # so that it draws nothing from training's random numbers
    ):
        if isinstance(result, TwinarcError):
            raise result
        yield result
