"""Keeping a second training out of a run's folder."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from twinarc.errors import UsageError
from twinarc.model.folder import RUN_FOLDER


@contextmanager
def sole_use(out: Path) -> Iterator[None]:
    """Lock a run's folder. The system frees the lock when its process ends, however it ends."""
    folder = out / RUN_FOLDER
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / ".lock"
    lock = FileLock(file, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise UsageError(
            f"another process is training in {out}. Wait for it, or use another --out."
        ) from None
    except OSError as error:
        raise UsageError(
            f"cannot lock {out} ({error.strerror}). --out must be writable, and on a file system "
            "that has locks."
        ) from None
    try:
        for unfinished in folder.glob(".*.partial"):  # a checkpoint that a kill cut short
            unfinished.unlink()
        yield
    finally:
        lock.release()
        with suppress(OSError):
            if made and list(folder.iterdir()) == [file]:  # no run began, so leave no folder
                file.unlink()
                for path in made:
                    path.rmdir()
