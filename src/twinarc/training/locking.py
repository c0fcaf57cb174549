"""Keeping a second training out of a run's folder."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from twinarc.errors import UsageError
from twinarc.runtime.folder import RUN_FOLDER


@contextmanager
def sole_use(out: Path) -> Iterator[None]:
    """The system frees the lock when its process ends, however it ends."""
    folder = out / RUN_FOLDER
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(folder / ".lock", blocking=False))
        except Timeout:
            raise UsageError(
                f"another process is training in {out}. Wait for it, or use another --out."
            ) from None
        for unfinished in folder.glob(".*.partial"):  # a checkpoint that a kill cut short
            unfinished.unlink()
        yield
