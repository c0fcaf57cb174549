import json

import pytest

import twinarc

from support import rows, sentences_of, twinarc_output

TEXT = "Zoë didn't go.\r\n\r\nIt's hers."


def test_a_parse_comes_back_with_its_offsets_and_trees(english, tmp_path):
    doc = english(TEXT, confidence=True, k_best=2)
    (tmp_path / "a.json").write_text(doc.to_json(), "utf-8")
    read = twinarc.read(tmp_path / "a.json")
    assert read.sentences == doc.sentences
    assert [TEXT[slice(*word.span)] for word in read[0]] == ["Zoë", "did", "n't", "go", "."]
    assert read.to_conllu() == doc.to_conllu()


def test_empty_nodes_survive_another_tools_layout(tmp_path):
    conllu = rows("1-2 du _ _ _ _ _ _ _ X=1", "1 de", "2 le", "2.1 _ go _ _ _ _ _ 1:conj")
    stored = json.loads(twinarc.Document(sentences_of(conllu)).to_json())
    (tmp_path / "a.json").write_text(json.dumps(stored, indent=2), "utf-8-sig", newline="\r\n")
    assert twinarc.read(tmp_path / "a.json").to_conllu() == conllu


def test_graphs_come_back(tmp_path):
    doc = twinarc.load("en-semantic", threads=1)(TEXT)
    (tmp_path / "a.json").write_text(doc.to_json(), "utf-8")
    read = twinarc.read(tmp_path / "a.json")
    assert (read.to_mrp("dm"), read.to_mrp("ucca")) == (doc.to_mrp("dm"), doc.to_mrp("ucca"))


def test_jsonl_has_each_records_own_offsets(tmp_path):
    (tmp_path / "in.csv").write_text("id,text\na,Go home.\nb,Stay.\n")
    twinarc_output("parse", "in.csv", "-o", "out.jsonl.gz", cwd=tmp_path)
    read = twinarc.read(tmp_path / "out.jsonl.gz")
    assert [(s.comment("newdoc id"), s.span) for s in read] == [("a", (0, 8)), ("b", (0, 5))]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"sentences"', '"text"', "not twinarc's JSON output"),
        ("\n]}", "", "not twinarc's JSON output"),
        ('"head": 0', '"head": 2', "sentence 1: a head"),
        ('"words": [1]', '"words": [2]', "sentence 1: the words' ids"),
        ('"graphs": {}', '"graphs": {"dm": 1}', "sentence 1: not an MRP graph"),
        ('"empty_nodes": []', '"empty_nodes": [{}]', "sentence 1: an empty node"),
    ],
)
def test_other_json_is_refused(tmp_path, old, new, message):
    text = twinarc.Document(sentences_of(rows("1 Go _ _ _ _ 0 root"))).to_json()
    (tmp_path / "a.json").write_text(text.replace(old, new))
    with pytest.raises(twinarc.InputError, match=f"a.json: {message}"):
        twinarc.read(tmp_path / "a.json")
