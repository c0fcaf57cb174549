"""The bundled model of DM, PSD and UCCA, as users meet it."""

import json

import numpy as np
import pytest

import twinarc
from twinarc.evaluation.assessment import assess_graphs, predicted_graphs
from twinarc.formats.graph_words import word_spans
from twinarc.model.card import facts, size
from twinarc.model.folder import ModelFolder
from twinarc.scoring.graphs import evaluate_graphs, right_edges

from support import SEMANTIC, needs_shared, twinarc_error, twinarc_output
from support.graphs import assert_well_formed_dm, assert_well_formed_ucca

BOAT = "She wants to sell the old boat."
ODD_TEXT = """Colourless green ideas sleep furiously, and so do the ideas that they have of ideas.

the the the of of gave gave gave him him her her it it and and or

x = f(y) - 3; // état-major, 東京 👍 a-b-c--d

!!! ..."""


@pytest.fixture(scope="module")
def semantic():
    return twinarc.load("en-semantic", threads=1)


def edges(graph):
    label = {node.id: node.label for node in graph.nodes}
    return {f"{label[e.source]} {e.label} {label[e.target]}" for e in graph.edges}


def test_the_framework_chooses_the_model(tmp_path):
    twinarc_output("parse", "--framework", "dm", "-o", tmp_path / "dm.mrp", stdin=BOAT)
    (graph,) = twinarc.read(tmp_path / "dm.mrp").graphs()
    assert graph.node(*graph.tops).label == "want"
    assert edges(graph) == {
        *("want ARG1 she", "want ARG2 sell", "sell ARG1 she", "sell ARG2 boat"),
        *("the BV boat", "old ARG1 boat"),
    }
    assert all(edge.confidence is None for edge in graph.edges)
    scores = twinarc_output("evaluate", tmp_path / "dm.mrp", "--framework", "dm", "--json")
    assert json.loads(scores)["MRP"]["f1"] == 100
    sdp = twinarc_output("parse", "--output", "sdp", stdin=BOAT)
    assert "\tboat\tboat\tNN\t" in sdp
    assert "\tBV" in sdp
    assert "(ucca)" in twinarc_output("show", "--framework", "UCCA", "--text", BOAT)


def test_each_command_takes_psd(tmp_path):
    file, text = tmp_path / "psd.mrp", tmp_path / "boat.txt"
    text.write_text(BOAT)
    twinarc_output("parse", text, "--framework", "psd", "-o", file)
    (graph,) = twinarc.read(file).graphs()
    assert graph.node(*graph.tops).label == "want"
    assert edges(graph) == {
        *("want ACT-arg #PersPron", "want PAT-arg sell", "sell ACT-arg #PersPron"),
        *("sell PAT-arg boat", "boat RSTR old"),
    }
    assert all(node.properties.keys() == {"pos"} for node in graph.nodes)
    scores = twinarc_output("evaluate", file, "--framework", "psd", "--json")
    assert json.loads(scores)["LF"]["f1"] == 100
    assert "ACT-arg" in twinarc_output("show", text, "--framework", "psd")
    found = twinarc_output("search", "pattern { N -[RSTR]-> A }", text, "--graph", "psd")
    assert "[old] [boat]" in found


def test_each_conjunct_is_a_top_of_psd(semantic):
    (graph,) = semantic("The prince sat down and opened his book.").graphs("psd")
    assert [graph.node(top).label for top in graph.tops] == ["sit_down", "open"]


@pytest.mark.parametrize("framework", ["dm", "psd"])
def test_a_long_sentence_s_graph_is_in_one_piece(semantic, framework):
    text = (
        "After a long siege of the town by an army from the north, the council sent envoys over "
        "the river with gifts for the general, a cousin of the king, in the hope of a truce. "
        "The firm, which was sold twice in the years between the wars, was merged into a unit of "
        "a rival with offices in Lyon, Porto and Ghent, where most of its ships were built."
    )
    assert [len(graph.parts()) for graph in semantic(text).graphs(framework)] == [1, 1]


def test_a_search_of_a_graph_chooses_the_model(tmp_path):
    (file := tmp_path / "boat.txt").write_text(BOAT)
    request = "pattern { V -[ARG2]-> X; D -[BV]-> X }"
    assert "[sell] [the] old [boat]" in twinarc_output("search", request, file, "--graph", "dm")
    assert len(list(twinarc.search(request, file, graph="dm"))) == 1


@pytest.mark.parametrize("command", ["parse", "show"])
def test_a_licensed_framework_says_how_to_train_it(command):
    said = twinarc_error(command, "--framework", "pas", stdin=BOAT, status=2)
    assert "LDC" in said
    assert "--train train.pas.sdp" in said


def test_a_hyphenated_word_is_one_node_however_it_was_cut(semantic):
    cells = ["We", "bought", "low SpaceAfter=No", "- SpaceAfter=No", "cost", "tickets"]
    parts = [(*cell.split(), "_") for cell in cells]
    rows = "".join(f"{n}\t{p[0]}\t" + "_\t" * 7 + f"{p[1]}\n" for n, p in enumerate(parts, 1))
    cut, whole = semantic(rows, input="conllu"), semantic([["We", "bought", "low-cost", "tickets"]])
    assert len(cut.words) == 6
    (graph,), (expected,) = cut.graphs("dm"), whole.graphs("dm")
    assert [graph.text(node) for node in graph.nodes] == ["We", "bought", "low-cost", "tickets"]
    assert (graph.nodes, graph.edges) == (expected.nodes, expected.edges)


def test_odd_text_gives_well_formed_graphs_in_any_batch(semantic):
    document = semantic(ODD_TEXT, confidence=True)
    assert document == twinarc.load("en-semantic", batch_size=1)(ODD_TEXT, confidence=True)
    for sentence in document.sentences:
        dm, ucca = sentence.graphs["dm"], sentence.graphs["ucca"]
        assert_well_formed_dm(dm)
        assert dm.tops or not any(map(str.isalnum, sentence.text))
        assert_well_formed_ucca(ucca, word_spans(sentence)[1])
        assert all(0 <= edge.confidence <= 1 for edge in dm.edges + ucca.edges)
    assert not semantic([["!", "!"]]).sentences[0].graphs["dm"].nodes


@pytest.mark.parametrize("framework", ["dm", "psd", "ucca"])
def test_confidence_survives_a_file_and_doubtful_edges_are_marked(framework, tmp_path):
    file = tmp_path / "graphs.mrp"
    twinarc_output("parse", "--framework", framework, "--confidence", "-o", file, stdin=ODD_TEXT)
    doubts = [e.confidence for g in twinarc.read(file).graphs() for e in g.edges]
    assert f"?{min(doubts):.2f}" in twinarc_output("show", file)
    assert "?0." not in twinarc_output("show", file, "--threshold", "0")
    assert "doubtful" in twinarc_output("show", "--framework", framework, stdin=ODD_TEXT)
    said = twinarc_error("parse", "--output", "sdp", "--confidence", stdin=BOAT, status=2)
    assert "cannot hold confidence. Use --output mrp" in said


def test_it_is_small_calibrated_and_credited():
    folder = ModelFolder.open("en-semantic")
    assert size(folder) <= 23_000_000
    assert not {"not stated", "not calibrated"} & set(facts(folder).values())
    assert all(name in " ".join(folder.spec.card.credits) for name in ("Flickinger", "Abend"))


@needs_shared
def test_ucca_keeps_its_floor_on_dev(semantic):
    gold = twinarc.read(SEMANTIC / "ucca-en-wiki/dev.mrp.gz").graphs()[::3]
    assert assess_graphs(semantic, "ucca", gold, mrp=False)["UCCA"].f1 > 74.8


@needs_shared
def test_dm_keeps_its_floor_and_its_confidence_on_official_graphs(semantic):
    gold = twinarc.read(SEMANTIC / "lpps/dm.mrp").graphs()
    found = predicted_graphs(semantic, "dm", gold, confidence=True)
    assert evaluate_graphs(gold, found, mrp=False)["LF"].f1 > 89.5
    right = np.concatenate(list(map(right_edges, gold, found))).astype(bool)
    sure = np.array([edge.confidence for graph in found for edge in graph.edges]) >= 0.8
    assert right[sure].mean() > 0.9
    assert right[~sure].mean() < 0.8
