"""Worker processes that leave nothing behind, however they or their parent end.

Each is a fresh interpreter with a pair of pipes. So none runs the user's main script again, a
death loses only that worker's call, and there is no temporary file or semaphore to clean up.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import threading
import traceback
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any, TypeVar, cast

from twinarc.errors import Notice, TwinarcError
from twinarc.jobs.collector import collect_rarely
from twinarc.jobs.executors import Threads, WorkerLost

Value = TypeVar("Value")

_ADVICE = "If memory ran out, use fewer workers."
# With -P, a user's select.py in the working directory is not taken for Python's own.
_COMMAND = ["-P", "-c", f"from {__name__} import serve; serve()"]


class Processes(Threads):
    """Each thread waits on one worker, which starts when it is first needed. Calls must pickle."""

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self._own, self._lock = threading.local(), threading.Lock()
        self._workers: set[subprocess.Popen[bytes]] = set()
        self._is_closed = False

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._is_closed = True
        for worker in list(self._workers):
            worker.kill()
        self._pool.shutdown(cancel_futures=True)
        for worker in list(self._workers):
            self._bury(worker)

    def submit(self, call: Callable[[], Value]) -> Future[Value]:
        return super().submit(partial(self._call, pickle.dumps(call)))

    def _call(self, call: bytes) -> Any:
        worker = self._worker()
        try:
            _send(call, cast(IO[bytes], worker.stdin))
            outcome = pickle.load(cast(IO[bytes], worker.stdout))
        except (OSError, EOFError, pickle.UnpicklingError):
            self._bury(worker)
            raise WorkerLost(_ADVICE) from None
        return unwrapped(outcome)

    def _worker(self) -> subprocess.Popen[bytes]:
        """The calling thread's. One that died while idle is replaced, and no call is blamed."""
        worker: subprocess.Popen[bytes] | None = getattr(self._own, "worker", None)
        if worker and worker.poll() is None:
            return worker
        if worker:
            self._bury(worker)
        with self._lock:
            if self._is_closed:
                raise WorkerLost(_ADVICE)
            self._own.worker = worker = _start_worker()
            self._workers.add(worker)
        return worker

    def _bury(self, worker: subprocess.Popen[bytes]) -> None:
        with suppress(OSError), worker:  # this closes its pipes, and waits for it
            worker.kill()
        self._workers.discard(worker)


def _start_worker() -> subprocess.Popen[bytes]:
    """In a session of its own it sees no Ctrl-C or hang-up, which are its parent's to handle."""
    paths = [path for path in sys.path if path not in ("", os.getcwd())]
    return subprocess.Popen(
        [sys.executable, *_COMMAND],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join([*paths, str(Path(__file__).parents[2])])},
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _send(message: bytes, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def attempt(call: bytes) -> bytes:
    """Run a pickled call in a worker, and pickle its value or its error."""
    try:
        return pickle.dumps(pickle.loads(call)())
    except (TwinarcError, OSError, MemoryError) as error:
        return pickle.dumps(error)
    except Exception:
        return pickle.dumps(RuntimeError(f"a worker failed.\n{traceback.format_exc()}"))


def unwrapped(outcome: bytes) -> Any:
    """The value that ``attempt`` sent. An error is raised."""
    if isinstance(value := pickle.loads(outcome), Exception):
        raise value
    return value


def serve() -> None:
    """A worker's life. It ends at once when its parent closes the pipe, or dies."""
    calls: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            while True:
                calls.put(pickle.load(sys.stdin.buffer))
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    warnings.simplefilter("ignore", Notice)  # they go back with the results
    collect_rarely()
    with suppress(OSError), open(os.dup(1), "wb") as replies:
        os.dup2(2, 1)  # so that nothing that a library prints gets among the replies
        while True:
            _send(attempt(calls.get()), replies)
    os._exit(0)
