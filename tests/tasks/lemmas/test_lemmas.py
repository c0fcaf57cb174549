import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from msgspec.structs import replace

from twinarc import Word
from twinarc.tasks.lemmas.applicable import ScriptIndex
from twinarc.tasks.lemmas.edit_scripts import edit_script
from twinarc.tasks.lemmas.task import LemmaTask


@pytest.mark.parametrize(
    ("form", "lemma", "unseen", "expected"),
    [
        ("ponies", "pony", "Ferries", "ferry"),
        ("Americans", "American", "Kenyans", "Kenyan"),
        ("gemacht", "machen", "gesagt", "sagen"),
        ("was", "be", "WAS", "be"),
        ("PARIS", "Paris", "oslo", "Oslo"),
        ("ponies", "pony", "dogs", None),
        ("dogs", "dog", "s", None),
    ],
)
def test_scripts_carry_over_to_words_that_they_fit(form, lemma, unseen, expected):
    assert edit_script(form, lemma).apply(unseen) == expected


def test_the_candidates_are_the_scripts_that_apply():
    pairs = [
        ("ponies", "pony"),
        ("dogs", "dog"),
        ("gemacht", "machen"),
        ("'re", "be"),
        ("ca", "can"),
    ]
    task = LemmaTask.of_scripts([Word(1, form, lemma) for form, lemma in pairs])
    forms = ["Ferries", "s", "ies", "get", "gesagt", "’re", "they're", "x" * 50]
    expected = [[script.apply(form) is not None for script in task.scripts] for form in forms]
    assert task.applicable(forms).tolist() == expected


@pytest.mark.parametrize("form", ["Ferries", "dogs", "gesagt", "’re", "Straßes", "ßies"])
def test_the_index_finds_every_script_that_gives_a_lemma(form):
    pairs = ["ponies pony", "Ponies Pony", "cds CD", "dogs dog", "gemacht machen", "'re be"]
    scripts = LemmaTask.of_scripts([Word(1, *pair.split()) for pair in pairs]).scripts
    lemmas = [script.apply(form) for script in scripts]
    for lemma in {*filter(None, lemmas), "other"}:
        expected = [number for number, own in enumerate(lemmas) if own == lemma]
        assert sorted(ScriptIndex(scripts).giving(form, lemma)) == expected


@pytest.mark.parametrize(
    ("form", "lead", "expected"),
    [
        ("chased", 3, "chase"),
        ("chased", 5, "chas"),  # the network is too sure
        ("blogged", 3, "blogg"),  # neither is known
        ("bared", 3, "bar"),  # both are
    ],
)
def test_in_format_1_an_unknown_lemma_gives_way_to_a_close_known_one(form, lead, expected):
    pairs = [("walked", "walk"), ("chase", "chase"), ("bar", "bar"), ("bared", "bare")]
    words = [Word(1, *pair) for pair in [*pairs, ("Blogge", "Blogge")]]
    task = replace(LemmaTask.of_scripts(words), known=("bar", "bare", "chase", "walk"))
    odds = {edit_script("walked", "walk"): lead, edit_script("bared", "bare"): 0}
    scores = np.array([[odds.get(script, -20) for script in task.scripts]], np.float32)
    assert task.lemmas([Word(1, form)], scores.__getitem__) == [expected]


@pytest.mark.parametrize(("form", "expected"), [("moped", "moped"), ("me", "me"), ("’s", "'s")])
def test_a_word_is_not_cut_down_to_a_known_lemma_of_a_letter_or_two(form, expected):
    pairs = [("stopped", "stop"), ("mo", "mo"), ("’s", "'s"), ("me", "i")]
    words = [Word(1, *pair) for pair in pairs]
    task = replace(LemmaTask.of_scripts(words), known=("'s", "i", "mo", "stop"))
    scores = np.array([[1] + [0] * (len(task.scripts) - 1)], np.float32)
    assert task.lemmas([Word(1, form)], scores.__getitem__) == [expected]


cells = st.text("abAB'İıßΣς ", min_size=1, max_size=6).filter(lambda text: text == text.strip())


@given(cells, cells)
@example("bAß", "BA")
def test_a_word_s_own_script_gives_its_lemma_and_is_a_candidate(form, lemma):
    script = edit_script(form, lemma)
    task = LemmaTask.of_scripts([Word(1, form, lemma)])
    assert script.apply(form) == lemma
    assert task.applicable([form])[0, task.scripts.index(script)]
