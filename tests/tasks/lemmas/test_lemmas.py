import pytest
from hypothesis import example, given
from hypothesis import strategies as st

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


cells = st.text("abAB'İıßΣς ", min_size=1, max_size=6).filter(lambda text: text == text.strip())


@given(cells, cells)
@example("bAß", "BA")
def test_a_word_s_own_script_gives_its_lemma_and_is_a_candidate(form, lemma):
    script = edit_script(form, lemma)
    task = LemmaTask.of_scripts([Word(1, form, lemma)])
    assert script.apply(form) == lemma
    assert task.applicable([form])[0, task.scripts.index(script)]
