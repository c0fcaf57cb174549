import copy
import itertools
import json
import random

import pytest

import twinarc
from twinarc import Edge, Graph, Node
from twinarc.scoring import Score, evaluate_graphs
from twinarc.scoring.graphs import right_edges

from support import SEMANTIC, needs_shared
from support.graphs import toy_dm, toy_ucca

PAIRS = ["dm-edges", "dm-nodes", "psd-edges", "psd-missing"]
PAIRS += ["ucca-ewt", "ucca-remote", "ucca-renumbered", "ucca-wiki"]


def official(figures):
    """The fixture's counts, under our metric names."""
    named = {f"MRP-{part}": c for part, c in figures["mrp"].items() if isinstance(c, dict)}
    for labelled, suffix in (("labeled", ""), ("unlabeled", "-unlabelled")):
        if "sdp" in figures:
            named["UF" if suffix else "LF"] = figures["sdp"][labelled]
        else:
            for key, ours in (("semeval", "UCCA"), ("ucca", "mtool")):
                named |= {f"{ours}{suffix}-{part}": c for part, c in figures[key][labelled].items()}
    return {name.removesuffix("-all"): Score(c["c"], c["g"], c["s"]) for name, c in named.items()}


@needs_shared
@pytest.mark.parametrize(
    ("pair", "extension"),
    [*((pair, "mrp") for pair in PAIRS), ("dm-edges", "sdp"), ("psd-edges", "sdp")],
)
def test_counts_equal_the_official_scorers(pair, extension):
    folder = SEMANTIC / "scoring"
    expected = official(json.loads((folder / "expected.json").read_text())[pair])
    gold, system = (
        twinarc.read(folder / f"{pair}.{side}.{extension}").graphs() for side in ("gold", "system")
    )
    scores = evaluate_graphs(gold, system)
    assert {name: scores[name] for name in expected} == expected


def test_a_worked_example_with_a_missing_graph():
    gold = toy_dm(2, seed=1)
    system = copy.deepcopy(gold[:1])
    system[0].edges[0].label = "wrong"
    found, total = len(gold[0].edges) + 1, sum(len(graph.edges) + 1 for graph in gold)
    scores = evaluate_graphs(gold, system)
    assert scores["LF"] == Score(found - 1, total, found)
    assert scores["UF"] == Score(found, total, found)
    assert scores["Top"] == Score(1, 2, 1)


def test_implicit_units_cost_nothing():
    gold, system = toy_ucca(1, seed=0), toy_ucca(1, seed=0)
    gold[0].nodes.append(Node(999))
    gold[0].edges.append(Edge(gold[0].tops[0], 999, "A"))
    assert evaluate_graphs(gold, system)["UCCA"].f1 == 100


def test_several_frameworks_are_also_scored_apart():
    scores = evaluate_graphs(toy_dm(2, seed=0) + toy_ucca(2, seed=0), toy_dm(2, seed=0))
    assert (scores["dm MRP"].f1, scores["ucca MRP"].f1) == (100, 0)
    assert scores["MRP"] == scores["dm MRP"] + scores["ucca MRP"]


def random_graph(chance, framework):
    """Five nodes, of which UCCA's last two are units over the others."""
    words = 5 if framework == "dm" else 3
    spans = sorted(chance.sample([(i, i + 1) for i in range(0, 12, 2)], words))
    nodes = [Node(i, spans[i : i + 1]) for i in range(5)]
    if framework == "dm":
        pairs = chance.sample(list(itertools.permutations(range(5), 2)), 7)
    else:
        pairs = [(4, 3), (3, 0), (chance.choice([3, 4]), 1), (chance.choice([3, 4]), 2)]
    edges = [Edge(*pair, chance.choice("AB")) for pair in pairs]
    return Graph("g", framework, "a b c d e f", [chance.choice([3, 4])], nodes, edges)


def shared_tuples(gold, system, pairing):
    theirs = {(e.source, e.target, e.label) for e in system.edges}
    edges = sum(
        (pairing.get(e.source), pairing.get(e.target), e.label) in theirs for e in gold.edges
    )
    anchors = sum(
        gold.nodes[g].anchors == system.nodes[s].anchors != [] for g, s in pairing.items()
    )
    return edges + anchors + (pairing.get(gold.tops[0]) == system.tops[0])


def allowed_pairings(framework):
    if framework == "ucca":
        orders = itertools.product(itertools.permutations(range(3)), [(3, 4), (4, 3)])
        return [dict(enumerate(leaves + units)) for leaves, units in orders]
    subsets = [list(itertools.combinations(range(5), size)) for size in range(6)]
    return [dict(zip(a, b, strict=True)) for same in subsets for a in same for b in same]


@pytest.mark.parametrize("framework", ["dm", "ucca"])
def test_the_mrp_search_equals_brute_force(framework):
    chance = random.Random(0)
    for _ in range(100):
        gold, system = random_graph(chance, framework), random_graph(chance, framework)
        best = max(shared_tuples(gold, system, pairing) for pairing in allowed_pairings(framework))
        assert evaluate_graphs([gold], [system])["MRP"].correct == best


@pytest.mark.parametrize(
    ("change", "message"),
    [({"id": "other"}, "matched by framework and id"), ({"input": "x" * 50}, "other text")],
)
def test_graphs_of_something_else_are_refused(change, message):
    gold, system = toy_ucca(1, seed=0), toy_ucca(1, seed=0)
    for key, value in change.items():
        setattr(system[0], key, value)
    with pytest.raises(twinarc.InputError, match=message):
        evaluate_graphs(gold, system)


@pytest.mark.parametrize("make", [toy_dm, toy_ucca])
def test_an_edge_is_right_only_with_its_label(make):
    (gold,), (system,) = make(1, 1), make(1, 1)
    system.edges[1].label = "other"
    assert right_edges(gold, system) == [n != 1 for n in range(len(gold.edges))]
