"""What the page's routes answer, without a browser."""

import json

import pytest

from twinarc.evaluation.selection import sentence_doubt

from support import rows, sentences_of

BANK = rows("# sent_id = a", "1 We we PRON _ _ 2 obj _ Confidence=High", "2 walked _ _ _ _ 0 root")


def opening(client, data, **parameters):
    return client.post("/page/open", params={"model": "en", **parameters}, content=data)


def entries(client, data, **parameters):
    response = opening(client, data, **parameters)
    assert response.status_code == 200, response.text
    return [entry for line in response.iter_lines() for entry in json.loads(line)["entries"]]


@pytest.mark.parametrize("name", ["", "a.conllu", "a.CONLL", "a.txt"])
@pytest.mark.parametrize("kind", ["text", "lines", "conllu"])
def test_a_treebank_is_kept_whatever_it_is_called(client, name, kind):
    (entry,) = entries(client, "\ufeff" + BANK.replace("\n", "\r\n"), name=name, input=kind)
    assert (entry["conllu"], entry["as_is"]) == (BANK, True)


def test_the_models_disagreements_with_a_treebank(client):
    request = {"model": "en", "entry": entries(client, BANK)[0]}
    card = client.post("/page/sentence", json=request).json()
    assert card["options"][0]["entry"]["conllu"] == BANK
    assert card["suggested"][0] == {"deprel": "nsubj"}
    assert "only in the file" in card["options"][0]["drawings"]["ud"]


def test_each_tree_has_its_own_doubt(client):
    (entry,) = entries(client, "I saw the man with the telescope.")
    card = client.post("/page/sentence", json={"model": "en", "entry": entry}).json()
    assert card["options"][0]["doubt"] == entry["doubt"]
    for option in card["options"]:
        (tree,) = sentences_of(option["entry"]["conllu"])
        assert option["doubt"] == pytest.approx(sentence_doubt(tree), abs=1e-3)


def test_a_name_is_never_looked_up_as_a_path(client, tmp_path):
    (tmp_path / "private.txt").write_text("Keep out.")
    assert [entry["text"] for entry in entries(client, "Go", name=str(tmp_path))] == ["Go"]


def test_markup_is_removed_from_a_file_and_not_from_pasted_text(client):
    assert entries(client, "<p>Go <b>now</b></p>", name="a.html")[0]["text"] == "Go now"
    assert entries(client, "<p>Go</p>", input="lines")[0]["text"] == "<p>Go</p>"


def test_a_long_input_comes_in_parts(client):
    parts = list(map(json.loads, opening(client, BANK * 500).iter_lines()))
    assert [part["done"] for part in parts] == [0.4, 0.8, 1]


@pytest.mark.parametrize(
    ("data", "parameters", "reason"),
    [
        (b"caf\xe9", {}, "not UTF-8"),
        ("Go".encode("utf-16-le"), {}, "not UTF-8"),
        (b" \n", {}, "no words"),
        (b"Go", {"input": "conllu"}, "choose “Running text” under Input."),
        (BANK * 300 + "1\tGo\n", {}, "line 1201: 2 columns"),
        (b'[{"a": 1}]', {"name": "a.json"}, "not prose"),
        (b"#SDP 2015\n", {"name": "a.txt"}, "twinarc show"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_refusal_gives_a_step_that_the_page_has(client, data, parameters, reason):
    response = opening(client, data, **parameters)
    assert response.status_code == 400
    assert reason in response.json()["detail"]
    assert "--" not in response.text


def edited(client, entry, *edits, model="en"):
    response = client.post("/page/edit", json={"model": model, "entry": entry, "edits": edits})
    assert response.status_code == 200, response.text
    return response.json()["entries"]


def test_an_entry_is_shown_as_it_was_stored_whatever_the_model_says_now(client):
    (entry,) = entries(client, "We walked.")
    entry["conllu"] = entry["conllu"].replace("nsubj", "iobj").replace("PRON", "X")
    card = client.post("/page/sentence", json={"model": "en", "entry": entry}).json()
    assert card["options"][card["rank"] - 1]["entry"] == entry


def test_every_changed_cell_is_named_and_drawn(client):
    (old,) = entries(client, "I saw her duck.")
    (new,) = edited(client, old, {"type": "cells", "word": 4, "cells": {"upos": "VERB"}})
    request = {"model": "en", "entry": new, "previous": [old]}
    changes = client.post("/page/sentence", json=request).json()["changes"]
    before, after = (sentences_of(entry["conllu"])[0].words for entry in (old, new))
    cells = ("lemma", "upos", "xpos", "feats", "head", "deprel")
    assert changes["cells"] == [
        {c: getattr(was, c) for c in cells if getattr(was, c) != getattr(now, c)}
        for was, now in zip(before, after, strict=True)
    ]
    assert "-NOUN +VERB" in changes["drawing"]
    assert "new xpos, feats" in changes["drawing"]


def test_a_treebank_s_new_words_get_only_the_columns_that_it_has(client):
    bank = rows("1 Wewalked odd X _ _ 0 root", "2 home odd X _ _ 1 dep")
    (entry,) = edited(client, *entries(client, bank), {"type": "split-token", "word": 1, "at": 2})
    assert entry["conllu"] == rows(
        "1 We we PRON _ _ 2 nsubj _ SetByHand=FORM|SpaceAfter=No",
        "2 walked walk VERB _ _ 0 root _ SetByHand=FORM",
        "3 home odd X _ _ 2 dep",
    )


def test_foreign_text_that_no_model_has_is_named(client):
    def foreign(text):
        return client.post("/page/foreign", json={"model": "en", "text": text}).json()

    german = "Gestern bin ich in den Laden gegangen und habe frisches Brot gekauft."
    assert foreign(german) == {"language": "de", "model": None, "pack": "multi"}
    assert foreign("Yesterday I went to the shop in Łódź and bought bread.") is None


def test_the_json_download_is_that_of_the_parser(client, served_graphs):
    text = "Lima's cats pulled the dog."
    request = {"model": "graphs", "entries": entries(client, text, model="graphs")}
    found = client.post("/page/sentences", json=request | {"output": "json"}).json()
    assert found == json.loads(served_graphs(text, confidence=True).to_json())["sentences"]
