import numpy as np
import pytest

import twinarc
from twinarc import Edge, Graph, Node
from twinarc.decode import chu_liu_edmonds, ucca
from twinarc.formats.graph_words import tokens_of
from twinarc.tasks.graphs.ucca import word_arcs

from support import SEMANTIC, needs_shared
from support.graphs import REMOTE, assert_well_formed_ucca, canonical


def graph_of(text, anchors, edges, top="top"):
    """Units go by name. ``anchors`` gives each one's words, and a remote edge ends in ``*``."""
    spans = [token.span for token in tokens_of(Graph("g", "ucca", text))]
    triples = [edge.split() for edge in edges]
    names = list(dict.fromkeys([top, *anchors, *(n for a, _, b in triples for n in (a, b))]))
    nodes = [Node(i, [spans[w - 1] for w in anchors.get(n, [])]) for i, n in enumerate(names)]
    made = [
        Edge(names.index(a), names.index(b), label.rstrip("*"), REMOTE if "*" in label else {})
        for a, label, b in triples
    ]
    return Graph("g", "ucca", text, [0], nodes, made), spans


def decoded(graph, spans):
    return Graph(graph.id, "ucca", graph.input, *ucca.decode(*word_arcs(graph, spans), spans))


def test_the_worked_example():
    graph, spans = graph_of(
        "I want my money back!",
        {"I": [1], "want": [2], "my": [3], "money": [4], "back": [5], "!": [6]},
        "top H scene, scene A I, scene S want, scene A thing, scene D back, scene U !, "
        "thing E mine, thing C money, mine S my, mine A* money".split(", "),
    )
    assert word_arcs(graph, spans) == (
        ["_", "S/H", "S", "C", "_", "_"],
        [2, 0, 4, 2, 2, 2],
        ["A@1", "root", "E@1", "A@1", "D@1", "U@1"],
        {(4, 3): "A@1:1"},
    )
    assert canonical(decoded(graph, spans)) == canonical(graph)


def test_discontinuous_multiword_units_and_parallel_edges():
    graph, spans = graph_of(
        "Give it up", {"give": [1, 3], "it": [2]}, ["top H s", "s P give", "s G it", "s A it"]
    )
    assert word_arcs(graph, spans).labels == ["root", "A+G@1", "~@0"]
    assert canonical(decoded(graph, spans)) == canonical(graph)


@pytest.mark.parametrize(
    ("anchors", "edges", "message"),
    [
        ({"a": [1]}, ["top A a", "top A b", "b C a"], "twice"),
        ({"a": [1], "b": [2]}, ["top A a"], "no primary edge"),
        ({"a": [1], "b": [1]}, ["top A a", "top P b"], "in two units"),
        ({"a": [1]}, ["top A@1 a"], "category"),
    ],
)
def test_a_graph_that_is_not_ucca_is_refused(anchors, edges, message):
    with pytest.raises(twinarc.InputError, match=message):
        word_arcs(*graph_of("a b", anchors, edges))


def test_any_prediction_decodes_to_a_well_formed_graph():
    random = np.random.default_rng(0)
    for words in random.integers(1, 9, size=1500).tolist():
        heads = chu_liu_edmonds(random.random((words + 1,) * 2), single_root=True).tolist()
        tags = random.choice(["_", "C", "P/H", "C/A+G/H"], words).tolist()
        labels = random.choice(["~@0", "~@0", "A@0", "E@1", "A+D@5"], words).tolist()
        pairs = map(tuple, random.integers(1, words + 1, size=(3, 2)).tolist())
        remotes = {pair: random.choice(["A@0:0", "A@1:1|P@9:9", "C+S@2:0"]) for pair in pairs}
        spans = [(2 * index, 2 * index + 1) for index in range(words)]
        graph = Graph("g", "ucca", "x " * words, *ucca.decode(tags, heads, labels, remotes, spans))
        assert_well_formed_ucca(graph, spans)


@needs_shared
def test_every_shared_graph_survives():
    count = 0
    for path in SEMANTIC.glob("ucca-en-*/*.mrp.gz"):
        for graph in twinarc.read(path).graphs():
            spans = [token.span for token in tokens_of(graph)]
            assert canonical(decoded(graph, spans)) == canonical(graph)
            count += 1
    assert count == 9038
