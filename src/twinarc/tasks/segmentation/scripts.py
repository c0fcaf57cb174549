"""Words in scripts that a segmenter never saw, which stay whole: its scores mean nothing there."""

from __future__ import annotations

import unicodedata
from collections import Counter
from functools import cached_property

import numpy as np

from twinarc.arrays import Bools
from twinarc.tasks.segmentation.characters import (
    Characters,
    Gap,
    Kind,
    following,
    preceding,
)
from twinarc.tasks.segmentation.features import UNKNOWN, KnownFeatures, character_hashes

_FEWEST_LETTERS = 15  # a stray α or β does not teach Greek
_LAST_LATIN = 0x24F


def _script(code: int) -> str:
    """The first word of a letter's name, such as ARABIC, CJK or LATIN."""
    return unicodedata.name(chr(code), "").replace("-", " ").partition(" ")[0]


class Scripts:
    """The scripts whose letters are among a model's features."""

    def __init__(self, known: KnownFeatures) -> None:
        self._known = known

    @cached_property
    def _seen(self) -> set[str]:
        codes = np.arange(0x20000)
        seen = codes[self._known.numbers(character_hashes(codes)) != UNKNOWN].tolist()
        counts = Counter(_script(code) for code in seen if chr(code).isalpha())
        return {script for script, count in counts.items() if count >= _FEWEST_LETTERS}

    def inside_unseen_words(self, characters: Characters) -> Bools:
        """The characters that the next one joins, since the model can read neither."""
        kinds, unseen = characters.kinds, np.zeros(len(characters), bool)
        letters = (characters.letters | (kinds == Kind.IDEOGRAPH)) & (kinds != Kind.MARK)
        places = np.flatnonzero(letters & (characters.folded > _LAST_LATIN))
        if not len(places):
            return unseen
        codes, which = np.unique(characters.folded[places], return_inverse=True)
        unseen[places] = np.array([_script(c) not in self._seen for c in codes.tolist()])[which]
        # A mark goes with the letter before it.
        marks = (kinds == Kind.MARK) | preceding(characters.glued)
        bases = np.maximum.accumulate(np.where(marks, 0, np.arange(len(kinds))))
        unseen = unseen[bases]
        inside: Bools = unseen & following(unseen) & (characters.gaps == Gap.NONE)
        return inside
