"""Everyday English, and text in other languages, as a new user would try them."""

from collections import defaultdict

import pytest

import twinarc

from support import SHARED, needs_shared
from support.everyday import mistakes, own_cases, read_cases

# These depend on the size of the network, where the other kinds are settled by what it is taught.
AMBIGUOUS = ("imperatives", "finite-verbs", "headlines")
# Their words are right, but "no" does not get the lemma know, nor "'d" would.
KNOWN_MISSES = {
    ("en", "contractions"): ["She'd've known by now.", "We dunno yet."],
    ("en-fast", "contractions"): ["We dunno yet."],
}
TAKEN_FOR_A_TYPO = pytest.mark.xfail(reason="EWT has its for it's before adjectives", strict=True)
BY_KIND = defaultdict(list)
for each in own_cases():
    BY_KIND[each["kind"]].append(each)


@pytest.fixture(scope="module", params=["en", "en-fast"])
def parser(request):
    return twinarc.load(request.param, threads=1)


def wrong(parser, cases):
    return {case["text"]: found for case in cases if (found := mistakes(parser, case))}


@pytest.mark.parametrize("kind", [kind for kind in BY_KIND if kind not in AMBIGUOUS])
def test_sentences_tokens_and_lemmas(parser, kind):
    known = KNOWN_MISSES.get((parser.spec.card.name, kind), [])
    assert list(found := wrong(parser, BY_KIND[kind])) == known, found


def test_most_verbs_that_could_be_nouns_head_their_sentences(parser):
    cases = [case for kind in AMBIGUOUS for case in BY_KIND[kind]]
    assert len(wrong(parser, cases)) <= len(cases) / 4


@needs_shared
def test_the_shared_cases(english):
    cases = read_cases(SHARED / "cases/everyday.jsonl")
    assert len(wrong(english, cases)) <= 0.1 * len(cases)


@needs_shared
def test_the_shared_cases_from_beyond_the_web(english):
    cases = read_cases(SHARED / "cases/english.jsonl")
    assert len(wrong(english, cases)) <= 0.1 * len(cases)


def test_no_lemma_is_invented(parser):
    text = "He woke at six and had risen by Jan. 5. She tied the knives to the potatoes and nodded."
    assert [" ".join(word.lemma for word in each.words) for each in parser(text).sentences] == [
        "he wake at six and have rise by January 5 .",
        "she tie the knife to the potato and nod .",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "The town was known for its very narrow streets.",
        "The firm will halt work at its factory in Leeds.",
        "Its main product is steel.",
        pytest.param("At its highest point, the road is often closed.", marks=TAKEN_FOR_A_TYPO),
        pytest.param("Its steep walls are covered in moss.", marks=TAKEN_FOR_A_TYPO),
    ],
)
def test_the_possessive_its_is_one_word(english, text):
    assert [word.xpos for word in english(text).words if word.form.lower() == "its"] == ["PRP$"]
