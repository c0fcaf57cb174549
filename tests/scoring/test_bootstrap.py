from itertools import product

import pytest

from twinarc.scoring import Score
from twinarc.scoring.bootstrap import paired_bootstrap


def counts(correct):
    return {index: Score(each, 10, 10) for index, each in enumerate(correct)}


def test_a_system_does_not_differ_from_itself():
    result = paired_bootstrap(counts([3, 9, 5]), counts([3, 9, 5]), samples=200)
    assert (result.difference, result.interval, result.p_value) == (0, (0, 0), 1)


def test_pairing_finds_a_small_steady_gain_among_large_variation():
    result = paired_bootstrap(counts([0, 9] * 10), counts([1, 10] * 10), samples=999)
    assert (result.a, result.b, *result.interval) == pytest.approx((45, 55, 10, 10))
    assert result.p_value == 2 / 1000


def test_p_is_near_that_of_every_possible_sample():
    a, b = [5, 6, 7, 8, 4], [8, 5, 9, 8, 5]
    gains = [sum(b[i] - a[i] for i in sample) for sample in product(range(5), repeat=5)]
    exact = 2 * sum(gain <= 0 for gain in gains) / len(gains)
    assert paired_bootstrap(counts(a), counts(b)).p_value == pytest.approx(exact, abs=0.02)


def test_the_seed_decides_and_swapping_mirrors():
    a, b = counts([5, 6, 7, 8, 4, 2]), counts([8, 5, 9, 8, 5, 1])
    result, swapped = paired_bootstrap(a, b, samples=500), paired_bootstrap(b, a, samples=500)
    assert (
        result == paired_bootstrap(a, b, samples=500) != paired_bootstrap(a, b, samples=500, seed=1)
    )
    assert swapped.p_value == result.p_value
    assert swapped.interval == pytest.approx((-result.interval[1], -result.interval[0]))


def test_a_sentence_that_only_one_system_has_costs_it_precision():
    a = counts([10, 10])
    assert paired_bootstrap(a, {**a, "extra": Score(0, 0, 10)}, samples=100).b == 80
