"""Entities on the web page, with the toy model that finds them."""

import json

import pytest
from playwright.sync_api import expect

from support import rows, sentences_of
from support.entities import found
from support.page import button, card, column, downloaded, idle, opened, parse, reload, word

TEXT = "Oslo's dogs greeted the farmer."


@pytest.fixture(scope="module")
def served(serving, entity_model):
    with serving(f"--model={entity_model}") as (_, client):
        yield client


def entities(page):
    idle(page)
    return [found(each) for each in sentences_of(downloaded(page, "all as CoNLL-U")[1])]


def test_entities_are_drawn_corrected_split_undone_and_saved(browser, served):
    with opened(browser, served) as page:
        parse(page, TEXT)
        expect(page.locator(".drawing svg")).to_contain_text("LOC")
        assert column(page, "NER") == ["B-LOC", "_", "_", "_", "_", "B-PER", "_"]
        word(page, 1).click()
        page.locator(".entity summary").click()
        assert page.locator("#entities-labels option").all_text_contents() == ["LOC", "PER"]
        page.get_by_label("Its type").fill("ORG")
        page.get_by_label("Its last word").select_option("3")
        button(page, "Apply").click()
        expect(page.locator(".outcome")).to_contain_text("has the entity tag B-ORG, not B-LOC")
        expect(page.locator(".drawing svg")).to_contain_text("+ ORG ✓")
        corrected = [[("Oslo's dogs", "ORG"), ("farmer", "PER")]]
        assert entities(page) == corrected

        word(page, 3).click()
        page.locator(".boundaries summary").click()
        button(page, "Start a sentence here").click()
        expect(card(page, 2)).to_be_visible()
        assert entities(page) == [[("Oslo's", "ORG")], [("dogs", "ORG"), ("farmer", "PER")]]
        page.locator("#find").fill("entity:per")
        expect(page.locator("article:visible")).to_have_count(1)
        page.locator("#find").fill("")
        page.keyboard.press("Tab")
        page.keyboard.press("Control+z")
        expect(page.locator("article")).to_have_count(1)
        reload(page)
        assert entities(page) == corrected


def test_given_words_keep_their_own_entities(served):
    words = rows("1 Oslo _ _ _ _ _ _ _ NER=B-PER", "2 greeted", "3 the", "4 farmer")
    model = served.get("/models").json()["default_model"]
    reply = served.post("/page/open", params={"model": model}, content=words)
    asked = {"model": model, "entries": json.loads(reply.text)["entries"]}
    (entry,) = served.post("/page/sentences", json=asked).json()
    (sentence,) = sentences_of(entry["conllu"])
    assert (found(sentence), bool(sentence.root)) == ([("Oslo", "PER")], True)


def test_the_json_api_gives_rows_of_entities(served):
    reply = served.post(
        "/parse", json={"texts": ["", TEXT], "rows": ["entities", "triples"]}
    ).json()
    assert [(row["document"], row["text"], row["label"]) for row in reply["entities"]] == [
        ("2", "Oslo", "LOC"),
        ("2", "farmer", "PER"),
    ]
    assert [row["object_entity"] for row in reply["triples"]] == ["PER"]
