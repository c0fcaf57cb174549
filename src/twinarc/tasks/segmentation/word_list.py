"""A word list that tells the segmenter where words may end, in a language whose spaces do not.

The text is cut into the likeliest run of listed words, and each character is classed by its place
in its word. The network learns how far to trust that.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from twinarc.arrays import Ints
from twinarc.tasks.segmentation.characters import Characters, Gap
from twinarc.tasks.segmentation.features import Words

PLACES = ("first of two", "last of two", "first of more", "middle of more", "last of more", "alone")
_FIRST_OF_TWO, _LAST_OF_TWO, _FIRST, _MIDDLE, _LAST, _ALONE = range(len(PLACES))
LONGEST_WORD = 12  # units
COST_UNIT = 0.1  # nats
HIGHEST_COST = 255


def place_classes(kind: str) -> list[str]:
    """The names of the word classes for listed words of one kind, in the order of ``PLACES``."""
    return [f"{place}, {kind}" if kind else place for place in PLACES]


class WordList:
    """Words in lower case, each with its cost, −log P(word), and the number of its kind.

    A word's units are its characters or, if most words have spaces, its syllables.
    Without costs the longest word wins, from the right, which errs less often in Chinese than from
    the left.
    """

    def __init__(self, words: Sequence[str], costs: bytes, kinds: bytes) -> None:
        self._by_syllable = sum(" " in word for word in words) > len(words) / 2
        self._numbers = {word.replace(" ", ""): number for number, word in enumerate(words)}
        self._costs = costs or bytes(len(words))
        self._kinds = kinds or bytes(len(words))
        self._unlisted_cost = max(self._costs)
        sizes = (len(word.split()) for word in words) if self._by_syllable else map(len, words)
        self._longest = max(sizes)

    def places(self, characters: Characters, words: Words) -> Ints:
        """For each character, ``kind × len(PLACES) + place``, or −1 outside any listed word."""
        lasts = words.lasts if self._by_syllable else np.arange(len(characters))
        text = characters.folded.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
        barrier = Gap.EDGE if self._by_syllable else Gap.SPACE
        bounds = [0, *(lasts + 1).tolist()]
        places, start = [-1] * len(lasts), 0
        for stop in (np.flatnonzero(characters.gaps[lasts] >= barrier) + 1).tolist():
            for first, end, number in self._cheapest_words(text, bounds[start : stop + 1]):
                offset = self._kinds[number] * len(PLACES)
                places[start + first : start + end] = [offset + p for p in _places(end - first)]
            start = stop
        return np.array(places, np.int64).repeat(np.diff(bounds))

    def _cheapest_words(self, text: str, bounds: list[int]) -> Iterator[tuple[int, int, int]]:
        """The first unit, end and number of each listed word on the cheapest path (Viterbi)."""
        numbers, costs = self._numbers, self._costs
        totals = [0]
        last_words: list[tuple[int, int | None]] = [(0, None)]
        for end in range(1, len(bounds)):
            total, stop = totals[-1] + self._unlisted_cost, bounds[end]
            last_word: tuple[int, int | None] = (end - 1, None)
            for first in range(end - 1, max(0, end - self._longest) - 1, -1):
                number = numbers.get(text[bounds[first] : stop])
                if number is not None and totals[first] + costs[number] <= total:
                    total, last_word = totals[first] + costs[number], (first, number)
            totals.append(total)
            last_words.append(last_word)
        end = len(bounds) - 1
        while end:
            first, number = last_words[end]
            if number is not None:
                yield first, end, number
            end = first


def _places(size: int) -> list[int]:
    if size <= 2:
        return [_ALONE] if size == 1 else [_FIRST_OF_TWO, _LAST_OF_TWO]
    return [_FIRST, *[_MIDDLE] * (size - 2), _LAST]
