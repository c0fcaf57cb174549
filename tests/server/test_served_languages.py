import json
import os

import pytest

from support import sentences_of

ENGLISH = "The farmer followed the horses."
GERMAN = "Der Lehrer sucht den Hund, weil er ihn seit gestern nicht mehr gesehen hat."


@pytest.fixture(scope="module")
def both(serving, bilingual_model):
    with serving("--model=en-fast", f"--model={bilingual_model}") as (_, client):
        yield client


def test_the_languages_are_listed(both):
    assert both.get("/models").json()["languages"] == {"en-fast": ["en"], "two": ["de", "en"]}


@pytest.mark.parametrize(
    "name", ["german", "de", "deu", "ger", "de_toy", "german-toy", "german-toy-ud-2.15-241121"]
)
def test_udpipe_s_names_choose_the_model_and_the_language(both, name):
    fields = {"data": ENGLISH, "model": name, "tokenizer": "", "tagger": ""}
    reply = both.post("/process", data=fields).json()
    assert reply["model"] == "two"
    assert [sentence.language for sentence in sentences_of(reply["result"])] == ["de"]


@pytest.mark.parametrize(
    ("fields", "model", "language"),
    [
        ({}, "en-fast", None),
        ({"model": "english"}, "en-fast", None),
        ({"language": "de"}, "two", "de"),
        ({"language": "auto"}, "two", "en"),
        ({"model": "two"}, "two", "en"),
    ],
)
def test_a_request_s_language_chooses_a_model_that_has_it(both, fields, model, language):
    reply = both.post("/parse", json={"text": ENGLISH, **fields}).json()
    assert (reply["model"], reply["sentences"][0].get("language")) == (model, language)


def test_a_language_that_no_model_has_is_refused(both):
    reply = both.post("/parse", json={"text": ENGLISH, "language": "fi"})
    assert reply.status_code == 400
    assert "no language 'fi'. Choose from: de, en" in reply.json()["detail"]


def test_foreign_text_goes_to_a_pack_unless_a_model_is_named(serving, bilingual_site, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(bilingual_site), prepend=os.pathsep)
    fields = {"data": GERMAN, "tokenizer": "", "tagger": "", "parser": ""}
    with serving() as (_, client):
        routed = client.post("/process", data=fields).json()
        named = client.post("/process", data=fields | {"model": "english"})
        english = client.post("/process", data=fields | {"data": ENGLISH}).json()
        as_json = [
            client.post("/parse", json={"text": GERMAN, **own}).json()
            for own in ({}, {"model": "en"})
        ]
        page = client.post("/page/open?name=a.txt&input=text&model=en", content=GERMAN)
    assert (routed["model"], english["model"], named.json()["model"]) == ("two", "en", "en")
    assert {sentence.language for sentence in sentences_of(routed["result"])} == {"de"}
    assert "notices" not in routed | english
    (notice,) = named.json()["notices"]
    assert "another language (de)" in notice
    assert json.loads(named.headers["twinarc-notices"]) == [notice]
    assert [(each["model"], each["notices"]) for each in as_json] == [("two", []), ("en", [notice])]
    assert "Lehrer" in page.text
    assert "lang = de" not in page.text
