"""Counting the usable cores."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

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
