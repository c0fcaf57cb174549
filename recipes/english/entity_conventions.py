"""From a CoNLL-2003 tagger's chances to Universal NER's spans, with the help of the tree."""

import calendar
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from twinarc import Word

TYPES = ("MISC", "PER", "ORG", "LOC")  # the tagger's outputs are O, and then B and I of each
LEAST_CHANCE = 0.7  # the best of 0.3 to 0.8, on Universal NER's dev
_DATES = {*calendar.day_name, *calendar.day_abbr, *calendar.month_name, *calendar.month_abbr}
_NAME_PARTS = ("flat", "goeswith")
_APART = ("appos", "list", "parataxis", "nmod:unmarked")


class Name(NamedTuple):
    """The words from ``start`` up to ``stop``, and the chance of each of ``TYPES``."""

    start: int
    stop: int
    chances: NDArray[np.float32]


def edited_case(words: Sequence[Word]) -> list[str]:
    """The forms with the capitals that a newspaper would give them, which the tagger relies on."""
    forms = []
    for word in words:
        form, lemma = word.form, word.lemma or word.form
        if word.upos == "PROPN" and (form.islower() or (form.isupper() and len(form) > 4)):
            form = form.upper() if len(form) <= 3 and lemma.isupper() else form.capitalize()
        elif word.upos != "PROPN" and form.isupper() and len(form) > 1 and lemma.islower():
            form = form.lower()
        forms.append(form)
    return [forms[0][:1].upper() + forms[0][1:], *forms[1:]]


def could_be_name(word: Word) -> bool:
    is_address = word.xpos == "ADD" or ("@" in word.form and "." in word.form)
    is_date = word.form.rstrip(".").title() in _DATES and word.deprel not in ("flat", "nsubj")
    return word.upos == "PROPN" and not is_address and not is_date


def names(words: Sequence[Word], chances: NDArray[np.float32]) -> Iterator[Name]:
    """``chances`` has a row for each word."""
    begins, continues = chances[:, 1::2], chances[:, 2::2]
    inside = (chances[:, 0] < 0.5) & [word.xpos != "ADD" for word in words]
    spans: list[list[int]] = []
    for index, word in enumerate(words):
        start, stop = spans[-1] if spans else (0, -1)
        hangs_on_span = stop == index and start < (word.head or 0) <= stop
        goes_on = inside[index] and continues[index].sum() > begins[index].sum()
        if (hangs_on_span and (word.deprel in _NAME_PARTS or _ends_shop_name(word, words))) or (
            stop == index and goes_on and not (hangs_on_span and word.deprel in _APART)
        ):
            spans[-1][1] += 1
        elif inside[index]:
            spans.append([index, index + 1])
    for start, stop in spans:
        while stop > start and words[stop - 1].upos in ("PUNCT", "ADP", "CCONJ", "DET", "SYM"):
            stop -= 1
        while stop > start and words[start].deprel in ("nmod:desc", "punct"):
            start += 1
        if any(map(could_be_name, words[start:stop])):
            yield Name(start, stop, (begins + continues)[start:stop].mean(axis=0))


def _ends_shop_name(word: Word, words: Sequence[Word]) -> bool:
    """As in "we ate at Wendy's"."""
    return word.xpos == "POS" and words[(word.head or 1) - 1].deprel != "nmod:poss"


def entity_type(own: NDArray[np.float32], usual: NDArray[np.float32]) -> str | None:
    """The type by a name's chances here, and by its mean chances in the whole text."""
    chances = (own + usual) / 2
    best = int(chances[1:].argmax()) + 1
    return TYPES[best] if chances[best] >= LEAST_CHANCE else None
