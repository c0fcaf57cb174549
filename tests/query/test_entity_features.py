"""Searching for entities."""

import json

import pytest

import twinarc

from support import ROOT, rows, sentences_of, twinarc_error, twinarc_output

BANK = rows(
    "1 New _ _ _ _ 2 amod _ NER=B-LOC",
    "2 York _ _ _ _ 3 nsubj _ NER=I-LOC",
    "3 sued sue _ _ _ 0 root",
    "3.1 sued",
    "4 Acme _ _ _ _ 3 obj _ NER=B-ORG",
    "",
    "1 Go _ _ _ _ 0 root",
    "",
    "1-2 Acme's _ _ _ _ _ _ _ ner=S-ORG",
    "1 Acme _ _ _ _ 0 root",
    "2 's _ _ _ _ 1 case",
)


def searched(request, *options):
    return twinarc_output("search", request, *options, stdin=BANK)


def test_a_word_matches_by_its_entity_s_type():
    assert searched("pattern { W [entity=LOC] }", "--by=W.form") == "New\t1\nYork\t1\n"
    assert searched("pattern { W [form=Go|sued|Acme, !entity] }", "--count") == "3\n"


def test_each_entity_is_counted_and_listed_once():
    assert searched("pattern { E [entity_head] }", "--by=E.entity") == "ORG\t2\nLOC\t1\n"
    listed = searched("pattern { E [entity_head] }", "--by=E.entity_text")
    assert listed == "Acme\t1\nAcme's\t1\nNew York\t1\n"


def test_a_match_gives_the_whole_name():
    request = "pattern { V -[nsubj]-> S; V -[obj]-> O; S.entity <> O.entity }"
    (match,) = twinarc.search(request, sentences_of(BANK))
    assert (match.value("S.entity_text"), match.value("V.entity")) == ("New York", None)
    (described,) = json.loads(searched(request, "--json"))
    assert described["nodes"]["O"]["entity"] == "ORG"


def test_a_treebank_s_own_key_stays_its_own():
    (sentence,) = sentences_of(rows("1 Acme _ _ _ _ 0 root _ entity=e1|NER=B-ORG"))
    assert len(twinarc.Query("pattern { W [entity=e1] }").matches(sentence)) == 1


@pytest.mark.parametrize(
    "asked", [["pattern { E [entity] }"], ["pattern { E [] }", "--by=E.entity"]]
)
def test_a_model_with_no_entities_is_refused(asked):
    model = ROOT / "tests/promises/format-2/model"
    said = twinarc_error("search", *asked, "--model", model, stdin="Go.", status=2)
    assert "finds no entities" in said
