"""Counting the usable cores, and an ordered ``map`` over threads."""

from __future__ import annotations

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

_CGROUP = Path("/sys/fs/cgroup")
_OWN_GROUPS = Path("/proc/self/cgroup")


def available_cores() -> int:
    """The number of cores that this process may use, within its container's CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    for names in _quota_files():
        with suppress(OSError, ValueError):  # no such file, or the quota is "max"
            quota, period = map(int, " ".join((_CGROUP / n).read_text() for n in names).split())
            if quota > 0:
                cores = min(cores or 1, math.ceil(quota / period))
    return cores or 1


def _quota_files() -> Iterator[list[str]]:
    """Where versions 1 and 2 of Linux's control groups keep a quota and its period."""
    yield ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]
    own = Path()
    with suppress(OSError, ValueError):  # systemd puts a service's quota on a group of its own
        own = Path(_OWN_GROUPS.read_text().partition("0::/")[2].strip())
    yield from ([f"{group}/cpu.max"] for group in (own, *own.parents))


def ordered_map(
    work: Callable[[Job], Result], jobs: Iterable[Job], threads: int
) -> Iterator[Result]:
    """Like ``map``, with at most one job waiting beyond those that are running."""
    jobs = iter(jobs)
    opening = list(islice(jobs, 2 if threads > 1 else 0))
    if len(opening) < 2:  # for a single short job, a thread would take as long as the work
        yield from map(work, chain(opening, jobs))
        return
    jobs = chain(iter(opening), jobs)
    del opening  # so that finished jobs are freed
    pool = ThreadPoolExecutor(threads, "twinarc")
    pending: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            pending.append(pool.submit(work, job))
            while pending and (len(pending) > threads or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
