"""Executors, and the one place that keeps their results in order and tries a lost call again.

An executor has ``submit``, and a ``capacity``: how many calls should be under way at once.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from twinarc.errors import TwinarcError

TRIES = 4

Item = TypeVar("Item")
Value = TypeVar("Value")


class WorkerLost(TwinarcError):
    """A worker died during a call. An executor's message is its advice to the user."""


class Inline:
    """The caller itself does the work."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def capacity(self) -> int:
        return 1

    def submit(self, call: Callable[[], Value]) -> Future[Value]:
        return finished(call())


class Threads:
    def __init__(self, count: int) -> None:
        self._count, self._pool = count, ThreadPoolExecutor(count, "twinarc")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)

    def capacity(self) -> int:
        return self._count + 1  # one waits, for whichever worker is free first

    def submit(self, call: Callable[[], Value]) -> Future[Value]:
        return self._pool.submit(call)


def finished(value: Value) -> Future[Value]:
    future: Future[Value] = Future()
    future.set_result(value)
    return future


@dataclass
class _Attempt:
    item: Any
    future: Future[Any]
    tries: int = 1

    def is_lost(self) -> bool:
        return self.future.done() and isinstance(self.future.exception(), WorkerLost)


def in_order(
    items: Iterable[Item],
    submit: Callable[[Item], Future[Value]],
    capacity: Callable[[], int],
    place: Callable[[Item], str] = lambda _: "a part of the input",
) -> Iterator[tuple[Item, Value]]:
    """Each item with its result. At most twice the capacity is held.

    ``place`` names an item that has lost its worker too often.
    """
    pending: deque[_Attempt] = deque()

    def first_result() -> tuple[Item, Value]:
        first = pending[0]
        while isinstance(loss := first.future.exception(), WorkerLost):
            if first.tries == TRIES:
                problem = f"a worker died each of the {TRIES} times it was given this."
                raise WorkerLost(f"{place(first.item)}: {problem} {loss}")
            for attempt in pending:  # a node's death loses many
                if attempt.is_lost() and attempt.tries < TRIES:
                    attempt.future, attempt.tries = submit(attempt.item), attempt.tries + 1
        return pending.popleft().item, first.future.result()

    for item in items:
        pending.append(_Attempt(item, submit(item)))
        while pending:
            running, most = [own.future for own in pending if not own.future.done()], capacity()
            if pending[0].future.done() or len(pending) >= 2 * most:
                yield first_result()
            elif len(running) >= most:
                wait(running, return_when=FIRST_COMPLETED)
            else:
                break
    while pending:
        yield first_result()
