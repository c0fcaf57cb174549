"""Worker processes for a busy server, since its threads share the interpreter's lock."""

from __future__ import annotations

import pickle
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from copy import copy
from functools import cache, partial
from typing import Self, TypeAlias

from twinarc.errors import ModelError, TwinarcError
from twinarc.runtime.parser import Parser
from twinarc.runtime.pool import ProcessPool
from twinarc.runtime.workers import Outcome
from twinarc.server.batching import Job, answers

Replies: TypeAlias = tuple[list[bytes], TwinarcError | None]


class Workers:
    """Answers one batch in this process, and those that come meanwhile in others.

    A process starts when it is first needed, so a server with one client at a time has none.
    """

    def __init__(self, parsers: Iterable[Parser]) -> None:
        self._parsers = list(parsers)
        self._parsing_here, self._starting = threading.Lock(), threading.Lock()
        self._cleanup = ExitStack()
        self._pool: ProcessPool | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def answers(self, batch: list[Job]) -> Iterator[bytes]:
        """As ``batching.answers``. The jobs' ``write`` functions must pickle."""
        if self._parsing_here.acquire(blocking=False):
            try:
                replies, error = _gathered(batch)
            finally:  # before any reply, after which the client's next request may come
                self._parsing_here.release()
        else:
            replies, error = self._from_worker(batch) or _gathered(batch)
        yield from replies
        if error:
            raise error

    def _from_worker(self, batch: list[Job]) -> Replies | None:
        """``None`` if no worker can start, as when the model's files have since been replaced."""
        requests = [(job.text, job.size, job.write) for job in batch]
        payload = pickle.dumps((self._parsers.index(batch[0].parser), batch[0].arguments, requests))
        try:
            try:
                outcome = self._submit(payload).result()
            except BrokenProcessPool:  # any worker's death loses every batch
                outcome = self._submit(payload).result()
            if isinstance(outcome, Exception):
                raise outcome
        except (ModelError, OSError):
            return None
        replies: Replies = pickle.loads(outcome)
        return replies

    def _submit(self, payload: bytes) -> Future[Outcome]:
        with self._starting:
            if not (self._pool and self._pool.has_its_files()):
                self._cleanup.close()
                processes = max(parser.threads for parser in self._parsers) - 1
                work = partial(_answer, [_pickled(parser) for parser in self._parsers])
                self._pool = self._cleanup.enter_context(ProcessPool(work, processes, advice=""))
            return self._pool.submit(payload)


def _pickled(parser: Parser) -> bytes:
    """Each by itself, so that a worker loads only the models that it is asked for."""
    single = copy(parser)
    single.threads = 1
    return pickle.dumps(single)


_unpickled = cache(pickle.loads)


def _answer(parsers: list[bytes], payload: bytes) -> bytes:
    """This is what a worker does."""
    number, arguments, requests = pickle.loads(payload)
    parser = _unpickled(parsers[number])
    return pickle.dumps(_gathered([Job(parser, arguments, *request) for request in requests]))


def _gathered(batch: list[Job]) -> Replies:
    """A batch's replies, and the error that cut them short, if any."""
    replies: list[bytes] = []
    try:
        replies.extend(answers(batch))
    except TwinarcError as error:
        return replies, error
    return replies, None
