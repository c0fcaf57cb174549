"""Word classes and patterns: what they learn from a treebank, and the text that they make."""

import re
from pathlib import Path
from random import Random

import pytest

from twinarc.errors import InputError
from twinarc.tasks.segmentation.characters import Characters
from twinarc.tasks.segmentation.targets import Spelled
from twinarc.tasks.segmentation.word_classes import NUMBERS_PER_CLASS
from twinarc.training.data.patterns import Augmenter, Patterns
from twinarc.training.data.word_classes import learn_word_classes

from support import sentences_of, toy
from support.segmenting import assert_sentences, forms, naive

TOY = [Spelled.of(sentence) for sentence in sentences_of(toy.treebank(40, seed=0))]


def spelled(marked):
    """``|`` separates tokens that have no space between them, and ``/`` starts a token's tag."""
    text, ends, tags = "", [], []
    for form, tag, gap in re.findall(r"([^ |/]+)/?([A-Z]*)([ |]?)", marked):
        ends.append(len(text + form))
        text += form + gap.strip("|")
        tags.append(tag or "X")
    return Spelled(text, tuple(ends), (), (), False, True, tuple(tags))


def learned(*marked, given=None):
    return learn_word_classes(list(map(spelled, marked)), [], given or {}, 100)


def class_names(classes, text):
    """The class of the last character before each space."""
    characters = Characters([text])
    numbers = classes.numbers(characters)[characters.gaps > 0]
    return [list(classes.words)[number // NUMBERS_PER_CLASS] for number in numbers]


GERMAN = [
    "Siehe Abb. 3 und die/DET Karte/NOUN|.",
    "Frau Dr. Roth sah die/DET Karte/NOUN|.",
    "Äpfel usw. sind da|.",
    "Es gibt Birnen usw|.",
]


def test_abbreviations_are_learned_with_what_follows_them():
    assert class_names(learned(*GERMAN), "Abb. DR. Usw. K. z.B. da. 90s. Roth's.") == [
        *(f"abbreviation before a {kind}" for kind in ("number", "name", "word")),
        *("initial", "dotted", "", "", ""),
    ]


def test_other_words_have_their_tag_and_usual_case_unless_a_class_is_given():
    assert class_names(learned(*GERMAN), "Die karte Roth") == ["DET", "NOUN, capitalised", ""]
    classes = learned(*GERMAN, given={"own": ["Karte", "abb."]})
    assert class_names(classes, "karte Abb.") == ["own", "own"]


def test_dots_follow_the_treebank_s_convention():
    task = naive(word_classes=learned(*GERMAN))
    assert forms("Birnen usw.", task) == ["Birnen", "usw", "."]
    assert forms('"Birnen usw."', task) == ['"', "Birnen", "usw", ".", '"']
    assert not learned(*GERMAN[:3], "Es gibt Birnen usw.").splits_final_dot

    czech = learned("Viz obr|. 3 a tab|. 2|.")
    assert (czech.keeps_dot, list(czech.abbreviations)) == (False, ["obr.", "tab."])


def test_an_abbreviation_inside_a_sentence_keeps_its_dot():
    task = naive(word_classes=learned(*GERMAN), ends="!")
    assert forms("Dr. K. Roth, z.B. da. x.org/a. Ja!", task) == [
        *("Dr.", "K.", "Roth", ",", "z.B.", "da", ".", "x.org/a", ".", "Ja", "!")
    ]


def test_a_user_s_abbreviation_may_end_a_sentence_before_a_function_word():
    task = naive(word_classes=learned(*GERMAN)).with_exceptions(["Abt."], [])
    assert_sentences("In Abt. Karte und Abt. ‖Die Karte fehlt.", task)
    assert forms("In Abt. Die", task) == ["In", "Abt.", "Die"]


def test_fine_tuning_adds_classes_without_renumbering_the_old():
    old = learned(*GERMAN)
    new = old.extended(learned("Voir chap. 2 die/VERB vite/ADV", "Va die/VERB vite/ADV"))
    known = Characters(["Dr. die Karte"])
    assert new.numbers(known).tolist() == old.numbers(known).tolist()
    assert class_names(new, "chap. vite") == ["abbreviation before a number", "ADV"]


def test_an_abbreviation_is_found_where_no_space_follows_a_full_stop():
    assert class_names(learned(*GERMAN, given={"title": ["Dr."]}), "da.Dr. da.Du.") == ["title", ""]


def test_fine_tuning_moves_a_word_to_a_class_that_is_given():
    given = learned(*GERMAN, given={"title": ["Dr."], "paper": ["karte"]})
    assert class_names(learned(*GERMAN).extended(given), "Dr. Karte") == ["title", "paper"]


def varied(patterns, sentences=TOY, classes=None, **shares):
    shares = {"substitution": 0, "ratio": 0} | shares
    return Augmenter(patterns, sentences, classes).varied(sentences, Random(0), **shares)


def test_a_replaced_token_moves_the_offsets_of_multiword_tokens():
    patterns = Patterns(substitutions={"NOUN": ["{n}|kg {NOUN}"]}, choices={"n": "5 120"})
    for old, new in zip(TOY, varied(patterns, substitution=1), strict=True):
        assert ("kg" in new.forms()) == (len(old.tags) >= 5)
        assert "".join(new.forms()).replace(" ", "") == new.text.replace(" ", "")
        assert len(new.tags) == len(new.token_ends)
        parts = [[(s.text[a:b], s.text[b:c]) for a, b, c in s.concatenations] for s in (old, new)]
        endings = [[s.text[end - 2 : end] for end in s.multiword_ends] for s in (old, new)]
        assert (parts[0], endings[0]) == (parts[1], endings[1])


def test_a_pattern_sentence_may_hold_a_real_one():
    patterns = Patterns(sentences=['"|{CLAUSE}|!|" {Who} said|.'], classes={"who": ["ann"]})
    real = spelled("We ran home|.")
    first, second = varied(patterns, [real], ratio=1)
    assert (first, second.text) == (real, '"We ran home!" Ann said.')
    assert second.forms() == ['"', "We", "ran", "home", "!", '"', "Ann", "said", "."]


def test_a_pattern_may_be_two_sentences_with_or_without_a_space():
    patterns = Patterns(sentences=["go|.|\nstop|.\nwait|."])
    found = varied(patterns, [spelled("We ran|.")], ratio=1)[1:]
    assert [(s.text, s.space_after) for s in found] == [
        ("Go.", False),
        ("Stop.", True),
        ("Wait.", True),
    ]


def test_names_and_abbreviations_are_swapped_without_any_patterns():
    marked = ["Wir sahen Dr. Roth/PROPN dort|.", "Sie traf Prof. Lang/PROPN hier|."] * 20
    found = varied(Patterns(), list(map(spelled, marked)), learned(*marked), substitution=1)
    assert {"Wir sahen Prof. Roth dort.", "Wir sahen Dr. Lang dort."} < {s.text for s in found}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('sentences = ["{titel} x"]', r"\{titel\} has no words"),
        ('sentences = ["{a}"]\n[choices]\na = "{b}"\nb = "{a}"', "contains itself"),
        ("sentence = []", "unknown field"),
        ("sentences = [", "Invalid"),
    ],
)
def test_a_faulty_file_of_patterns_is_named(tmp_path, content, message):
    (path := tmp_path / "own.toml").write_text(content)
    with pytest.raises(InputError, match=f"own.toml.*{message}"):
        varied(Patterns.read(str(path)))


def test_the_english_patterns_use_only_slots_that_exist():
    patterns = Patterns.read(str(Path(__file__).parents[3] / "recipes/english/segmenter.toml"))
    tags = ["NOUN", "PROPN", "VERB", "ADJ", "ADV", "ADP", "DET", "PRON", "NUM", "INTJ"]
    real = spelled("So " + " ".join(f"word/{tag}" for tag in tags) + "|.")
    found = varied(patterns, [real] * 100, substitution=1, ratio=1)
    assert len(found) >= 200  # a pattern may be two sentences
    assert not any(set(sentence.text) & set("{}|\0") for sentence in found)
