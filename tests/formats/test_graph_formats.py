import json

import pytest

import twinarc
from twinarc.formats.files import TextFile
from twinarc.formats.graph_files import format_graphs, read_graphs, write_graphs

from support import SEMANTIC, needs_shared
from support.graphs import canonical, toy_dm, toy_ucca

SDP = """#SDP 2015
#s1
1 Cats cat NNS - - n:x ARG1
2 do do VBP - - _ _
3 purr purr VB + + v:e-i _

#s2
1 # _ _ - - _

""".replace(" ", "\t").replace("#SDP\t", "#SDP ")
MRP = {"id": "1", "framework": "dm", "input": "Hi", "nodes": [{"id": 0}]}
XML = """<root passageID="p">
<layer layerID="0"><node ID="0.1"><attributes text="Hi"/></node></layer>
<layer layerID="1"><node ID="1.1" type="FN"><edge toID="1.2" type="H"/><edge toID="1.3" type="A"/>
</node><node ID="1.2" type="FN"><edge toID="0.1" type="Terminal"/></node>
<node ID="1.3" type="FN"><attributes implicit="True"/></node></layer>
</root>
"""


def read(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    return read_graphs(TextFile(tmp_path / name))


def test_sdp_is_read_and_comes_back(tmp_path):
    first, second = graphs = read(tmp_path, "a.sdp", SDP)
    assert (first.id, first.framework, first.input, first.tops) == ("s1", "dm", "Cats do purr", [2])
    assert first.nodes[0] == twinarc.Node(0, [(0, 4)], "cat", {"pos": "NNS", "frame": "n:x"})
    assert (first.edges, second.nodes) == ([twinarc.Edge(2, 0, "ARG1")], [])
    assert first.text(first.node(2)) == "purr"
    assert "".join(format_graphs(graphs, "sdp")) == SDP


def test_sdp_2014_has_no_frames(tmp_path):
    old = "".join(format_graphs(read(tmp_path, "a.sdp", SDP), "sdp2014"))
    assert old.startswith("#s1\n1\tCats\tcat\tNNS\t-\t-\tARG1\n")
    graphs = read(tmp_path, "old.sdp", old)
    assert (graphs[0].nodes[0].properties, len(graphs[0].edges)) == ({"pos": "NNS"}, 1)
    assert "".join(format_graphs(graphs, "sdp2014")) == old


@pytest.mark.parametrize(
    ("label", "name", "framework"),
    [
        ("verb_ARG1", "x", "pas"),
        ("ACT-arg", "dm", "psd"),
        ("x", "en.psd", "psd"),
        ("x", "x", "sdp"),
    ],
)
def test_sdp_s_framework_is_told_by_its_labels_or_name(tmp_path, label, name, framework):
    assert read(tmp_path, f"{name}.sdp", SDP.replace("ARG1", label))[0].framework == framework


@pytest.mark.parametrize("claimed", ["psd", "ucca"])
def test_sdp_cannot_be_passed_off_as_another_framework(tmp_path, claimed):
    read(tmp_path, "a.sdp", SDP)
    with pytest.raises(twinarc.InputError, match=f"no {claimed} graphs, only dm"):
        read_graphs(TextFile(tmp_path / "a.sdp"), framework=claimed)


def test_sdp_may_have_remarks_and_bare_tokens(tmp_path):
    (graph,) = read(tmp_path, "a.sdp", "#SDP 2015\n#20001\n# a remark\n1\tCats\tcat\tNNS\n")
    assert (graph.id, graph.nodes, graph.tokens[0].pos) == ("20001", [], "NNS")


def test_xml_says_that_it_skips_notes(tmp_path):
    (graph,) = read(tmp_path, "a.xml", XML.replace("implicit", "uncertain"))
    assert ["notes" in loss for loss in graph.skipped] == [True]
    assert 'implicit="True"' in "".join(format_graphs([graph], "ucca-xml"))


def test_xml_skips_implicit_units_and_says_so(tmp_path):
    (graph,) = read(tmp_path, "a.xml", XML)
    assert (graph.tops, graph.edges) == ([0], [twinarc.Edge(0, 1, "H")])
    assert (graph.nodes[1].anchors, graph.skipped) == ([(0, 2)], {"implicit units": 1})


def test_early_mrp_calls_attributes_properties(tmp_path):
    edge = {"source": 0, "target": 0, "label": "A", "properties": ["remote"], "values": [True]}
    assert read(tmp_path, "a.mrp", json.dumps(MRP | {"edges": [edge]}))[0].edges[0].remote


@pytest.mark.parametrize(
    ("name", "text"), [("a.sdp", SDP), ("a.mrp", json.dumps(MRP) + "\n"), ("a.xml", XML)]
)
def test_files_as_people_save_them(tmp_path, name, text):
    saved = "\ufeff" + text.replace("\n\n", "\n\n\n").replace("\n", " \r\n").rstrip()
    assert read(tmp_path, name.upper(), saved) == read(tmp_path, name, text)


@pytest.mark.parametrize("out", ["all.xml", "folder/", "all.xml.tar.gz", "all.tgz", "all.mrp.gz"])
@pytest.mark.parametrize("count", [1, 3])
def test_ucca_comes_back_from_every_container(tmp_path, out, count):
    graphs = toy_ucca(count, seed=5)
    graphs[0].id = '../<a & "b">'
    graphs[0].input = graphs[0].input[:-1] + "<"
    write_graphs(graphs, "mrp" if "mrp" in out else "ucca-xml", f"{tmp_path}/{out}")
    assert [path.name for path in tmp_path.iterdir()] == [out.rstrip("/")]
    found = read_graphs(TextFile(tmp_path / out))
    assert sorted(map(canonical, found)) == sorted(map(canonical, graphs))


@pytest.mark.parametrize(
    ("graphs", "kind"), [(toy_ucca(1, seed=0), "sdp"), (toy_dm(1, seed=0), "ucca-xml")]
)
def test_a_format_refuses_a_graph_that_it_cannot_hold(graphs, kind):
    with pytest.raises(twinarc.InputError, match="Use MRP"):
        list(format_graphs(graphs, kind))


def mrp(**changes):
    return "\n" + json.dumps(MRP | changes)


@pytest.mark.parametrize(
    ("name", "text", "line", "cause"),
    [
        ("a.sdp", SDP.replace("\t_\t_\n3", "\t_\n3"), 4, "7 columns instead of 8"),
        ("a.sdp", SDP.replace("2\tdo", "4\tdo"), 4, "ID '4'"),
        ("a.sdp", SDP.replace("+\t+", "yes\t+"), 5, "TOP is 'yes'"),
        ("a.sdp", SDP.replace("\t", " "), 3, "tabs"),
        ("a.mrp", mrp()[:-1], 2, "not JSON"),
        ("a.mrp", "[" * 100_000, 1, "nested more than"),
        ("a.mrp", "\n[]", 2, "not an MRP graph"),
        ("a.mrp", mrp(input=None), 2, "input"),
        ("a.mrp", mrp(tops=[7]), 2, "node 7"),
        ("a.mrp", mrp(nodes=[{"id": 0}, {"id": 0}]), 2, "two nodes"),
        ("a.mrp", mrp(nodes=[{"id": 0, "properties": ["pos"]}]), 2, "values"),
        ("a.mrp", mrp(nodes=[{"id": 0, "anchors": [{"from": 0, "to": 3}]}]), 2, "not inside"),
        ("a.xml", XML.replace("</node></layer>", "</layer>"), 2, "mismatched tag"),
        ("a.xml", XML.replace('toID="0.1"', 'toID="0.9"'), 4, "does not exist"),
        ("a.xml", XML.replace(' text="Hi"', ""), 2, "has no text"),
        ("a.xml", "<html/>", 1, "not a UCCA passage"),
        ("a.xml", '\n<!DOCTYPE root [<!ENTITY e "Hi">]>' + XML.replace("Hi", "&e;"), 2, "DOCTYPE"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_malformed_files_name_their_line(tmp_path, name, text, line, cause):
    with pytest.raises(twinarc.InputError, match=cause) as caught:
        read(tmp_path, name, text)
    assert str(caught.value).startswith(f"{tmp_path / name}:{line}: ")


@needs_shared
def test_the_shared_sdp_and_mrp_files_round_trip():
    for path in SEMANTIC.glob("*/*.sdp"):
        assert twinarc.read(path).to_sdp() == path.read_text("utf-8")
    for path in [*SEMANTIC.glob("*/*.mrp"), *SEMANTIC.glob("*/dev.mrp.gz")]:
        given = [json.loads(line) for line in TextFile(path).lines()]
        written = [json.loads(line) for line in twinarc.read(path).to_mrp().splitlines()]
        assert written == [{"tops": [], "nodes": [], "edges": []} | graph for graph in given]


@needs_shared
@pytest.mark.parametrize(
    ("first", "second", "through"),
    [
        ("lpps/dm.mrp", "lpps/dm.sdp", "sdp"),
        ("lpps/psd.sdp", "lpps/psd.mrp", "mrp"),
        ("ucca-en-wiki/dev.xml.tar.gz", "ucca-en-wiki/dev.mrp.gz", "ucca-xml"),
        ("ucca-en-ewt/dev.mrp.gz", "ucca-en-ewt/dev.xml.tar.gz", "ucca-xml"),
    ],
)
def test_each_format_holds_the_same_shared_graphs(tmp_path, first, second, through):
    graphs = twinarc.read(SEMANTIC / first).graphs()
    write_graphs(graphs, through, str(tmp_path / "out"))
    expected = sorted(map(canonical, twinarc.read(SEMANTIC / second).graphs()))
    assert sorted(map(canonical, graphs)) == expected
    assert sorted(map(canonical, read_graphs(TextFile(tmp_path / "out"), through))) == expected
