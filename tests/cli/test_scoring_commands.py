import json

import pytest

from twinarc.formats.graph_files import write_graphs

from support import command, graphs, rows, twinarc_error, twinarc_output

GOLD = rows("1 Dogs _ _ _ _ 2 nsubj", "2 bark _ _ _ _ 0 root", "3 . _ _ _ _ 2 punct")
HOSTILE = "<script>\x1b[2J"


@pytest.fixture
def files(tmp_path):
    gold, system = tmp_path / "gold.conllx", tmp_path / "system.conllu"
    gold.write_text(GOLD * 8)
    system.write_text((GOLD * 8).replace("nsubj", HOSTILE))
    return gold, system


def test_a_report_in_the_terminal_and_on_a_page(files, tmp_path):
    shown = twinarc_output("evaluate", *files, "--report", "-o", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    for title in ("By relation", "By arc length", "By sentence length", "Commonest confusions"):
        assert title in shown
        assert title in page
    assert r"nsubj -> <script>\x1b[2J" in shown
    assert page.count("<svg") == 4
    assert not any(part in page for part in ("<script", "\x1b", "src=", "href="))


def test_a_report_as_json(files):
    report = json.loads(twinarc_output("evaluate", *files, "--report", "--json"))["report"]
    assert report["relations"]["nsubj"]["recall"] == 0
    assert report["confusions"] == [{"gold": "nsubj", "system": HOSTILE, "total": 8, "attached": 8}]


def test_no_punct(files):
    flags = ["--no-punct", "--length-boundary", "3", "--json"]
    scores = json.loads(twinarc_output("evaluate", *files, *flags))
    expected = {"UAS": 100, "LAS": 50, "UAS n>=3": 100, "LAS n>=3": 50, "LA-right-heads": 50}
    assert {name: score["f1"] for name, score in scores.items()} == expected


def test_a_model_labels_gold_heads_even_where_they_are_no_tree(tmp_path):
    gold = tmp_path / "gold.conll"
    two_roots = rows("1 Go _ _ _ _ 0 ROOT", "2 on _ _ _ _ 0 ROOT")
    gold.write_text(rows("1 The _ _ _ _ 0 ROOT", "2 dog _ _ _ _ 1 dep") + two_roots)
    flags = ["-m", "en", "--threads", "1", "--no-punct", "--json", "--counts"]
    scores = json.loads(twinarc_output("evaluate", gold, *flags))
    assert scores["LA-gold-heads"]["gold"] == 3 > scores["UAS"]["correct"]


def test_compare_trees(files):
    gold, system = files
    flags = ["--no-punct", "--json", "--samples", "199"]
    results = json.loads(twinarc_output("compare", gold, system, gold, *flags))
    gain = {"a": 50, "b": 100, "difference": 50, "interval": [50, 50], "p_value": 0.01}
    assert (results["LAS"], results["UAS"]["p_value"]) == (gain, 1)


def test_graphs_are_compared_and_reported(tmp_path):
    made, gold, system = graphs.toy_dm(6, seed=1), tmp_path / "gold.mrp", tmp_path / "system.sdp"
    write_graphs(made, "mrp", str(gold))
    for graph in made:
        graph.edges[0].label = "ARG3"
    write_graphs(made, "sdp", str(system))
    table = twinarc_output("compare", gold, gold, system, "--samples", "199").splitlines()
    metric, _, _, difference, _, _, p_value = table[1].split()
    assert (metric, p_value) == ("LF", "0.0100")
    assert float(difference) < 0
    assert "-> ARG3" in twinarc_output("evaluate", gold, system, "--report")
    assert "not graphs" in twinarc_error("compare", gold, gold, system, "--no-punct", status=2)


def test_wrong_calls(files):
    assert "FILE.html" in twinarc_error("evaluate", *files, "-o", files[0], status=2)
    assert "standard input" in twinarc_error("compare", files[0], "-", "-", status=2)
    assert "trees" in twinarc_error("convert", files[0], "--output", "mrp", status=2)


def test_convert_between_treebank_formats():
    flags = ["--input", "conllu", "--output", "conllx"]
    result = command("twinarc", "convert", "-", *flags, stdin="# sent_id = 1\n" + GOLD)
    assert result.stdout.decode() == GOLD
    assert result.stderr == b"Lost in 1 of 1 sentences: comments.\n"


def test_a_report_page_has_examples_of_each_confusion(files, tmp_path):
    twinarc_output("evaluate", *files, "-o", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert page.count("<mark>Dogs</mark> bark .") == 3
    assert "Gold: nsubj of “bark”. System: &lt;script&gt;" in page
