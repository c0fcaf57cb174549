"""A graph's text, neighbours and parts, and its way to NetworkX."""

import re

import networkx
import pytest

from twinarc import Document, Edge, Graph, Node, TwinarcError, UsageError
from twinarc.formats.graph_words import sentence_holding
from twinarc.frameworks import CONCEPTS, SPANS, UNITS, WORDS

from support.graphs import REMOTE

TEXT = "Kim gave  it up, to leave."
KIM, GAVE, IT, UP, COMMA, TO, LEAVE, STOP = (m.span() for m in re.finditer(r"\w+|\S", TEXT))


@pytest.fixture
def ucca():
    """The process "gave … up" is discontinuous, and Kim is remote in the second scene."""
    leaves = [[KIM], [UP, GAVE], [IT], [COMMA], [TO], [LEAVE], [STOP]]
    nodes = [*(Node(id) for id in (12, 11, 10)), *map(Node, range(7), leaves)]
    edges = [(10, 12, "H"), (10, 11, "H"), (10, 3, "U"), (10, 4, "L"), (10, 6, "U")]
    edges += [(11, 2, "A"), (11, 1, "P"), (11, 0, "A"), (12, 5, "P"), (12, 0, "A", REMOTE)]
    return Graph("1", "ucca", TEXT, [10], nodes, [Edge(*edge) for edge in edges])


def words(framework):
    nodes = [Node(id, [span], "x", {"pos": "X"}) for id, span in enumerate([KIM, GAVE, IT, LEAVE])]
    return Graph("1", framework, TEXT, [1, 3], nodes, [Edge(1, 0, "A", {}, 0.5), Edge(1, 2, "B")])


def test_a_unit_has_the_text_of_all_below_it_as_it_was_spaced(ucca):
    assert ucca.text(ucca.node(10)) == TEXT
    assert ucca.text(11) == "Kim gave  it up"
    assert (ucca.text(1), ucca.spans(1)) == ("gave up", [GAVE, UP])


def test_a_remote_child_counts_only_on_request(ucca):
    assert (ucca.text(12), ucca.text(12, remote=True)) == ("leave", "Kim leave")
    ucca.edges.append(Edge(5, 12, "A"))  # a file may hold a cycle
    assert ucca.text(12) == "leave"


def test_a_word_does_not_take_its_dependents_text():
    assert words("dm").text(1) == "gave"


def test_parents_and_children_come_in_the_order_of_the_text(ucca):
    def ids(nodes):
        return [node.id for node in nodes]

    assert ids(ucca.children(ucca.node(10))) == [11, 3, 4, 12, 6]
    assert ids(ucca.children(11, "A")) == [0, 2]
    assert ids(ucca.parents(0)) == [11, 12]
    assert ids(ucca.parents(0, remote=False)) == [11]
    assert ids(ucca.children(12, remote=False)) == [5]
    assert ucca.parents(10) == ucca.children(0) == []
    with pytest.raises(KeyError):
        ucca.children(99)


def test_parts(ucca):
    assert [[node.id for node in part] for part in words("dm").parts()] == [[0, 1, 2], [3]]
    assert (len(ucca.parts()), Graph("", "dm", "").parts()) == (1, [])


def test_a_declared_framework_has_its_kind_and_any_other_that_of_its_flavor():
    def kind(framework, **metadata):
        return Graph("", framework, "", metadata=metadata).kind

    assert [kind("ucca"), kind("psd"), kind("mine")] == [UNITS, WORDS, WORDS]
    assert [kind("eds", flavor=1), kind("amr", flavor=2)] == [SPANS, CONCEPTS]


def test_networkx_gets_everything(ucca):
    graph = words("psd")
    graph.edges.append(Edge(1, 0, "C"))
    made = graph.to_networkx()
    assert made.graph == {"id": "1", "framework": "psd", "input": TEXT, "tops": [1, 3]}
    assert made.nodes[3] == {
        "anchors": [LEAVE],
        "label": "x",
        "properties": {"pos": "X"},
        "text": "leave",
        "top": True,
    }
    assert [(e["label"], e["confidence"]) for e in made[1][0].values()] == [("A", 0.5), ("C", None)]
    assert networkx.number_weakly_connected_components(made) == 2
    made.nodes[3]["properties"].clear()
    assert graph.node(3).properties
    remote = [(a, b) for a, b, is_so in ucca.to_networkx().edges(data="remote") if is_so]
    assert remote == [(12, 0)]
    assert not Graph("", "dm", "!").to_networkx().nodes


@pytest.mark.parametrize("library", ["networkx", "penman"])
def test_a_missing_library_names_its_extra(ucca, library, monkeypatch):
    monkeypatch.setattr("twinarc.extras.find_spec", lambda _: None)
    with pytest.raises(TwinarcError, match=rf'pip install ".\[{library}\]"'):
        getattr(ucca, f"to_{library}")()


def test_sdp_is_dm_s_where_several_graphs_fit_it(ucca):
    sentence = sentence_holding(words("psd"))
    sentence.graphs |= {"dm": words("dm"), "ucca": ucca}
    sentence.graphs["dm"].edges = [Edge(1, 0, "ARG1")]
    assert Document([sentence]).to_sdp() == Document([sentence]).to_sdp("dm")
    sentence.graphs["dm"].framework = "pas"
    with pytest.raises(UsageError):
        Document([sentence]).to_sdp()
