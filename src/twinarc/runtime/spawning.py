"""Starting worker processes that neither the terminal nor the working directory can disturb."""

from __future__ import annotations

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.context import SpawnContext, SpawnProcess

_SAFE_PATH = "PYTHONSAFEPATH"
_changing_environment = threading.Lock()


@contextmanager
def shielded() -> Iterator[None]:
    """Set up what a new process inherits. The calling thread's signals stay blocked.

    The process then sees no Ctrl-C or hang-up, which are its parent's to handle. Nor does it take
    a user's ``select.py`` in the working directory for Python's own, as ``python -c`` would.
    """
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGHUP])
    with _changing_environment:
        before = os.environ.get(_SAFE_PATH)
        os.environ[_SAFE_PATH] = "1"
        try:
            yield
        finally:
            if before is None:
                del os.environ[_SAFE_PATH]
            else:
                os.environ[_SAFE_PATH] = before


class _ShieldedProcess(SpawnProcess):
    def start(self) -> None:
        with shielded():
            super().start()


class ShieldedContext(SpawnContext):
    """Spawns, since the caller may have threads, and a forked copy of a held lock stays held."""

    Process = _ShieldedProcess
