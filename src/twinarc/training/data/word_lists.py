"""The segmenter's word list, from a file or else from the encoder's pieces."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from math import log

from msgspec.structs import replace

from twinarc.errors import InputError
from twinarc.formats.files import TextFile
from twinarc.tasks.quotes import lookup_form
from twinarc.tasks.segmentation.characters import UNSPACED_SCRIPTS
from twinarc.tasks.segmentation.word_classes import WordClasses
from twinarc.tasks.segmentation.word_list import (
    COST_UNIT,
    HIGHEST_COST,
    LONGEST_WORD,
    place_classes,
)

_UNSPACED_PIECE = re.compile(rf"(?:(?=\w)[{UNSPACED_SCRIPTS}]){{2,6}}")
_COUNTED_WORD = re.compile(r"(?P<word>.+?)(?:\s+(?P<count>[0-9]{1,15})(?:\s+(?P<kind>\S.*))?)?")
_MOST_KINDS = 256


def with_pieces(classes: WordClasses, vocabulary: Sequence[str]) -> WordClasses:
    """The classes, with the encoder's pieces in scripts without spaces as their word list.

    The treebank's own words would not do: all of them are listed in training, so the network would
    never learn to doubt the list.
    """
    pieces = {piece.removeprefix("▁").removeprefix("##") for piece in vocabulary}
    listed = tuple(sorted(filter(_UNSPACED_PIECE.fullmatch, pieces)))
    words = classes.words | dict.fromkeys(place_classes(""), ())
    return replace(classes, words=words, listed_words=listed) if listed else classes


def with_listed_words(classes: WordClasses, file: TextFile) -> WordClasses:
    """The classes, with the word list of a file whose lines are ``WORD [COUNT [KIND]]``."""
    entries = {word: (count, kind) for word, count, kind in sorted(_entries(file))}
    if not entries:
        raise InputError("no words. Give a word, with its count if known, a line.", file.name)
    kinds = {kind: n for n, kind in enumerate(sorted({kind for _, kind in entries.values()}))}
    if len(kinds) > _MOST_KINDS:
        raise InputError(f"{len(kinds)} kinds of word, and the most is {_MOST_KINDS}.", file.name)
    total = sum(count for count, _ in entries.values())
    costs = (round(log(total / count) / COST_UNIT) for count, _ in entries.values())
    return replace(
        classes,
        words=classes.words | {name: () for kind in kinds for name in place_classes(kind)},
        listed_words=tuple(entries),
        listed_costs=bytes(min(max(cost, 1), HIGHEST_COST) for cost in costs),
        listed_kinds=bytes(kinds[kind] for _, kind in entries.values()),
        kind_names=tuple(kinds),
    )


def _entries(file: TextFile) -> Iterator[tuple[str, int, str]]:
    """Each word with its count and kind. One that is too long to be searched for is left out."""
    for line in map(str.strip, file.lines()):
        if not line.startswith("#") and (found := _COUNTED_WORD.fullmatch(line)):
            syllables = lookup_form(found["word"]).split()
            if len(syllables if len(syllables) > 1 else syllables[0]) <= LONGEST_WORD:
                yield " ".join(syllables), max(1, int(found["count"] or 1)), found["kind"] or ""
