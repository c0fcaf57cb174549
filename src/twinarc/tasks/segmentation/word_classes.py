"""Word classes, which tell the segmenter about words that are too rare to have features.

An abbreviation's class says what tends to follow it. Any other word's is its commonest UPOS tag,
and whether it is often capitalised inside a sentence: after "U.S.", "His" then marks a break,
and "Army" does not.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

import msgspec
import numpy as np

from twinarc.arrays import Bools, Ints
from twinarc.tasks.quotes import plain_letters
from twinarc.tasks.segmentation.characters import (
    Characters,
    Gap,
    Kind,
    following,
    preceding,
)
from twinarc.tasks.segmentation.features import KnownFeatures, Words
from twinarc.tasks.segmentation.word_list import WordList, place_classes

# The first classes of every model. Initials ("K.") and "U.S." are known by their shape.
NO_CLASS, INITIAL, DOTTED = range(3)
FIXED_CLASSES = ("", "initial", "dotted")
# Each class has four numbers, for two flags: 1 for a capital, and this one.
JOINS_NEXT = 2
NUMBERS_PER_CLASS = 4

_DOTTED = re.compile(r"(?:[^\W\d_]{1,2}\.){2,}")
_AFTER_FULL_STOP = re.compile(r"(?<=[a-z]{2}\.)[A-Z][a-z]+\.$")  # as in "late.Mr."
_FUNCTION_TAGS = ("DET", "PRON", "ADP", "AUX", "CCONJ", "SCONJ")
_OPENING_CLASSES = ("DET", "ADP", "CCONJ", "SCONJ", "PRON, possessive")
_LONGEST_ABBREVIATION = 20
_DOT = ord(".")


class WordClasses(msgspec.Struct, frozen=True, dict=True, omit_defaults=True):
    """``words`` has the hashes of each class's words, and its order numbers the classes.

    ``abbreviations`` gives each one's class. One in lower case also matches with capitals.
    ``keeps_dot`` and ``splits_final_dot`` are the treebank's conventions: whether the dot is part
    of the token, and whether it is a token after all at the end of a sentence.
    ``listed_words`` and the fields after it make a ``WordList``, whose classes come first.
    ``given`` names the classes that a file of patterns lists, where the others are learned.
    """

    words: dict[str, tuple[int, ...]]
    abbreviations: dict[str, str]
    keeps_dot: bool
    splits_final_dot: bool
    listed_words: tuple[str, ...] = msgspec.field(default=(), name="unspaced")
    listed_costs: bytes = b""
    listed_kinds: bytes = b""
    kind_names: tuple[str, ...] = ("",)
    given: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        sizes = {len(self.listed_costs), len(self.listed_kinds)} - {0, len(self.listed_words)}
        if sizes or max(self.listed_kinds, default=0) >= len(self.kind_names):
            raise ValueError("the word list does not fit its costs or kinds")
        if not self.words.keys() >= set(self.abbreviations.values()):
            raise ValueError("an abbreviation has a class that is not listed")

    @property
    def count(self) -> int:
        """How many different numbers ``numbers`` can give."""
        return NUMBERS_PER_CLASS * len(self.words)

    @cached_property
    def _number(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.words)}

    @cached_property
    def _index(self) -> tuple[KnownFeatures, Ints]:
        hashes = np.array([each for own in self.words.values() for each in own], np.int64)
        classes = np.arange(len(self.words)).repeat([len(own) for own in self.words.values()])
        order = hashes.argsort()
        return KnownFeatures(hashes[order].tolist()), np.append(NO_CLASS, classes[order])

    @cached_property
    def _word_list(self) -> tuple[WordList, Ints]:
        """The list, and the class of each number that it gives."""
        names = [name for kind in self.kind_names for name in place_classes(kind)]
        classes = np.array([self._number.get(name, NO_CLASS) for name in names])
        return WordList(self.listed_words, self.listed_costs, self.listed_kinds), classes

    def numbers(self, characters: Characters, words: Words | None = None) -> Ints:
        """For each character, its word's class and flags. An abbreviation includes its dots."""
        known, classes = self._index
        words, capitals = words or Words(characters), characters.kinds == Kind.UPPER
        per_word = classes[known.numbers(words.hashes)] * NUMBERS_PER_CLASS + capitals[words.firsts]
        numbers: Ints = words.spread(per_word)
        for first, dot, form in _dotted_words(characters):
            own = self.abbreviation_class(form)
            if own in (NO_CLASS, DOTTED) and (glued := _AFTER_FULL_STOP.search(form)):
                first, own = dot + 1 - len(glued[0]), self.abbreviation_class(glued[0])
            if own:
                numbers[first : dot + 1] = own * NUMBERS_PER_CLASS + capitals[first]
                numbers[first:dot] += JOINS_NEXT
        if self.listed_words:
            word_list, place_class = self._word_list
            places = word_list.places(characters, words)
            listed = np.flatnonzero((places >= 0) & ~self.inside_abbreviations(numbers))
            numbers[listed] = place_class[places[listed]] * NUMBERS_PER_CLASS + capitals[listed]
        return numbers

    def abbreviation_class(self, form: str) -> int:
        """The class of a word that ends in a dot, which is ``NO_CLASS`` for an ordinary word."""
        listed = self.abbreviations
        name = listed.get(form) or listed.get(form.lower())
        if name := name or (form.isupper() and listed.get(form.capitalize())) or "":
            return self._number[name]
        if len(form) == 2 and form.lower() != form.upper():
            return INITIAL
        return DOTTED if _DOTTED.fullmatch(form) else NO_CLASS

    @staticmethod
    def inside_abbreviations(numbers: Ints) -> Bools:
        inside: Bools = (numbers & JOINS_NEXT) > 0
        return inside

    def is_function_word(self, number: int) -> bool:
        return list(self.words)[number // NUMBERS_PER_CLASS].startswith(_FUNCTION_TAGS)

    def needs_more(self, number: int) -> bool:
        """Whether a word is in lower case, and of a class that opens a phrase: "the" or "of"."""
        name, flags = divmod(number, NUMBERS_PER_CLASS)
        return not flags and list(self.words)[name] in _OPENING_CLASSES

    def extended(self, new: WordClasses) -> WordClasses:
        """With the classes, words and abbreviations that it lacks. Numbers stay as they are.

        A word keeps its class, unless it is given another.
        """
        classes = {
            each: name for own in (new, self) for name in own.words for each in own.words[name]
        }
        classes |= {each: name for name in new.given for each in new.words.get(name, ())}
        members: dict[str, list[int]] = {name: [] for name in self.words | new.words}
        for each, name in sorted(classes.items()):
            members[name].append(each)
        words = {name: tuple(own) for name, own in members.items()}
        conventions = new if new.abbreviations else self
        moved = {form: name for form, name in new.abbreviations.items() if name in new.given}
        abbreviations = new.abbreviations | self.abbreviations | moved
        return msgspec.structs.replace(
            self if self.listed_words and not new.listed_costs else new,
            words=words,
            abbreviations=abbreviations,
            keeps_dot=conventions.keeps_dot,
            splits_final_dot=conventions.splits_final_dot,
        )


def _dotted_words(characters: Characters) -> Iterator[tuple[int, int, str]]:
    """The first and last character and the form of each run of letters and dots, like "e.g."."""
    if "." not in characters.text:
        return
    kinds, codes, letters = characters.kinds, characters.folded, characters.letters
    tight, dots = characters.gaps == Gap.NONE, codes == _DOT
    within = letters | dots
    joined = within & following(within) & tight
    before_digit = tight & (following(kinds) == Kind.DIGIT)
    lasts = (dots & ~joined & ~before_digit & preceding(joined & letters)).nonzero()[0]
    if not len(lasts):
        return
    all_firsts = (within & ~preceding(joined)).nonzero()[0]
    firsts = all_firsts[all_firsts.searchsorted(lasts, "right") - 1]
    # Not the end of "1990s." or "John's.".
    apostrophe = (codes[firsts - 1] == ord("'")) & tight[firsts - 2]
    suffix = tight[firsts - 1] & ((kinds[firsts - 1] == Kind.DIGIT) | apostrophe)
    wanted = letters[firsts] & ~suffix & (lasts - firsts < _LONGEST_ABBREVIATION)
    firsts, lasts = firsts[wanted], lasts[wanted]
    columns = firsts, lasts, characters.starts[firsts], characters.ends[lasts]
    for first, last, start, end in zip(*(column.tolist() for column in columns), strict=True):
        yield first, last, plain_letters(characters.text[start:end])
