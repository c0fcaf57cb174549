import copy
import pickle

import pytest

import twinarc
from twinarc import Document, Sentence
from twinarc.columns import Columns, ColumnSentence, column, fill, spelling, word_count

from support import rows, twinarc_output


def unmade():
    """Two multiword tokens, of three words and of two, around a plain one."""
    tight = "SpaceAfter=No"
    columns = Columns(
        ["Dámelo", "hoy", "al", "!"],
        starts=[10, 17, 21, 23],
        ends=[16, 20, 23, 24],
        miscs=[None, None, tight, None],
        multiword={0: ["Da", "me", "lo"], 2: ["a", "el"]},
    )
    return ColumnSentence(columns, ["# note"], "a.txt")


@pytest.fixture(params=["columns", "objects"])
def sentence(request):
    return unmade() if request.param == "columns" else unmade().ordinary()


def test_both_kinds_are_read_filled_and_written_alike(sentence):
    kind = type(sentence)
    assert (word_count(sentence), sentence.span) == (7, (10, 24))
    assert spelling(sentence) == "Dámelo hoy al!"
    assert column(sentence, "head") == [None] * 7
    fill(sentence, "head", [0, 1, 1, 1, 6, 1, None])
    assert sentence.to_conllu() == "# note\n" + rows(
        "1-3 Dámelo",
        "1 Da _ _ _ _ 0",
        "2 me _ _ _ _ 1",
        "3 lo _ _ _ _ 1",
        "4 hoy _ _ _ _ 1",
        "5-6 al _ _ _ _ _ _ _ SpaceAfter=No",
        "5 a _ _ _ _ 6",
        "6 el _ _ _ _ 1",
        "7 !",
    )
    assert type(sentence) is kind


def test_asking_for_a_word_makes_an_ordinary_sentence_with_all_that_was_filled():
    sentence = unmade()
    fill(sentence, "lemma", list("abcdefg"))
    word = sentence.words[5]
    assert type(sentence) is Sentence
    assert (word.id, word.form, word.lemma, word.span) == (6, "el", "f", (21, 23))
    assert word.sentence is sentence
    assert word.token is sentence.tokens[2]
    word.lemma = "changed"
    assert "\tchanged\t" in sentence.to_conllu()


def test_new_tokens_replace_the_columns():
    sentence = unmade()
    sentence.tokens = unmade().tokens[:1]
    assert sentence.text == "Dámelo"


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda own: pickle.loads(pickle.dumps(own))])
def test_columns_travel_as_columns(copied):
    sentence = unmade()
    sentence.line, sentence.surface = 3, (10, "Dámelo hoy al!")
    fill(sentence, "upos", ["X"] * 7)
    other = copied(sentence)
    assert type(other) is type(sentence) is ColumnSentence
    assert (other.line, other.surface, other.source) == (3, sentence.surface, "a.txt")
    assert other == sentence != unmade()


TEXT = """I don't know who'd pay the man that lives in the U.S.

"She can't, won't and isn't going to Washington, D.C." They left because of the rain and the wind.
"""


@pytest.mark.parametrize("threads", ["1", "2"])
@pytest.mark.parametrize("tasks", ["tokens,tags,lemmas,tree,enhanced", "lemmas", "enhanced"])
def test_the_command_writes_as_python_does_with_no_objects(english, monkeypatch, threads, tasks):
    expected = english(TEXT, tasks=tasks).to_conllu()
    monkeypatch.delattr(Columns, "word_objects")
    assert twinarc_output("parse", "--threads", threads, "--tasks", tasks, stdin=TEXT) == expected


def test_callers_get_only_ordinary_sentences(english, tmp_path):
    (file := tmp_path / "a.txt").write_text(TEXT)
    (piped,) = english.pipe([TEXT], processes=2)
    found = [*english(TEXT).sentences, *piped.sentences, *english.stream(file)]
    assert set(map(type, found)) == {twinarc.Sentence}


@pytest.mark.parametrize("tasks", ["tags", "lemmas", None])
def test_a_sentence_with_no_words_is_passed_on(english, tasks):
    assert english(Document([Sentence([])]), tasks=tasks).sentences == [Sentence([])]
