"""With no model named, foreign text goes to an installed pack."""

import json
import pickle
import warnings

import pytest

import twinarc
from twinarc.formats.text import Passage
from twinarc.model import defaults
from twinarc.model.folder import ModelFolder

from support import rows, run_twinarc

GERMAN = "Der Hund hat gestern im Garten gespielt."
ENGLISH = "The committee met on Monday, and agreed to publish the report in the spring."
FRENCH = "Nous avons mangé du poisson au bord de la rivière."


@pytest.fixture(autouse=True)
def pack(monkeypatch, bilingual_model):
    specs = {str(bilingual_model): ModelFolder.open(bilingual_model).spec}
    monkeypatch.setattr(defaults, "_pack_specs", lambda: specs)


@pytest.fixture(scope="module")
def default():
    return twinarc.load(threads=1)


def test_each_document_gets_the_model_that_has_its_language(default, english, bilingual):
    with warnings.catch_warnings(action="error"):
        found = list(default.pipe([ENGLISH, GERMAN, ENGLISH]))
    assert found == [english(ENGLISH), bilingual(GERMAN), english(ENGLISH)]
    assert pickle.loads(pickle.dumps(default))(GERMAN) == found[1]


def test_given_words_go_there_too(default, bilingual):
    assert default([GERMAN.split()]) == bilingual([GERMAN.split()])


@pytest.mark.parametrize("name", ["de", "de-AT", "German"])
def test_a_sentence_goes_where_its_comment_says(default, english, bilingual, name):
    opening, short = english(ENGLISH).to_conllu() * 30, rows(f"# lang = {name}", "1 Er", "2 geht")
    found = default(opening + short, input="conllu")
    assert found[-1] == bilingual(short, input="conllu")[0]
    assert found[0] == english(opening, input="conllu")[0]
    (kept,) = english(short, input="conllu")
    assert kept.notices == [f"the model has no language {name!r}, so it parsed this as en."]


def test_a_comment_that_names_the_model_s_language_is_no_news(english):
    assert not english(rows("# lang = en-GB", "1 Go"), input="conllu")[0].notices


def test_lines_of_several_languages_go_to_their_packs(monkeypatch):
    codes = dict.fromkeys(["de", "fr", "es", "zh"], "multi")
    monkeypatch.setattr("twinarc.jobs.model.pack_languages", lambda: codes)
    text = f"{GERMAN}\n{FRENCH}\nLa vecina compró pan en el mercado.\n他今天很忙，所以没有来上课。"
    marked = twinarc.load()._model.with_languages([Passage(text, 0, 1, None, True)], None)
    assert [passage.language for passage in marked] == list(codes)


@pytest.mark.parametrize(
    "parse",
    [
        lambda default: default(FRENCH),
        lambda default: default(GERMAN, language="en"),
        lambda _: twinarc.load("en")(GERMAN),
    ],
    ids=["no pack has it", "a language is named", "a model is named"],
)
def test_otherwise_there_is_a_notice(default, parse):
    with pytest.warns(twinarc.Notice, match="another language"):
        document = parse(default)
    assert len(document.notices) == 1
    assert document.sentences[0].language == "en"


@pytest.mark.parametrize("command", ["parse", "show"])
def test_the_commands_do_the_same(command, tmp_path):
    path = tmp_path / "reviews.jsonl"
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in (ENGLISH, GERMAN)))
    given = [path] if command == "parse" else ["--text", GERMAN]
    assert run_twinarc(command, *given).stderr == b""
    assert b"another language (de)" in run_twinarc(command, *given, "-m", "en").stderr


def test_a_record_too_short_to_tell_follows_the_foreign_one_before_it(default, tmp_path):
    texts = [GERMAN, "", "Sehr schön", GERMAN, "Five stars", ENGLISH, "Xyzzy", GERMAN]
    (tmp_path / "a.jsonl").write_text("".join(json.dumps({"text": t}) + "\n" for t in texts))
    (tmp_path / "b.txt").write_text("Xyzzy")
    with pytest.warns(twinarc.Notice, match="an empty record"):
        # Each record's first sentence, since the toy pack may cut a text anywhere.
        found = [s.language for s in default.stream(tmp_path) if s.surface[0] == 0]
    assert found == ["de", "de", "de", "en", "en", "en", "de", "en"]
    assert [document[0].language for document in default.pipe([GERMAN, "Xyzzy"])] == ["de", "en"]
