"""A pool of worker processes that leaves nothing behind, however it or a worker ends."""

from __future__ import annotations

import os
import pickle
import signal
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import ExitStack, suppress
from functools import cache, partial
from itertools import count
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from twinarc.runtime.collector import collect_rarely
from twinarc.runtime.spawning import ShieldedContext, shielded
from twinarc.runtime.workers import Outcome, Work, attempt

_WORK_FILE = "work"


class ProcessPool:
    """``Workers`` on this machine. Each is sent ``work`` once, and calls it on its shards.

    Shards and results pass through temporary files. ``ProcessPoolExecutor`` waits for ever if a
    worker dies half-way through a long message, and a file's name is written in one piece.
    """

    def __init__(self, work: Work, processes: int, advice: str) -> None:
        self._work, self._processes, self.advice = work, processes, advice
        self._numbers = count()
        self._running = ExitStack()
        self._pool: ProcessPoolExecutor | None = None

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._folder = Path(stack.enter_context(TemporaryDirectory(prefix="twinarc-")))
            (self._folder / _WORK_FILE).write_bytes(pickle.dumps(self._work))
            stack.push(self._running)
            # Signals interrupt only the main thread, which could leave a worker half started.
            self._starter = stack.enter_context(ThreadPoolExecutor(1))
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def has_its_files(self) -> bool:
        """Whether the pool can still work. Systems clear old files out of ``TMPDIR``."""
        return (self._folder / _WORK_FILE).exists()

    def capacity(self) -> int:
        return self._processes + 1  # one waits, for whichever worker is free first

    def is_loss(self, error: BaseException) -> bool:
        return isinstance(error, BrokenProcessPool)

    def submit(self, payload: bytes) -> Future[Outcome]:
        file = self._folder / str(next(self._numbers))
        file.write_bytes(payload)
        outcome: Future[Outcome] = Future()
        served = self._starter.submit(self._submit, file).result()
        served.add_done_callback(partial(_collect, file, outcome))
        return outcome

    def _submit(self, file: Path) -> Future[None]:
        if self._pool:
            with suppress(BrokenProcessPool):
                return self._pool.submit(_serve, file)
        self._running.close()
        context = ShieldedContext()
        theirs, ours = context.Pipe(duplex=False)
        self._running.enter_context(theirs)
        with shielded():  # this starts multiprocessing's resource tracker
            self._pool = ProcessPoolExecutor(self._processes, context, _start_worker, (theirs,))
        self._running.callback(self._pool.shutdown)
        self._running.enter_context(ours)  # closed first, which ends the workers at once
        return self._pool.submit(_serve, file)


def _collect(file: Path, outcome: Future[Outcome], served: Future[None]) -> None:
    try:
        try:
            served.result()
            result = pickle.loads(file.read_bytes())
        finally:
            file.unlink()
    except BaseException as error:
        outcome.set_exception(error)
    else:
        outcome.set_result(result)


def _start_worker(parent: Connection) -> None:
    """Leave Ctrl-C to the parent, and exit when its end of the pipe closes, as on its death."""

    def exit_with_parent() -> None:
        with suppress(OSError):
            parent.poll(None)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()
    collect_rarely()


def _serve(file: Path) -> None:
    """Replace a shard's file with its outcome."""
    outcome = attempt(lambda: _unpickled(file.with_name(_WORK_FILE))(file.read_bytes()))
    file.write_bytes(pickle.dumps(outcome))


@cache
def _unpickled(file: Path) -> Any:
    return pickle.loads(file.read_bytes())
