"""Running a job on this machine, with the executor that suits its size."""

from __future__ import annotations

from collections.abc import Generator, Iterable
from concurrent.futures import Future
from functools import partial
from itertools import chain

from twinarc.backends.dense import enlargement
from twinarc.formats.inputs import Streamed
from twinarc.jobs.executors import Inline, Threads, in_order
from twinarc.jobs.shards import Shard, cut_shards, peek
from twinarc.jobs.sinks import Outcome, outcomes
from twinarc.jobs.work import Job, Result

SHARD_CHARACTERS = 60_000  # enough to fill the batches, and few enough that workers end together
_SMALLEST_SHARE = 8  # threads share one shard's worth of memory, among at most so many
_CACHED_SHARE = 3  # a backend that packs rows has no batches to fill, and gains from the cache
_SHORT_SHARDS = 3  # for so few, starting processes would take about as long as it saves


def run(
    job: Job,
    items: Iterable[Streamed],
    *,
    threads: int,
    processes: int = 1,
    batch_size: int | None = None,
) -> Generator[Outcome, None, None]:
    """The items, with each text replaced by its sentences and errors.

    A long input goes to the ``processes``, if there are several. A short one starts no thread.
    """
    items = job.prepare(items)
    whole = SHARD_CHARACTERS * enlargement(batch_size)
    most = whole // _CACHED_SHARE if getattr(job.model.engine.backend, "packs_rows", 0) else whole
    characters = min(most, whole // min(threads, _SMALLEST_SHARE))
    opening, is_all = peek(items, _SHORT_SHARDS * whole if processes > 1 else characters)
    executor: Inline | Threads = Inline()
    if processes > 1 and not is_all:
        from twinarc.jobs.processes import Processes  # slow to import

        executor, characters = Processes(processes), most
    elif threads > 1 and not peek(iter(opening), characters)[1]:
        executor = Threads(threads)

    def submit(shard: Shard) -> Future[Result]:
        return executor.submit(partial(job.work, shard.texts))

    shards = cut_shards(chain(iter(opening), items), characters)
    del opening  # so that finished shards are freed
    with executor:
        yield from outcomes(in_order(shards, submit, executor.capacity, Shard.place))
