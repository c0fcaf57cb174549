import json

import pytest

import twinarc
from twinarc.formats.iob2 import read_iob2
from twinarc.scoring import Score
from twinarc.scoring.entities import entity_counts, evaluate_entities

from support import twinarc_error, twinarc_output
from support.entities import found, marked

GOLD = ["Coca-Cola B-ORG", "'s O", "", "Ada B-PER", "King I-PER", "Oslo B-LOC"]


def test_spans_are_compared_by_their_characters():
    system = marked(
        *("1 Coca NER=B-ORG", "2 - NER=I-ORG", "3-4 Cola's _", "3 Cola NER=I-ORG", "4 's _"),
        *("5 Ada NER=B-PER", "6 King _", "7 Oslo NER=B-ORG"),
    )
    gold = list(read_iob2(GOLD))
    assert evaluate_entities(gold, [system]) == {
        "Entities": Score(1, 3, 3),
        "Entities-LOC": Score(0, 1, 0),
        "Entities-ORG": Score(1, 1, 2),
        "Entities-PER": Score(0, 1, 1),
    }
    assert entity_counts(gold, [system]) == {0: Score(1, 1, 1), 1: Score(0, 2, 2)}


@pytest.fixture
def gold(entity_model, tmp_path):
    twinarc_output("convert", entity_model / "dev.conllu", tmp_path / "dev.iob2")
    return tmp_path / "dev.iob2"


def scores(*arguments, **options):
    return json.loads(twinarc_output("evaluate", *arguments, "--json", **options))


@pytest.mark.parametrize("way", [(), ("--raw",)])
def test_a_model_scores_alike_on_iob2_and_on_marks(way, entity_model, gold):
    alone = scores(gold, "-m", entity_model, *way)
    with_trees = scores(entity_model / "dev.conllu", "-m", entity_model, *way)
    assert list(alone) == ["Entities", "Entities-LOC", "Entities-PER"]
    assert alone["Entities"]["f1"] > 95
    assert "LAS" in with_trees
    assert alone.items() < with_trees.items()


def test_the_model_never_sees_the_gold_marks(entity_model, toy_model, gold):
    gold.write_text(gold.read_text().replace("-LOC", "-TOWN"))
    assert scores(gold, "-m", entity_model)["Entities-TOWN"]["recall"] == 0
    assert "Entities" not in scores(entity_model / "dev.conllu", "-m", toy_model)
    assert "does not predict" in twinarc_error("evaluate", gold, "-m", toy_model, status=2)


def test_files_of_either_kind_are_scored_and_compared(entity_model, toy_files, gold, tmp_path):
    marks = entity_model / "dev.conllu"
    assert scores(gold, "-", stdin=marks.read_text())["Entities"]["f1"] == 100
    assert "no entity is marked" in twinarc_error("evaluate", gold, toy_files[1])
    (worse := tmp_path / "worse.iob2").write_text(gold.read_text().replace("B-LOC", "O"))
    compared = json.loads(twinarc_output("compare", gold, worse, marks, "--samples=100", "--json"))
    assert list(compared) == ["Entities"]
    assert compared["Entities"]["a"] == pytest.approx(scores(gold, worse)["Entities"]["f1"])
    assert compared["Entities"]["b"] == 100


def test_json_lists_entities_where_they_were_sought(entity_parser, toy_parser, tmp_path):
    text = "Lima's cats pulled the dog. The cats pulled the dog."
    (path := tmp_path / "a.json").write_text(entity_parser(text).to_json())
    first, second = json.loads(path.read_text())["sentences"]
    assert first["entities"] == [{"text": "Lima", "label": "LOC", "span": [0, 4], "words": [1]}]
    assert second["entities"] == []
    assert found(twinarc.read(path)) == [("Lima", "LOC")]
    assert twinarc.read(path).to_json() == path.read_text()
    assert "entities" not in json.loads(toy_parser(text).to_json())["sentences"][0]
