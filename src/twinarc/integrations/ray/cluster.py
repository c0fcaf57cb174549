"""Ray's worker processes as an executor: each shard is one task."""

from __future__ import annotations

import logging
import os
import pickle
import re
import socket
import sys
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, redirect_stdout
from functools import cache, cached_property, partial
from typing import Any, Self, TypeVar

from twinarc.errors import TwinarcError
from twinarc.integrations.ray.addresses import cluster_address
from twinarc.integrations.ray.local import start_local
from twinarc.jobs.collector import collect_rarely
from twinarc.jobs.cores import available_cores
from twinarc.jobs.executors import WorkerLost
from twinarc.jobs.processes import attempt, unwrapped

Value = TypeVar("Value")

_ADVICE = (
    "If memory ran out, give the nodes more, or try fewer --threads. "
    "Finished work is kept, so run the command again to do the rest."
)
_ADDRESS = re.compile(r"auto|ray://.*|(?P<host>[\w.-]+|\[[\da-fA-F:]+\]):(?P<port>[0-9]{1,5})")


def split_address(arguments: list[str]) -> tuple[str | None, list[str]]:
    """Take the cluster's address out of the files. Typer has no option with an optional value."""
    for place, argument in enumerate(arguments):
        if not os.path.exists(argument) and (address := cluster_address(argument)):
            return address, arguments[:place] + arguments[place + 1 :]
    return None, arguments


class RayWorkers:
    """Joins the Ray at ``address``, or starts one, when the first shard is submitted.

    Shards and results travel through Ray, so workers need not see the input or the output.
    """

    def __init__(self, address: str | None, most: int | None) -> None:
        self._address, self._most = address, most
        self._connection = ExitStack()
        self._connected = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._connection.close()
        if self._connected:
            import ray

            if isinstance(error, ray.exceptions.RayError):
                reason = str(error).strip().rpartition("\n")[2]
                message = f"Ray failed. Run this again to do the rest.\n{reason}"
                raise TwinarcError(message) from None

    def capacity(self) -> int:
        if not self._connected:
            return 1
        if not self._address:
            return (self._most or available_cores()) + 1
        import ray

        # Tasks that wait keep every core busy, and tell an autoscaler to add nodes.
        return self._most or int(ray.cluster_resources().get("CPU", 0) * 1.25) + 1

    def submit(self, call: Callable[[], Value]) -> Future[Value]:
        future: Future[Value] = Future()
        self._task.remote(pickle.dumps(call)).future().add_done_callback(partial(_settle, future))
        return future

    @cached_property
    def _task(self) -> Any:
        # Ray tells of a lost worker on standard output.
        self._connection.enter_context(redirect_stdout(sys.stderr))
        with _hushed():
            _connect(self._address, self._most or available_cores())
        import ray

        self._connection.callback(ray.shutdown)
        self._connected = True
        # We count the tries ourselves: Ray repeats for ever a task that runs out of memory.
        return ray.remote(num_cpus=1, max_retries=0)(_serve)


_set_up = cache(collect_rarely)  # Ray reuses a worker process for many tasks


def _serve(call: bytes) -> bytes:
    _set_up()
    return attempt(call)


def _settle(future: Future[Any], served: Future[bytes]) -> None:
    from ray import exceptions as ray

    try:
        future.set_result(unwrapped(served.result()))
    except (ray.WorkerCrashedError, ray.NodeDiedError, ray.OutOfMemoryError, ray.ObjectLostError):
        future.set_exception(WorkerLost(_ADVICE))
    except Exception as error:
        future.set_exception(error)


@contextmanager
def _hushed() -> Iterator[None]:
    """Hide what Ray's core prints as it starts. Our own warnings are shown afterwards."""
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")
    with (
        open(os.dup(2), "wb") as original,
        open(os.devnull, "wb") as nowhere,
        warnings.catch_warnings(record=True) as caught,
    ):
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(original.fileno(), 2)
            for warning in caught:
                if "twinarc" in str(warning.message):
                    print(f"Warning: {warning.message}", file=sys.stderr)


def _connect(address: str | None, cores: int) -> None:
    options: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
    try:
        if address is None:
            # The object store holds only the shards that are under way.
            start_local(num_cpus=cores, object_store_memory=2**27 + cores * 2**24, **options)
            return
        if (match := _ADDRESS.fullmatch(address)) and match["host"]:
            # Ray itself would go on trying for many minutes.
            socket.create_connection((match["host"].strip("[]"), int(match["port"])), 20).close()
        import ray

        ray.init(address, **options)
    except Exception as error:  # Ray raises nothing more specific
        advice = "Check the address, or leave it out to start Ray here."
        problem = f"{address}: cannot join Ray. {advice}" if address else "Ray did not start."
        raise TwinarcError(f"{problem}\n{error}") from None
