"""Parsing files into one output on every core, as ``twinarc parse`` does."""

from __future__ import annotations

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial

from twinarc.errors import OnError
from twinarc.formats.files import TextFile
from twinarc.formats.inputs import Item
from twinarc.formats.sentence_writers import Piece
from twinarc.runtime.outputs import refuse_empty
from twinarc.runtime.parallel import shared_out
from twinarc.runtime.parser import Parser
from twinarc.runtime.parts import Job, OnPart, joined, make_part, write_joined
from twinarc.runtime.shards import Shard
from twinarc.runtime.workers import results

_ADVICE = "If memory ran out, try fewer --threads."


def parse_on_every_core(
    parser: Parser,
    items: Iterable[Item],
    files: Sequence[TextFile],
    job: Job,
    out: str,
    on_error: OnError,
    skipped: Callable[[], int],
    on_part: OnPart,
) -> None:
    """Parse and write the items read from ``files``, with a process for each of the threads.

    ``skipped`` counts the errors so far.
    """
    sizes = [os.path.getsize(file.path) for file in files if os.path.isfile(file.path)]
    total = sum(sizes) if len(sizes) == len(files) else 0

    def measured(shards: Iterable[Shard]) -> Iterator[Shard]:
        share = None
        for number, shard in enumerate(shards):
            if total and number % (1 + len(files) // 1000) == 0:  # a folder may hold millions
                share = sum(file.bytes_read for file in files) / total
            shard.share_read = share
            yield shard

    def on_empty() -> None:
        list(refuse_empty([], files, job.plan.output, skipped))

    def pieces() -> Generator[Piece, None, None]:
        work = partial(make_part, job)
        with shared_out(parser, items, work, parser.threads, _ADVICE) as (shards, workers):
            done = results(measured(shards), workers)
            yield from joined(done, workers, on_error, on_part=on_part, on_empty=on_empty)

    with closing(pieces()) as found:
        write_joined(found, job.plan, out, on_error)
