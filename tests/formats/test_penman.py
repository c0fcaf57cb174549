"""PENMAN, as the library Penman reads it back."""

import json
from urllib.parse import unquote

import penman
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import twinarc
from twinarc import Edge, Graph, InputError, Node
from twinarc.formats.graph_files import write_graphs

from support import twinarc_error, twinarc_output
from support.graphs import REMOTE

AWKWARD = st.sampled_from(
    [
        "a",
        "n1",
        "g",
        "#PersPron",
        "a/b",
        "part-of",
        "instance",
        "TOP",
        "x~e.1",
        "A*",
        "%41",
        "(",
        "",
    ]
) | st.text(' a"\\:#~()/\n\r\x85\u2028\u3000é東', max_size=6)


def test_a_graph_with_one_top_is_written_from_it():
    nodes = [Node(0, [(0, 3)], "the"), Node(1, [(4, 7)], "Zoë", {"pos": "NNP"}), Node(2, [(8, 11)])]
    graph = Graph("7", "dm", "The Zoë ran", [2], nodes, [Edge(0, 1, "BV"), Edge(2, 1, "ARG1")])
    assert graph.to_penman().splitlines() == [
        *("# ::id 7", "# ::framework dm", "# ::snt The Zoë ran"),
        "(n2 / ran",
        '  :anchors "8:11"',
        "  :ARG1 (n1 / Zoë",
        '    :anchors "4:7"',
        '    :pos "NNP"',
        "    :BV-of (n0 / the",
        '      :anchors "0:3")))',
        "",
    ]


def test_a_unit_is_nested_under_its_primary_parent():
    edges = [Edge(0, 3, "A", REMOTE), Edge(0, 1, "H"), Edge(1, 2, "A"), Edge(2, 3, "C")]
    graph = Graph("", "ucca", "I", [0], [Node(0), Node(1), Node(2), Node(3, [(0, 1)])], edges)
    assert ":A* n3" in graph.to_penman()
    assert ":C (n3 / I" in graph.to_penman()


@st.composite
def graphs(draw):
    ids = list(range(draw(st.integers(0, 5))))
    nodes = [Node(id, [], draw(AWKWARD), {"frame": draw(AWKWARD)}) for id in ids]
    graph = Graph("1", draw(st.sampled_from(["psd", "ucca"])), draw(AWKWARD), nodes=nodes)
    if ids:
        end = st.sampled_from(ids)
        graph.tops = draw(st.lists(end, unique=True))
        for *edge, remote in draw(st.sets(st.tuples(end, end, AWKWARD, st.booleans()), max_size=7)):
            graph.edges.append(Edge(*edge, REMOTE if remote else {}))
    return graph


def constant(text):
    return json.loads(text) if text.startswith('"') else text


@settings(max_examples=150, deadline=None)
@given(graphs())
def test_any_graph_is_read_back_whole(graph):
    first, read = penman.loads(graph.to_penman() * 2)
    assert first.metadata == read.metadata
    assert read.metadata.keys() <= {"id", "framework", "snt", "input"}
    text = read.metadata.get("snt", "")
    assert json.loads(read.metadata.get("input") or json.dumps(text)) == graph.input
    labels = {id: constant(label) for id, _, label in read.instances() if id != "g"}
    assert labels == {f"n{node.id}": node.label for node in graph.nodes}
    frames = {id: constant(value) for id, _, value in read.attributes()}
    assert frames == {f"n{node.id}": node.properties["frame"] for node in graph.nodes}
    tops = [top for *_, top in read.edges("g", ":top")] if read.top == "g" else [read.top]
    assert tops == [f"n{top}" for top in graph.tops]
    edges = [
        (int(source[1:]), int(target[1:]), unquote(role[1:].rstrip("*")), role.endswith("*"))
        for source, role, target in read.edges()
        if source != "g"
    ]
    assert sorted(edges) == sorted((e.source, e.target, e.label, e.remote) for e in graph.edges)


def test_a_chain_too_long_for_the_library_is_refused():
    nodes, edges = list(map(Node, range(2000))), [Edge(n, n + 1, "conj") for n in range(1999)]
    with pytest.raises(InputError, match="too deep"):
        Graph("1", "dm", "", [0], nodes, edges).to_penman()


def test_the_commands_write_it(graph_model, graph_parser, tmp_path):
    text, parse = "The cat pulled the goat. The dog pulled.", ["parse", "--model", graph_model]
    expected = graph_parser(text).to_penman("ucca")
    assert len(penman.loads(expected)) == 2
    assert twinarc_output(*parse, "--framework=ucca", "--output=penman", stdin=text) == expected
    assert "--framework" in twinarc_error(*parse, "-o", tmp_path / "a.penman", stdin=text, status=2)
    said = twinarc_error(*parse, "--framework=dm", "--output=penman", "--confidence", status=2)
    assert "cannot hold confidence" in said

    write_graphs(graph_parser(text).graphs("ucca"), "mrp", str(tmp_path / "a.mrp"))
    twinarc_output("convert", tmp_path / "a.mrp", "-o", tmp_path / "a.penman")
    assert (tmp_path / "a.penman").read_text() == twinarc.read(tmp_path / "a.mrp").to_penman()
