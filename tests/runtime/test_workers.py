"""The order of results, and tries after a death, with stand-ins for the workers."""

import itertools
from concurrent.futures import Future

import pytest

import twinarc
from twinarc.formats.text import Passage
from twinarc.runtime.shards import Shard
from twinarc.runtime.workers import TRIES, results


class Died(Exception):
    pass


class Lazy(Future):
    """Finishes when somebody waits for it, so that others are under way until then."""

    def __init__(self, pool):
        super().__init__()
        self.pool = pool

    def exception(self, timeout=None):
        if not self.done():
            self.pool.run()
        return super().exception()


class FragilePool:
    """As in a process pool, one death loses all that is under way."""

    advice = "Try less."

    def __init__(self, poison, deaths):
        self.poison, self.deaths, self.running = poison, deaths, []

    def capacity(self):
        return 100

    def is_loss(self, error):
        return isinstance(error, Died)

    def submit(self, payload):
        self.running.append((payload, Lazy(self)))
        return self.running[-1][1]

    def run(self):
        dies = self.deaths > 0 and any(self.poison in payload for payload, _ in self.running)
        self.deaths -= dies
        for payload, future in self.running:
            future.set_exception(Died()) if dies else future.set_result(payload)
        self.running = []


def shards(lines):
    return (Shard([Passage(f"line {n}.", 0, n, "a.txt", True)]) for n in lines)


def test_lost_shards_are_sent_again():
    pool = FragilePool(b"line 3.", deaths=3)
    done = list(results(shards(range(1, 7)), pool))
    assert [data for _, data in done] == [shard.payload for shard in shards(range(1, 7))]
    assert pool.deaths == 0


def test_the_shard_that_always_kills_is_named_and_no_other():
    found = results(shards(range(1, 7)), FragilePool(b"line 3.", deaths=1000))
    assert [shard.items[0].line for shard, _ in itertools.islice(found, 2)] == [1, 2]
    with pytest.raises(twinarc.TwinarcError, match=rf"^a\.txt:3-3: .* {TRIES} times.* Try less"):
        next(found)


def test_a_slow_shard_stops_the_reading():
    class SlowFirst(FragilePool):
        def submit(self, payload):
            future = Future() if self.running else super().submit(payload)
            if not isinstance(future, Lazy):
                future.set_result(payload)
            return future

    lines = itertools.count(1)
    next(results(shards(lines), SlowFirst(b"", deaths=0)))
    assert next(lines) == 201
