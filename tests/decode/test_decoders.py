import itertools

import networkx
import numpy as np
import pytest

from twinarc.decode import best_trees, chu_liu_edmonds, eisner, is_projective, is_tree
from twinarc.packing import Packing

from support.trees import all_trees, crosses, reaches_root, total


def test_the_enumeration_has_the_known_counts():
    assert len(all_trees(5, False, False)) == 6**4  # Cayley
    assert len(all_trees(5, True, False)) == 5**4
    assert len(all_trees(5, False, True)) == 273  # C(3n, n) / (2n + 1)
    assert len(all_trees(5, True, True)) == 143  # C(3n - 2, n - 1) / n


@pytest.mark.parametrize("decoder", [chu_liu_edmonds, eisner])
@pytest.mark.parametrize("single_root", [True, False])
@pytest.mark.parametrize("kind", ["normal", "ties", "eager root", "forbidden arcs"])
def test_decoders_equal_brute_force(decoder, single_root, kind):
    for n, seed in itertools.product(range(1, 7), range(25)):
        random = np.random.default_rng(seed)
        scores = random.normal(size=(n + 1, n + 1))
        if kind == "ties":
            scores = scores.round()
        elif kind == "eager root":
            scores[:, 0] += 3
        elif kind == "forbidden arcs":
            scores[random.random(scores.shape) < 0.4] = -np.inf
        given = scores.copy()
        trees = all_trees(n, single_root, decoder is eisner)

        found = decoder(scores, single_root=single_root)

        assert tuple(found) in trees
        assert total(scores, found) == pytest.approx(total(scores, np.array(trees)).max())
        np.testing.assert_array_equal(scores, given)


def networkx_total(scores, root_children):
    graph = networkx.DiGraph()
    words = range(1, len(scores))
    graph.add_weighted_edges_from((h, d, scores[d, h]) for d in words for h in words if h != d)
    graph.add_weighted_edges_from((0, d, scores[d, 0]) for d in root_children)
    return networkx.maximum_spanning_arborescence(graph).size("weight")


@pytest.mark.parametrize("seed", range(8))
def test_chu_liu_edmonds_equals_networkx(seed):
    random = np.random.default_rng(seed)
    scores = random.uniform(10, 11, size=(41, 41))
    scores += scores.T  # mutual favourites make cycles, and cycles of cycles
    found = chu_liu_edmonds(scores, single_root=False)
    assert total(scores, found) == pytest.approx(networkx_total(scores, range(1, 41)))

    scores = scores[:13, :13]
    scores[:, 0] += 0.5
    best = max(networkx_total(scores, [child]) for child in range(1, 13))
    assert total(scores, chu_liu_edmonds(scores, single_root=True)) == pytest.approx(best)


@pytest.mark.parametrize("seed", range(8))
def test_eisner_equals_networkx_where_the_best_tree_is_projective(seed):
    random = np.random.default_rng(seed)
    planted = eisner(random.normal(size=(31, 31)), single_root=True)
    assert reaches_root(planted.tolist())
    assert not crosses(planted.tolist())
    scores = random.uniform(10, 11, size=(31, 31))
    scores[np.arange(1, 31), planted] += 1
    found = eisner(scores, single_root=True)
    assert total(scores, found) == pytest.approx(networkx_total(scores, range(1, 31)))


def test_the_tree_checks_agree_with_enumeration():
    candidates = list(itertools.product(range(5), repeat=4))
    trees = np.ravel(candidates), Packing([4] * len(candidates))
    assert is_tree(*trees).tolist() == [each in all_trees(4, True, False) for each in candidates]
    both = is_tree(*trees) & is_projective(*trees)
    assert both.tolist() == [each in all_trees(4, True, True) for each in candidates]


@pytest.mark.parametrize(
    ("name", "decoder"), [("chu-liu-edmonds", chu_liu_edmonds), ("eisner", eisner)]
)
def test_the_greedy_shortcut_changes_nothing(name, decoder):
    random = np.random.default_rng(0)
    packing = Packing(random.integers(0, 6, 300))
    scores = random.normal(size=packing.row_offsets[-1])
    matrices = (packing.matrix(scores, index) for index in np.flatnonzero(packing.sizes))
    expected = np.concatenate([decoder(each, single_root=True) for each in matrices])
    np.testing.assert_array_equal(best_trees(scores, packing, name), expected)


@pytest.mark.parametrize("decoder", [chu_liu_edmonds, eisner])
def test_scores_must_be_square(decoder):
    with pytest.raises(ValueError, match="square"):
        decoder(np.zeros((2, 3)), single_root=True)
