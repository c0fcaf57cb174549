"""Joining a graph's parts, on made-up scores, and choosing how far to go."""

from types import SimpleNamespace

import networkx
import numpy as np
import pytest

from twinarc import Edge, Graph
from twinarc.packing import Packing
from twinarc.tasks.graphs.joining import LeastChances, join_parts
from twinarc.tasks.graphs.well_formed import WellFormedArcs
from twinarc.training.export.least_chances import choose_least_chances

from support.graphs import assert_well_formed_dm

LABELS = ("ARG1", "ARG2", "loc")


def joined(given, chances, label_scores, least):
    """One sentence's edges, after a sentence of one word. Arrays are ``[dependent, head]``."""
    lone, graph = WellFormedArcs(LABELS, LABELS[:2]), WellFormedArcs(LABELS, LABELS[:2])
    lone.add_word(1)
    for head, word, label in given:
        graph.add((word, head, label, 1.0))
    scores = SimpleNamespace(
        packing=Packing([1, len(chances) - 1]),
        arcs=np.concatenate([np.zeros(4), np.log(chances / (1 - chances)).ravel()]),
        label_scores=lambda words, heads: label_scores[words, heads],
    )
    join_parts([lone, graph], scores, least)
    return [(head, word, label) for word, head, label, _ in graph.arcs[len(given) :]]


def test_the_likeliest_edge_whose_role_is_free_joins_two_parts():
    given = [(1, 2, "ARG1"), (3, 4, "ARG2")]
    chances, labels = np.full((6, 6), 1e-6), np.log(np.full((6, 6, 3), [0.7, 0.2, 0.1]))
    chances[3, 1], chances[2, 3] = 0.45, 0.3  # word 1 has its ARG1
    chances[5, 1] = chances[2, 1] = 0.49  # a word outside the graph, and an edge within a part
    assert joined(given, chances, labels, 0.1) == [(3, 2, "ARG1")]
    assert joined(given, chances, labels, 0.25) == []
    chances[2, 3] = 0.1
    assert joined(given, chances, labels, 0.01) == [(1, 3, "ARG2")]


@pytest.mark.parametrize("seed", range(10))
def test_any_scores_join_all_parts_by_the_fewest_edges_and_within_the_rules(seed):
    random = np.random.default_rng(seed)
    given = [(word, word + 1, "ARG1") for word in range(1, 20, 2)]
    chances = random.uniform(1e-3, 0.5, (21, 21)) ** 4
    added = joined(given, chances, random.normal(size=(21, 21, 3)), 0)
    assert len(added) == 9
    assert networkx.is_tree(networkx.Graph([edge[:2] for edge in given + added]))
    assert_well_formed_dm(Graph("", "dm", "", [1], edges=[Edge(*e) for e in given + added]))


def test_joining_goes_as_far_as_what_dropping_extra_edges_gains():
    def score(least):
        return 90 + 0.1 * (least.extra == 0.6) - 0.2 * (least.joining < 0.1)

    assert choose_least_chances(score) == LeastChances(0.1, 0.6)
    assert choose_least_chances(lambda least: 90) == LeastChances(0.001, 0)
    assert choose_least_chances(lambda least: least.joining) == LeastChances()
