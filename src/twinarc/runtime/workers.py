"""Giving shards to workers, and getting their results in order even if a worker dies."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Protocol, TypeAlias

from twinarc.errors import TwinarcError
from twinarc.runtime.shards import Shard

TRIES = 4

Work: TypeAlias = Callable[[bytes], bytes]
Outcome: TypeAlias = bytes | Exception


class Workers(Protocol):
    """Processes that all do the same ``Work``, on this machine or in a cluster."""

    advice: str  # for the user, when a shard keeps killing its worker

    def capacity(self) -> int:
        """How many shards should be under way at once."""

    def submit(self, payload: bytes) -> Future[Outcome]: ...

    def is_loss(self, error: BaseException) -> bool:
        """Whether a future's error means that its worker died."""


class InProcess:
    """``Workers`` for a short input: the caller itself does the work."""

    advice = ""

    def __init__(self, work: Work) -> None:
        self._work = work

    def capacity(self) -> int:
        return 1

    def submit(self, payload: bytes) -> Future[Outcome]:
        return _finished(self._work(payload))

    def is_loss(self, error: BaseException) -> bool:
        return False


def attempt(work: Callable[[], bytes]) -> Outcome:
    """Run in a worker. Errors that users can mend go back as data, and so without a traceback."""
    try:
        return work()
    except (TwinarcError, OSError, MemoryError) as error:
        return error


def results(shards: Iterable[Shard], workers: Workers) -> Iterator[tuple[Shard, bytes]]:
    """Each shard with its result, in order. At most twice the workers' capacity is held."""
    pending: deque[tuple[Shard, Future[Outcome]]] = deque()
    for shard in shards:
        pending.append((shard, _submit(shard, workers)))
        while pending:
            running = [future for _, future in pending if not future.done()]
            capacity = workers.capacity()
            if pending[0][1].done() or len(pending) >= 2 * capacity:
                yield _first_result(pending, workers)
            elif len(running) >= capacity:
                wait(running, return_when=FIRST_COMPLETED)
            else:
                break
    while pending:
        yield _first_result(pending, workers)


def _submit(shard: Shard, workers: Workers) -> Future[Outcome]:
    return workers.submit(shard.payload) if shard.saved is None else _finished(shard.saved)


def _finished(result: bytes) -> Future[Outcome]:
    future: Future[Outcome] = Future()
    future.set_result(result)
    return future


def _first_result(
    pending: deque[tuple[Shard, Future[Outcome]]], workers: Workers
) -> tuple[Shard, bytes]:
    def is_lost(future: Future[Outcome]) -> bool:
        error = future.exception()
        return error is not None and workers.is_loss(error)

    shard, future = pending.popleft()
    tries = 1
    while is_lost(future):
        if tries == TRIES:
            message = f"{shard.place()}: a worker died each of the {TRIES} times it was given this."
            raise TwinarcError(f"{message} {workers.advice}")
        future = _submit(shard, workers)
        # One death may lose many shards, so all are sent again at first. After that this one
        # runs alone, so that it is not blamed for another.
        if tries == 1:
            for place, (other, theirs) in enumerate(list(pending)):
                if theirs.done() and is_lost(theirs):
                    pending[place] = other, _submit(other, workers)
        tries += 1
    if isinstance(outcome := future.result(), Exception):
        raise outcome
    return shard, outcome
