import json

import pytest

import twinarc
from twinarc.formats.graph_files import write_graphs

from support import assert_valid_ud, command, rows, sentences_of, twinarc_error, twinarc_output
from support.graphs import canonical, toy_dm

TEXT = "  The cats\npulled the dog.  Oslo's goat greeted!"


def test_mrp_from_raw_text_anchors_into_the_input(graph_model):
    output = twinarc_output("parse", "--model", graph_model, "--framework", "dm", stdin=TEXT)
    first, second = map(json.loads, output.splitlines())
    assert (first["id"], first["framework"], first["flavor"]) == ("1", "dm", 0)
    assert (first["input"], second["input"]) == (
        "The cats\npulled the dog.",
        "Oslo's goat greeted!",
    )
    assert first["tops"] == [2]
    assert first["nodes"][2] == {
        "id": 2,
        "label": "pull",
        "properties": ["pos", "frame"],
        "values": ["VERB", "v:e-i"],
        "anchors": [{"from": 9, "to": 15}],
    }
    assert {"source": 2, "target": 1, "label": "ARG1"} in first["edges"]


@pytest.mark.parametrize(("name", "out"), [("dm", "a.sdp"), ("ucca", "a.xml"), ("ucca", "a.mrp")])
def test_every_format_gives_the_graphs_that_python_does(
    graph_model, graph_parser, tmp_path, name, out
):
    arguments = ["--model", graph_model, "--framework", name, "-o", tmp_path / out]
    twinarc_output("parse", *arguments, stdin=TEXT)
    expected = graph_parser(TEXT).graphs(name)
    found = twinarc.read(tmp_path / out).graphs()
    assert list(map(canonical, found)) == list(map(canonical, expected))


def test_conllu_gets_deps_and_json_everything(graph_model, tmp_path):
    output = twinarc_output(
        "parse", "--model", graph_model, stdin="The cat pulled the goat du dog."
    )
    assert sentences_of(output)[0].words[7].deps == "3:obl:of"
    assert_valid_ud(output, tmp_path)
    output = twinarc_output("parse", "--model", graph_model, "--output", "json", stdin=TEXT)
    assert list(json.loads(output)["sentences"][0]["graphs"]) == ["dm", "ucca"]


@pytest.mark.parametrize(
    ("gold", "name", "metrics"),
    [
        ("dev.sdp", "dm", ["LF", "UF", "Top", "MRP"]),
        ("dev.mrp", "ucca", ["UCCA", "UCCA-unlabelled"]),
    ],
)
def test_a_file_of_graphs_is_parsed_under_its_ids_and_scored(
    graph_model, graph_files, tmp_path, gold, name, metrics
):
    gold, system = graph_files[gold], tmp_path / "system.mrp"
    twinarc_output("parse", gold, "--model", graph_model, "--framework", name, "-o", system)
    scores = json.loads(twinarc_output("evaluate", gold, system, "--json"))
    assert list(scores)[: len(metrics)] == metrics
    assert min(scores[metric]["f1"] for metric in metrics) > 95
    for flags in ([], ["--raw"]):
        direct = twinarc_output("evaluate", gold, "--model", graph_model, "--json", *flags)
        assert json.loads(direct) == scores


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--output", "mrp"], "--framework: dm, ucca"),
        (["--framework", "amr"], "--framework: dm, ucca"),
        (["--framework", "pas"], "licensed by the LDC"),
        (["--framework", "ucca", "--output", "sdp"], "sdp cannot hold ucca"),
        (["--framework", "dm", "--output", "conllu"], "conllu cannot hold dm"),
        (["--model", "en", "--output", "mrp"], "no semantic graph"),
    ],
)
def test_wrong_calls(graph_model, arguments, message):
    assert message in twinarc_error("parse", "--model", graph_model, *arguments, status=2)


def test_a_format_that_only_one_graph_fits_needs_no_framework(graph_model):
    output = twinarc_output("parse", "--model", graph_model, "--output", "sdp", stdin=TEXT)
    assert output.startswith("#SDP 2015\n#1\n1\tThe\tthe\tDET\t")


def test_a_sentence_in_several_frameworks_is_parsed_once(graph_parser, graph_files):
    both = twinarc.read(graph_files["dev.sdp"]).to_mrp()
    both += both.replace('"dm"', '"psd"')
    assert len(graph_parser(both, input="mrp").sentences) == 30


def test_a_named_supplier_s_tokens_win(graph_model):
    words = twinarc.load(graph_model, supplier="en")("The ice cream pulled.").words
    assert [word.form for word in words] == ["The", "ice", "cream", "pulled", "."]


def test_convert_says_what_is_lost(graph_files, tmp_path):
    result = command("twinarc", "convert", graph_files["dev.mrp"], tmp_path / "out.xml")
    assert result.returncode == 0
    assert b"Lost in 30 of 30 graphs: the key 'time'." in result.stderr
    assert b"spacing" in result.stderr
    result = command("twinarc", "convert", graph_files["dev.sdp"], "--output", "sdp2014")
    assert result.stderr == b"Lost in 30 of 30 graphs: the node property 'frame'.\n"
    result = command("twinarc", "convert", graph_files["dev.sdp"], "-o", tmp_path / "out.mrp")
    assert (result.returncode, result.stderr) == (0, b"")


def test_convert_refuses_what_cannot_be_held_and_writes_nothing(graph_files, tmp_path):
    assert "SDP holds only" in twinarc_error("convert", graph_files["dev.mrp"], tmp_path / "a.sdp")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", ["bad.sdp", "bad.mrp", "bad.xml"])
@pytest.mark.parametrize("rest", [["convert", "--output", "mrp"], ["parse"], ["evaluate", "-"]])
def test_a_malformed_file_gets_its_line(tmp_path, name, rest):
    (tmp_path / name).write_text("\nnonsense\n")
    assert twinarc_error(rest[0], name, *rest[1:], cwd=tmp_path).startswith(f"{name}:2: ")


def test_enhanced_alone_builds_on_the_given_tree_and_leaves_it(graph_parser):
    given = rows("1 The", "2 cats _ _ _ _ 0 root", "3 pulled _ _ _ _ 2 odd")
    the, cats, pulled = graph_parser(given, input="conllu", tasks="enhanced").words
    assert [(word.head, word.deprel) for word in (the, cats, pulled)] == [
        (None, None),
        (0, "root"),
        (2, "odd"),
    ]
    assert the.enhanced
    assert (0, "root") in cats.enhanced
    assert (2, "odd") in pulled.enhanced


def test_evaluate_gives_the_share_of_connected_graphs(tmp_path):
    graphs = toy_dm(4, seed=1)
    graphs[0].edges.clear()
    write_graphs(graphs, "mrp", str(file := tmp_path / "dm.mrp"))
    assert json.loads(twinarc_output("evaluate", file, file, "--json"))["Connected"]["f1"] == 75
