"""Choosing the language, with a model of toy English and toy German."""

import json
import pickle

import pytest

import twinarc
from twinarc.errors import InputError, ModelError, UsageError
from twinarc.evaluation.review import review
from twinarc.evaluation.selection import candidates
from twinarc.formats.files import TextFile
from twinarc.formats.inputs import DocumentStart, Failure
from twinarc.formats.text import Passage
from twinarc.language.runs import in_language_runs
from twinarc.model import defaults
from twinarc.model.language_codes import stated_codes

from support import assert_nothing_lost, run_twinarc, sentences_of, toy, twinarc_output

GERMAN = "Der Lehrer sucht den Hund im Garten."
ENGLISH = "The farmer followed the horses."
HUNGARIAN = "Tegnap este elmentünk a gyerekekkel a moziba egy új filmre."


def languages(document):
    return [sentence.language for sentence in document.sentences]


def runs(*paragraphs):
    passages = [Passage(text, 0, 1, None, True) for text in paragraphs]
    return [each.language for each in in_language_runs(passages, ["en", "de", "nl"])]


@pytest.mark.parametrize("gap", ["\n\n", "\n", " \r\n"])
def test_each_paragraph_or_line_is_parsed_in_its_own_language(bilingual, gap):
    text = gap.join([GERMAN, ENGLISH, GERMAN])
    document = bilingual(text)
    assert languages(document) == ["de", "en", "de"]
    assert_nothing_lost(text, document)
    assert [s.line for s in document.sentences] == [1 + n * gap.count("\n") for n in range(3)]
    assert [s.starts_paragraph for s in document.sentences] == [True, *[gap == "\n\n"] * 2]
    assert [word.form for word in document.words[5:7]] == ["in", "dem"]
    assert f"# text = {GERMAN}\n# lang = de\n" in document.to_conllu()
    assert json.loads(document.to_json())["sentences"][1]["language"] == "en"


def test_a_heading_or_a_number_follows_its_neighbours():
    assert runs("Shopping") == ["en"]
    assert (
        runs("Shopping", "2024", GERMAN, "https://example.org/the-best-of-the-year") == ["de"] * 4
    )


def test_wrapped_prose_keeps_one_language_in_mid_sentence(bilingual):
    text = f"{GERMAN} {GERMAN[:-1]} und singt\nthe long and winding road that leads\nzu sich."
    assert set(languages(bilingual(text))) == {"de"}


def records(*texts, source=None):
    passages = (Passage(text, 0, 1, source, True) for text in texts)
    return [item for passage in passages for item in (DocumentStart(""), passage)]


def chosen(items):
    found = in_language_runs(items, ["de", "en", "fr", "nl", "no"])
    return [each.language for each in found if isinstance(each, Passage)]


UNCLEAR = ["Excellent service", "Works fine.", "Horrible", "10/10"]


def test_a_record_too_short_to_tell_takes_the_prevailing_language():
    assert "en" not in {chosen(records(text))[0] for text in UNCLEAR[:2]}
    assert chosen(records(*UNCLEAR, "The kettle came on time and works well.")) == ["en"] * 5


def test_a_clear_record_decides_for_itself():
    found = chosen(records(*[ENGLISH] * 50, "Sehr gut", "Très bien", *UNCLEAR))
    assert found[50:] == ["de", "fr", *["en"] * 4]


def test_the_prevailing_language_outlasts_a_block_but_not_its_file():
    long = records(*[GERMAN * 20] * 30, "10/10", source="a.csv")
    other = records("10/10", ENGLISH, source="b.csv")
    assert chosen(long + other)[-3:] == ["de", "en", "en"]


def test_the_inputs_of_a_pipe_are_one_stream(bilingual):
    for clear, language in ((GERMAN, "de"), (ENGLISH, "en")):
        assert list(map(languages, bilingual.pipe(["Hotel", clear, clear]))) == [[language]] * 3


def test_what_was_read_before_an_error_is_kept():
    def items():
        yield Passage(GERMAN, 0, 1, None, True)
        yield Failure(InputError("the rest is damaged"))

    found = in_language_runs(items(), ["en", "de"])
    assert next(found).language == "de"
    assert str(next(found).error) == "the rest is damaged"


@pytest.mark.parametrize(
    "name", ["de", "DE", " de", "de-AT", "de_CH", "deu", "ger", "German", "de_toy", "german-toy"]
)
def test_a_named_language_wins_over_the_text(bilingual, name):
    assert languages(bilingual(ENGLISH, language=name)) == ["de"]


def test_a_call_may_overrule_the_parser_s_language_which_pickles(bilingual_model):
    parser = pickle.loads(pickle.dumps(twinarc.load(bilingual_model, language="de")))
    assert (parser.language, parser.languages) == ("de", ("en", "de"))
    assert languages(parser(ENGLISH)) == ["de"]
    assert languages(parser(ENGLISH, language="auto")) == ["en"]


@pytest.mark.parametrize("name", ["fr", "nl", "", "de,en", "Klingon speech", 7])
def test_a_language_that_the_model_lacks_is_refused(bilingual, name):
    with pytest.raises(UsageError, match="language"):
        bilingual(GERMAN, language=name)


def test_a_sentence_s_own_comment_wins_and_stays_as_it_is(bilingual):
    given = sentences_of(toy.german(3, seed=1))
    given[0].comments.append("# lang = en-GB")
    given[2].comments.append("# lang = pl")
    first, second, third = bilingual(twinarc.Document(given), language="de").sentences
    assert [s.language for s in (first, second, third)] == ["en-GB", "de", "pl"]
    assert [s.words[1].xpos == "NN" for s in (first, second, third)] == [False, True, True]
    assert not first.notices
    assert third.notices == ["the model has no language 'pl', so it parsed this as de."]
    assert given[1].language is None


def test_a_model_of_one_language_writes_a_comment_only_when_told(english, bilingual):
    parsed = english(GERMAN)
    assert languages(parsed) == ["en"]
    assert "# lang" not in parsed.to_conllu()
    assert "# lang = en\n" in english(ENGLISH, language="eng").to_conllu()
    assert languages(bilingual(parsed)) == ["de"]


def test_a_language_chooses_an_installed_model_or_says_how_to_get_one(bilingual_model, monkeypatch):
    monkeypatch.setattr(defaults, "installed_packs", dict)
    assert defaults.default_model(None, "English") == "en"
    with pytest.raises(ModelError, match=r"no installed model .*'de'.*pip install ./packs/multi"):
        twinarc.load(language="de")
    monkeypatch.setattr(defaults, "installed_packs", lambda: {"broken": "a", "two": "b"})
    monkeypatch.setattr(defaults, "pack_folder", {"a": "nowhere", "b": bilingual_model}.get)
    chosen = [defaults.default_model(None, name) for name in ("de", "auto", "en", None)]
    assert chosen == ["two", "two", "en", "en"]


def test_exceptions_confidence_and_the_decoder_reach_each_treebank(bilingual_model):
    options = {"exceptions": {"tokens": ["im"], "lemmas": {"Hund": "Köter"}}, "decoder": "eisner"}
    parser = twinarc.load(bilingual_model, threads=1, **options)
    (sentence,) = parser(GERMAN, confidence=True, k_best=2).sentences
    assert (sentence.words[4].lemma, sentence.words[5].form) == ("Köter", "im")
    assert 0 < sentence.confidence <= 1
    assert parser.of_treebank("de_toy").spec.tree.decoder == "eisner"


def test_review_judges_each_sentence_by_its_own_treebank(bilingual_model):
    given = sentences_of(toy.german(5, seed=7) + toy.treebank(5, seed=7))
    given[1].words[4].deprel = "nsubj"
    doubt, *_ = review(twinarc.load(bilingual_model, tasks="tags,tree", threads=1), given)
    assert (doubt.sentence, doubt.word, doubt.suggested["deprel"]) == ("de-1", 5, "obj")


def test_worker_processes_write_what_one_thread_does(bilingual_model, tmp_path):
    path = tmp_path / "mixed.txt"
    paragraphs = f"Hotel\n\n{GERMAN} {GERMAN}\n\n{ENGLISH}\n\n" * 500
    path.write_text(paragraphs + f"{GERMAN}\n{ENGLISH}\n" * 2000, "utf-8")
    arguments = "parse", path, "--model", bilingual_model, "--tasks", "tokens", "--threads"
    one, two = (twinarc_output(*arguments, threads) for threads in "12")
    assert one == two
    assert [s.language for s in sentences_of(one)[-4000:]] == ["de", "en"] * 2000


@pytest.mark.parametrize(
    ("text", "options", "advice"),
    [
        (
            HUNGARIAN,
            [],
            "(hu) than the model two has, so its analysis will be wrong. `twinarc train`",
        ),
        (GERMAN * 2, ["--language", "en"], "than --language says (en)"),
        (f"{GERMAN}\n\n{ENGLISH}", [], None),
    ],
)
def test_text_in_none_of_the_languages_gets_one_warning(bilingual_model, text, options, advice):
    result = run_twinarc("parse", "--model", bilingual_model, *options, stdin=text)
    assert result.returncode == 0
    warnings = result.stderr.decode().splitlines()
    assert [advice in warning for warning in warnings] == [True] * bool(advice)


def test_sentences_that_state_their_language_get_no_warning(bilingual_model):
    given = toy.german(9, seed=1).replace("# text", "# lang = de\n# text")
    arguments = "--model", bilingual_model, "--language", "en", "--input", "conllu"
    assert run_twinarc("parse", *arguments, stdin=given).stderr == b""


def test_a_long_paragraph_is_not_judged_by_its_start_alone():
    assert runs(f"{ENGLISH} " * 14 + f"{GERMAN} " * 60) == ["de"]


def test_select_judges_a_short_sentence_by_its_neighbours(bilingual, tmp_path):
    path, short = tmp_path / "pool.conllu", "1\tShopping" + "\t_" * 8 + "\n\n"
    path.write_text(toy.german(2, seed=1) + short, "utf-8")
    found = candidates(bilingual, TextFile(path), None, lambda _: None)
    assert [each.parse.language for each in found] == ["de"] * 3


def test_validate_takes_the_labels_of_the_named_language(bilingual_model):
    def status(*options):
        given = toy.german(3, seed=1)
        return run_twinarc("validate", "-", "-m", bilingual_model, *options, stdin=given).returncode

    assert [status(), status("--language", "de"), status("--language", "en")] == [0, 0, 1]


@pytest.mark.parametrize(
    ("stated", "codes"),
    [
        ("de, en", ("de", "en")),
        ("pt-BR", ("pt-BR",)),
        ("English", ("en",)),
        ("EN, Hebrew, Old French", ("en", "he", "fro")),
        ("the speech of my village", ()),
    ],
)
def test_a_card_may_state_its_language_in_words(stated, codes):
    assert stated_codes(stated) == codes
