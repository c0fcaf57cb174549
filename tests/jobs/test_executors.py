"""The order of results, and tries after a death, with stand-ins for the workers."""

import itertools
from concurrent.futures import Future

import pytest

from twinarc.jobs.executors import TRIES, WorkerLost, finished, in_order


def dying(deaths):
    """A ``submit`` that loses each item so many times."""

    def submit(item):
        if deaths.get(item, 0) == 0:
            return finished(-item)
        deaths[item] -= 1
        (future := Future()).set_exception(WorkerLost("Try less."))
        return future

    return submit


def test_lost_items_are_sent_again():
    done = in_order(range(6), dying({1: TRIES - 1, 2: 1, 5: 2}), lambda: 3)
    assert list(done) == [(n, -n) for n in range(6)]


def test_the_item_that_always_kills_is_named_after_those_before_it():
    done = in_order(range(6), dying({0: 1, 2: TRIES}), lambda: 3, "line {}".format)
    assert [item for item, _ in itertools.islice(done, 2)] == [0, 1]
    with pytest.raises(WorkerLost, match=rf"^line 2: .* {TRIES} times.* Try less"):
        next(done)


def test_a_slow_item_stops_the_reading():
    class Slow(Future):
        def exception(self, timeout=None):
            self.set_result(0)

    items = itertools.count()
    next(in_order(items, lambda item: finished(item) if item else Slow(), lambda: 100))
    assert next(items) == 200
