"""Preparing data in other processes, so that a GPU need not wait for Python."""

from __future__ import annotations

import multiprocessing
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from signal import SIG_IGN, SIGINT, signal
from typing import Any, TypeVar

from twinarc.errors import UsageError

Result = TypeVar("Result")
_work: Callable[[int], Any]  # set in each worker


def in_workers(work: Callable[[int], Result], count: int, workers: int) -> Iterator[Result]:
    """``map(work, range(count))``, a little ahead of the reader. With no workers, it runs here.

    Workers are forked, so they see the caller's data without a copy being sent.
    """
    if not workers:
        yield from map(work, range(count))
        return
    if "fork" not in multiprocessing.get_all_start_methods():
        raise UsageError("this system cannot fork processes. Set machine.workers=0.")
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _adopt, (work,))
    pending: deque[Future[Result]] = deque()
    try:
        for index in range(count):
            pending.append(pool.submit(_run, index))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _adopt(work: Callable[[int], Any]) -> None:
    global _work
    _work = work
    signal(SIGINT, SIG_IGN)  # Ctrl-C is the parent's to report


def _run(index: int) -> Any:
    return _work(index)
