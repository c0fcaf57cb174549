import numpy as np
import pytest
from msgspec.structs import replace

from twinarc import Word
from twinarc.formats.lexicon import LexiconEntry
from twinarc.tasks.base import merged
from twinarc.tasks.lemmas.dictionary import Dictionary, Tag
from twinarc.tasks.lemmas.edit_scripts import edit_script
from twinarc.tasks.lemmas.task import LemmaTask

from support import sentences_of
from support.lemmas import lemmas_of

PAST, BASE = Tag("VERB", "VBD", ""), Tag("VERB", "VB", "")
NAME, NUMBER = Tag("PROPN", "NNP", ""), Tag("NUM", "CD", "")


def words(tag, pairs):
    return [Word(1, *(pair.split(":") * 2)[:2], *tag) for pair in pairs.split()]


TREEBANK = [
    *words(PAST, "walked:walk talked:talk parked:park worked:work joined:join rained:rain"),
    *words(PAST, "moved:move loved:love saved:save proved:prove mined:mine lined:line"),
    *words(PAST, "saw:see was:be lay:lie lay:lay"),
    *words(BASE, "saw walk move see lose"),
    *words(NAME, "Jan.:January Oslo Lima Rome Cairo"),
    *words(NUMBER, "1,000:1000 2,500:2500 10,200:10200 7,750:7750 12 7 1999 350 41 8 9 10 11 13"),
    Word(1, "loose", "lose", "VERB", "VB", "Typo=Yes"),
    *sentences_of(
        "1\tDana\tDanaRoe@mail\tPROPN\tNNP\tTypo=Yes\t0\troot\t_\t_\n"
        "2\tRoe@mail\t_\tX\tADD\t_\t1\tgoeswith\t_\t_\n\n"
    )[0].words,
]
LEXICON = [
    LexiconEntry("woke", "wake", "VERB", 1),
    LexiconEntry("finned", "fin", "VERB", 1),
    LexiconEntry("smote", "smite", "", 1),
    *(LexiconEntry(lemma, lemma, "VERB", 1) for lemma in ("rake", "fine", "loose")),
]
DICTIONARY = Dictionary.learn(TREEBANK, LEXICON, tagged=True)


def best(form, tag, dictionary=DICTIONARY):
    found = dictionary.candidates(form, tag)
    return max(found, key=found.get)


@pytest.mark.parametrize(
    ("form", "tag", "lemma"),
    [
        ("saw", PAST, "see"),
        ("saw", BASE, "saw"),
        ("SAW", PAST, "see"),
        ("woke", PAST, "wake"),
        ("woke", BASE, "wake"),  # the tag is wrong, and there is no such lemma
        ("smote", PAST, "smite"),  # the lexicon gives it no tag
        ("raked", PAST, "rake"),  # its ending says "rak", and the lexicon knows better
        ("fined", PAST, "fine"),  # "fin" has its own past
        ("re-raked", PAST, "re-rake"),
        ("zorked", PAST, "zork"),
        ("zoved", PAST, "zove"),
        ("Jan.", NAME, "January"),
        ("Dan.", NAME, "Dan."),  # one word's script is not another's
        ("4,600", NUMBER, "4600"),
        ("3,50", NUMBER, "3,50"),  # though 350 is known
        ("Dana", NAME, "Dana"),  # not the address that it was once the first part of
        ("loose", BASE, "loose"),  # a slip in the treebank does not hide it
    ],
)
def test_a_form_gets_its_known_lemma_or_one_that_its_spelling_allows(form, tag, lemma):
    assert best(form, tag) == lemma


def test_a_script_of_few_words_is_not_even_a_candidate_for_others():
    assert not {"gbe", "ssee"} & {
        *DICTIONARY.candidates("gwas", PAST),
        *DICTIONARY.candidates("ssaw", PAST),
    }


@pytest.mark.parametrize("favourite", ["lie", "lay"])
def test_context_chooses_among_real_rivals_and_nowhere_else(favourite):
    task = replace(LemmaTask.of_scripts(TREEBANK), dictionary=DICTIONARY)
    wanted, asked = edit_script("lay", favourite), []

    def scores(rows):
        asked.extend(rows)
        return np.array([[9.0 * (script == wanted) for script in task.scripts]] * len(rows))

    assert lemmas_of(task, words(PAST, "was lay con\xadzoved"), scores)[:2] == ["be", favourite]
    assert 0 not in asked


def test_a_model_without_tags_has_one_slot():
    untagged = Dictionary.learn(TREEBANK, LEXICON, tagged=False)
    assert best("woke", Tag("", "", ""), untagged) == best("woke", BASE, untagged) == "wake"
    assert untagged.candidates("saw", PAST).keys() == {"see", "saw"}


def test_fine_tuning_keeps_the_old_words_and_adds_the_new():
    def task(treebank, lexicon):
        dictionary = Dictionary.learn(treebank, lexicon, tagged=True)
        return replace(LemmaTask.of_scripts(treebank), dictionary=dictionary)

    both = task(TREEBANK, LEXICON).extended(task(words(PAST, "flew:fly"), [])).dictionary
    assert [best(form, PAST, both) for form in ("woke", "flew", "zoved")] == ["wake", "fly", "zove"]


def test_fine_tuning_keeps_the_lexicon_s_words_even_those_that_count_0():
    rare = LexiconEntry("lense", "lense", "VERB", 0)
    old, new = (Dictionary.learn(TREEBANK, lexicon, tagged=True) for lexicon in ([rare], []))
    assert merged(old, new) == old


@pytest.mark.parametrize(("count", "lemmas"), [(2, {"leaf"}), (20, {"leaf", "leave"})])
def test_of_two_listed_lemmas_one_that_is_far_rarer_is_no_rival(count, lemmas):
    lexicon = [LexiconEntry("leaves", "leaf", "", 25), LexiconEntry("leaves", "leave", "", count)]
    dictionary = Dictionary.learn(TREEBANK, lexicon, tagged=False)
    assert dictionary.candidates("leaves", Tag("", "", "")).keys() == lemmas


NOUN, PLURAL = Tag("NOUN", "NN", ""), Tag("NOUN", "NNS", "")
NOUNS = [
    *words(NOUN, "food dog ram cat pen church FOOD:food"),
    *words(PLURAL, "dogs:dog rams:ram cats:cat pens:pen hats:hat"),
    *words(NAME, "Oslo Lima"),
]


def with_acronyms(recase):
    forms = [f"X{letter}Q" for letter in "ABCDEFGHIJKLMNOPQRSTUVW"]
    lexicon = [LexiconEntry(form, lemma, "NOUN", 1) for form, lemma in LISTED_NOUNS]
    acronyms = [Word(1, form, recase(form), *NOUN) for form in forms]
    return Dictionary.learn([*NOUNS, *acronyms], lexicon, tagged=True)


LISTED_NOUNS = [("RAM", "RAM"), ("deli", "deli"), ("septa", "septum")]


@pytest.mark.parametrize(
    ("form", "tag", "lemma"),
    [
        ("MRI", NOUN, "MRI"),
        ("PhD", NOUN, "PhD"),
        ("GPUs", PLURAL, "GPU"),
        ("SMS", PLURAL, "SMS"),
        ("RAM", NOUN, "RAM"),
        ("delis", NOUN, "deli"),
        ("septa", NAME, "septum"),
    ],
)
def test_acronyms_and_mistagged_plurals_have_one_lemma(form, tag, lemma):
    assert with_acronyms(str).candidates(form, tag).keys() == {lemma}


def test_capitals_are_not_kept_for_an_ordinary_word_or_against_the_treebank():
    assert "dog" in with_acronyms(str).candidates("DOG", NOUN)
    assert best("MRI", NOUN, with_acronyms(str.lower)) == "mri"


def test_a_guess_is_drawn_to_a_lemma_of_another_tag():
    def odds(lexicon):
        found = Dictionary.learn(TREEBANK, lexicon, tagged=True).candidates("tined", PAST)
        return found["tine"] - found.get("tin", -99)

    assert odds([LexiconEntry("tine", "tine", "NOUN", 1)]) > odds([])
