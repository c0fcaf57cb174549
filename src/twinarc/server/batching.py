"""Requests wait in bounded queues, and those that ask for the same thing are parsed together."""

from __future__ import annotations

import asyncio
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from typing import TypeAlias

from twinarc.document import Document
from twinarc.formats.inputs import InputKind
from twinarc.runtime.parser import Parser
from twinarc.runtime.streams import Parseable

BATCH_CHARACTERS = 50_000
MAX_WAITING, MAX_LONG_WAITING = 256, 8


class Busy(Exception):
    """The queue is full."""


@dataclass(frozen=True)
class PipeArguments:
    """Only jobs that agree on these can share a batch."""

    input: InputKind = "text"
    tasks: tuple[str, ...] | None = None
    confidence: bool = False
    k_best: int | None = None
    keep: bool = False
    language: str | None = None


@dataclass(eq=False)
class Job:
    """``size`` is the work, in characters. ``write`` runs wherever the text is parsed."""

    parser: Parser
    arguments: PipeArguments
    text: Parseable
    size: int
    write: Callable[[Document], bytes]
    result: Future[bytes] = field(default_factory=Future)

    def is_like(self, other: Job) -> bool:
        return self.parser is other.parser and self.arguments == other.arguments


@dataclass(eq=False)
class Call:
    """Work that shares no batch, but waits its turn like a job."""

    work: Callable[[], bytes]
    size: int
    result: Future[bytes] = field(default_factory=Future)


Answers: TypeAlias = Callable[[list[Job]], Iterator[bytes]]


def answers(batch: list[Job]) -> Iterator[bytes]:
    """The replies to jobs of one kind, in order."""
    documents = batch[0].parser.pipe([job.text for job in batch], **asdict(batch[0].arguments))
    return (job.write(document) for job, document in zip(batch, documents, strict=True))


class Batcher:
    """Long requests take turns in a queue of their own, so that short ones never wait for them.

    ``short_answers`` answers the batches of short ones.
    """

    def __init__(self, threads: int, short_answers: Answers) -> None:
        self._short = _Queue(threads, MAX_WAITING, short_answers)
        self._long = _Queue(1, MAX_LONG_WAITING, answers)

    async def run(self, job: Job | Call) -> bytes:
        queue = self._long if job.size > BATCH_CHARACTERS else self._short
        queue.add(job)
        try:
            return await asyncio.wrap_future(job.result)
        except asyncio.CancelledError:
            queue.withdraw(job)
            raise


class _Queue:
    """No job waits for company: a batch is whatever arrived while the workers were busy."""

    def __init__(self, workers: int, capacity: int, answer: Answers) -> None:
        self._answer = answer
        self._pool = ThreadPoolExecutor(workers, "twinarc-batch")
        self._idle = workers
        self._capacity = capacity
        self._waiting: list[Job | Call] = []
        self._lock = threading.Lock()

    def add(self, job: Job | Call) -> None:
        with self._lock:
            if len(self._waiting) >= self._capacity:
                raise Busy
            self._waiting.append(job)
            if self._idle:
                self._idle -= 1
                self._pool.submit(self._work)

    def withdraw(self, job: Job | Call) -> None:
        with self._lock:
            self._waiting = [other for other in self._waiting if other is not job]

    def _work(self) -> None:
        while (batch := self._next_batch()) is not None:
            if isinstance(batch, Call):
                _call(batch)
            else:
                wanted = [job for job in batch if job.result.set_running_or_notify_cancel()]
                _parse(wanted, self._answer)

    def _next_batch(self) -> list[Job] | Call | None:
        """The oldest job, with as many of its kind as fit."""
        with self._lock:
            if not self._waiting:
                self._idle += 1
                return None
            first, *later = self._waiting
            if isinstance(first, Call):
                self._waiting = later
                return first
            batch, size, self._waiting = [first], first.size, []
            for job in later:
                fits = size + job.size <= BATCH_CHARACTERS
                if isinstance(job, Job) and job.is_like(first) and fits:
                    batch.append(job)
                    size += job.size
                else:
                    self._waiting.append(job)
            return batch


def _call(call: Call) -> None:
    if call.result.set_running_or_notify_cancel():
        try:
            call.result.set_result(call.work())
        except Exception as error:
            call.result.set_exception(error)


def _parse(batch: list[Job], answer: Answers) -> None:
    """Halve a batch that fails, until the fault is one job's alone."""
    if not batch:
        return
    first, unanswered = batch[0], deque(batch)
    try:
        for reply in answer(batch):
            unanswered.popleft().result.set_result(reply)
    except Exception as error:
        if len(batch) == 1:
            first.result.set_exception(error)
            return
    rest = list(unanswered)
    _parse(rest[: len(rest) // 2], answer)
    _parse(rest[len(rest) // 2 :], answer)
