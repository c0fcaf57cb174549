from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from twinarc.decode import best_trees, ranked_trees, tree_marginals
from twinarc.decode.constraints import constrained, first_cycle
from twinarc.packing import Packing

from support.trees import all_trees, reaches_root, total


@st.composite
def score_matrices(draw):
    """Flat to very peaked, sometimes with ties, and with some of a tree's heads given."""
    words = draw(st.integers(1, 5))
    random = np.random.default_rng(draw(st.integers(0, 10_000)))
    scores = random.normal(size=(words + 1, words + 1)) * draw(st.sampled_from([0.1, 1, 20]))
    tree = draw(st.sampled_from(all_trees(words, True, False)))
    heads = [head if draw(st.integers(0, 3)) == 3 else None for head in tree]
    return (scores.round() if draw(st.booleans()) else scores), heads


def agreeing_trees(heads, projective=False):
    return [
        tree
        for tree in all_trees(len(heads), True, projective)
        if all(head in (None, own) for head, own in zip(heads, tree, strict=True))
    ]


def brute_marginals(scores, trees):
    totals = total(scores, trees)
    log_total = np.logaddexp.reduce(totals)
    marginals = np.zeros_like(scores)
    for tree, own in zip(trees, totals, strict=True):
        marginals[np.arange(1, len(scores)), tree] += np.exp(own - log_total)
    return marginals, log_total


@given(score_matrices())
def test_marginals_equal_brute_force(case):
    scores, heads = case
    marginals, log_totals = tree_marginals(np.stack([constrained(scores, heads), scores]))
    for row, given_heads in enumerate([heads, [None] * len(heads)]):
        expected, log_total = brute_marginals(scores, agreeing_trees(given_heads))
        np.testing.assert_allclose(marginals[row], expected, atol=1e-9)
        assert log_totals[row] == pytest.approx(log_total, abs=1e-9)


def test_marginals_hold_where_the_best_heads_are_cycles():
    scores = np.random.default_rng(0).normal(-80, 1, size=(6, 6))
    scores[1, 2] = scores[2, 1] = scores[3, 4] = scores[4, 3] = scores[5, 0] = 0
    expected, _ = brute_marginals(scores, all_trees(5, True, False))
    np.testing.assert_allclose(tree_marginals(scores[None])[0][0], expected, atol=1e-9)


def test_a_long_sentence_s_marginals_are_distributions():
    marginals, _ = tree_marginals(np.random.default_rng(0).normal(0, 15, size=(1, 201, 201)))
    np.testing.assert_allclose(marginals[0, 1:].sum(axis=1), 1, atol=1e-9)
    assert marginals[0, :, 0].sum() == pytest.approx(1)


@given(score_matrices(), st.sampled_from(["chu-liu-edmonds", "eisner"]), st.integers(1, 40))
def test_k_best_equals_brute_force(case, decoder, k):
    scores, heads = case
    narrowed, trees = constrained(scores, heads), agreeing_trees(heads, decoder == "eisner")
    found = [tuple(tree) for tree in islice(ranked_trees(narrowed, decoder), k)]
    assert len(set(found)) == len(found) == min(k, len(trees))
    assert set(found) <= set(trees)
    if trees:
        expected = np.sort(total(scores, trees))[::-1][:k]
        np.testing.assert_allclose(total(scores, found), expected, atol=1e-9)
        assert found[0] == tuple(
            best_trees(narrowed.ravel(), Packing([len(narrowed) - 1]), decoder)
        )


@given(score_matrices())
def test_constrained_decoding_equals_brute_force(case):
    scores, heads = case
    found = tuple(
        best_trees(constrained(scores, heads).ravel(), Packing([len(heads)]), "chu-liu-edmonds")
    )
    trees = agreeing_trees(heads)
    assert found in trees
    assert total(scores, found) == pytest.approx(total(scores, trees).max())


@given(st.lists(st.none() | st.integers(0, 5), min_size=5, max_size=5))
def test_a_cycle_is_found_just_where_there_is_one(heads):
    cycle = first_cycle(heads)
    assert bool(cycle) != reaches_root([head or 0 for head in heads])
    assert [heads[word - 1] for word in cycle] == cycle[1:] + cycle[:1]
