"""Requests wait in bounded queues, and those that ask for the same thing are parsed together."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from functools import partial
from itertools import islice
from typing import Self, TypeAlias

from twinarc.document import Document
from twinarc.errors import InputError, ModelError, TwinarcError
from twinarc.formats.inputs import InputKind
from twinarc.jobs.executors import in_order
from twinarc.jobs.items import Parseable
from twinarc.jobs.processes import Processes
from twinarc.model.languages import AUTO
from twinarc.parser import Parser

BATCH_CHARACTERS = 50_000
MAX_WAITING, MAX_LONG_WAITING = 256, 8


Write: TypeAlias = Callable[[Sequence[Document]], bytes]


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
    """``size`` is the work, in characters. ``write`` runs wherever the texts are parsed.

    ``notices`` is filled before the result is.
    """

    parser: Parser
    arguments: PipeArguments
    texts: Sequence[Parseable]
    size: int
    write: Write
    result: Future[bytes] = field(default_factory=Future)
    notices: list[str] = field(default_factory=list)

    def is_like(self, other: Job) -> bool:
        """A short text leans to the language of those beside it, so such jobs share no batch."""
        if len(self.parser.languages) > 1 and self.arguments.language in (None, AUTO):
            return False
        return self.parser is other.parser and self.arguments == other.arguments


@dataclass(eq=False)
class Call:
    """Work that shares no batch, but waits its turn like a job."""

    work: Callable[[], bytes]
    size: int
    result: Future[bytes] = field(default_factory=Future)


Reply: TypeAlias = tuple[bytes, list[str]] | TwinarcError  # a body and its notices, or a refusal
Request: TypeAlias = tuple[Sequence[Parseable], Write]
Answers: TypeAlias = Callable[[list[Job]], list[Reply]]


def answers(batch: list[Job]) -> list[Reply]:
    """The replies to jobs of one kind, in order."""
    return _answering(batch)()


def _answering(batch: list[Job]) -> Callable[[], list[Reply]]:
    """A call that pickles, if the jobs' ``write`` functions do."""
    requests = [(job.texts, job.write) for job in batch]
    return partial(_replies, batch[0].parser, batch[0].arguments, requests)


def _replies(parser: Parser, arguments: PipeArguments, requests: Sequence[Request]) -> list[Reply]:
    errors: dict[int | None, InputError] = {}

    def refuse(error: InputError) -> None:
        errors.setdefault(error.index, error)
        error.index = None

    replies: list[Reply] = []
    texts = [text for own, _ in requests for text in own]
    parsed = enumerate(parser.pipe(texts, on_error=refuse, **asdict(arguments)))
    for own, write in requests:
        documents = dict(islice(parsed, len(own)))
        failed = [(n, errors[index]) for n, index in enumerate(documents, 1) if index in errors]
        if failed:
            replies.append(failed[0][1] if len(own) == 1 else _in_text(*failed[0]))
        else:
            found = list(documents.values())
            replies.append((write(found), request_notices(found)))
    return replies


def _in_text(number: int, error: InputError) -> InputError:
    line = f", line {error.line}" if error.line else ""
    return InputError(f"text {number}{line}: {error.message}")


def request_notices(documents: Sequence[Document]) -> list[str]:
    """The notices of a request's texts. Of several, each says which it is about."""
    if len(documents) == 1:
        return all_notices(documents[0])
    numbered = enumerate(documents, 1)
    return [f"text {n}: {notice}" for n, document in numbered for notice in all_notices(document)]


def all_notices(document: Document) -> list[str]:
    """The document's own, and those of its sentences, each after its line."""
    placed = (str(InputError(text, None, s.line)) for s in document.sentences for text in s.notices)
    return [*document.notices, *placed]


class Workers:
    """Answers one batch in this process, and those that come meanwhile in so many others.

    A process starts when it is first needed, so a server with one client at a time has none.
    """

    def __init__(self, processes: int) -> None:
        self._processes, self._parsing_here = Processes(max(1, processes)), threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._processes.__exit__()

    def answers(self, batch: list[Job]) -> list[Reply]:
        if self._parsing_here.acquire(blocking=False):
            try:
                return answers(batch)
            finally:  # before any reply, after which the client's next request may come
                self._parsing_here.release()
        try:
            calls, pool = [_answering(batch)], self._processes
            ((_, replies),) = in_order(calls, pool.submit, pool.capacity)
        except (ModelError, OSError):  # no worker can start, as when the model has been replaced
            return answers(batch)
        return replies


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
    """Halve a batch that fails as a whole, until the fault is one job's alone."""
    try:
        replies = answer(batch) if batch else []
    except Exception as error:
        if len(batch) == 1:
            batch[0].result.set_exception(error)
        else:
            _parse(batch[: len(batch) // 2], answer)
            _parse(batch[len(batch) // 2 :], answer)
        return
    for job, reply in zip(batch, replies, strict=True):
        if isinstance(reply, Exception):
            job.result.set_exception(reply)
        else:
            body, job.notices = reply
            job.result.set_result(body)
