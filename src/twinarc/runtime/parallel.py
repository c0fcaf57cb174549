"""Sharing a long input among worker processes on this machine."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from twinarc.errors import InputError, skip_or_raise
from twinarc.runtime.request import ParseOptions
from twinarc.runtime.shards import Shard, cut_shards, peek
from twinarc.runtime.streams import End, Failure, Parsed, Unparsed
from twinarc.runtime.workers import InProcess, Workers, results

if TYPE_CHECKING:
    from twinarc.runtime.parser import Parser, Tasks

SHARD_CHARACTERS = 60_000  # enough to fill the batches, and few enough that workers end together
_SHORT_SHARDS = 3  # for so few, starting processes would take about as long as it saves


@contextmanager
def shared_out(
    parser: Parser,
    items: Iterable[Unparsed],
    work: Callable[[Parser, bytes], bytes],
    processes: int,
    advice: str,
) -> Iterator[tuple[Iterator[Shard], Workers]]:
    """Yield the items' shards and workers for them. A short input starts no process."""
    rest, size = iter(parser._with_languages(items)), SHARD_CHARACTERS
    opening, is_short = peek(rest, _SHORT_SHARDS * size)
    segment = parser._segmented
    shards = cut_shards(chain(opening, rest), segment, characters=size, longest_paragraph=2 * size)
    if is_short:
        yield shards, InProcess(partial(work, parser))
        return
    from twinarc.runtime.pool import ProcessPool  # slow to import

    single = copy(parser)
    single.threads = 1
    with ProcessPool(partial(work, single), processes, advice) as pool:
        yield shards, pool


def parse_in_processes(
    parser: Parser, items: Iterable[Unparsed], tasks: Tasks, options: ParseOptions, processes: int
) -> Iterator[Parsed]:
    """Parse the items of ``Parser.pipe``. Errors get their index among all the inputs."""
    on_error = options.get("on_error")
    sent: ParseOptions = {**options, "on_error": None}
    work = partial(_parse_shard, tasks, sent, on_error is not None)
    advice = (
        "If memory ran out, try fewer processes. A script that uses processes must keep its work "
        'under `if __name__ == "__main__":`.'
    )
    inputs_before = 0
    with shared_out(parser, items, work, processes, advice) as (shards, workers):
        for shard, data in results(shards, workers):
            parsed, skipped = pickle.loads(data)
            for error in skipped:
                error.index += inputs_before
                skip_or_raise(error, on_error)
            if parsed and isinstance(parsed[-1], Failure):
                *parsed, failure = parsed
                failure.error.index += inputs_before
                shard.failure = failure.error
            yield from parsed
            if shard.failure:
                raise shard.failure
            inputs_before += sum(isinstance(item, End) for item in shard.items)


def _parse_shard(
    tasks: Tasks, options: ParseOptions, skips: bool, parser: Parser, payload: bytes
) -> bytes:
    skipped: list[InputError] = []
    request = parser._request(tasks, {**options, "on_error": skipped.append if skips else None})
    parsed = list(parser._parsed(pickle.loads(payload)[0], request, indexed=True))
    return pickle.dumps((parsed, skipped))
