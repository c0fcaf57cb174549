"""Text as the segmenter sees it: NFC characters without the whitespace, tied to their offsets."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import lru_cache

import numpy as np

from twinarc.arrays import Bools, Ints
from twinarc.tasks.quotes import plain_quotes

# ASCII characters never join each other, but may join a neighbour that is not ASCII.
_MAY_HOLD_CLUSTERS = re.compile(r"[!-~]?(?:[^\s\x00-\x7f]+[!-~]?)+")


class Gap(IntEnum):
    """What lies between a character and the next."""

    NONE = 0
    SPACE = 1  # one space, which some treebanks allow inside a word
    BREAK = 2  # any other whitespace
    EDGE = 3  # the end of the passage


class Kind(IntEnum):
    WHITESPACE = 0
    SPACE = 1
    LOWER = 2
    UPPER = 3
    UNCASED = 4
    MARK = 5
    DIGIT = 6
    IDEOGRAPH = 7
    PUNCTUATION = 8
    OPENING = 9
    CLOSING = 10
    DASH = 11
    CURRENCY = 12
    SYMBOL = 13


_KINDS = {
    "Zs": Kind.SPACE,
    "Ll": Kind.LOWER,
    "Lu": Kind.UPPER,
    "Lt": Kind.UPPER,
    "L": Kind.UNCASED,
    "M": Kind.MARK,
    "N": Kind.DIGIT,
    "Ps": Kind.OPENING,
    "Pe": Kind.CLOSING,
    "Pd": Kind.DASH,
    "P": Kind.PUNCTUATION,
    "Sc": Kind.CURRENCY,
}


@lru_cache(1 << 14)
def _describe(code: int) -> tuple[int, int]:
    """A character's kind, and its code with case, digits and quotes levelled."""
    character = plain_quotes(chr(code))
    category = unicodedata.category(character)
    kind = _KINDS.get(category) or _KINDS.get(category[0], Kind.SYMBOL)
    if character.isspace() and kind != Kind.SPACE:
        kind = Kind.WHITESPACE
    elif kind == Kind.UNCASED and unicodedata.east_asian_width(character) == "W":
        kind = Kind.IDEOGRAPH
    return kind, ord("0" if kind == Kind.DIGIT else character.lower()[0])


def _code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def _clusters(text: str) -> Iterator[tuple[int, int]]:
    """The spans of grapheme clusters that have several code points or change under NFC."""
    if text.isascii():
        return
    import regex  # only text outside ASCII pays for loading it

    for stretch in _MAY_HOLD_CLUSTERS.finditer(text):
        start = stretch.start()
        for cluster in regex.findall(r"\X", stretch[0]):
            if len(cluster) > 1 or not unicodedata.is_normalized("NFC", cluster):
                yield start, start + len(cluster)
            start += len(cluster)


class Characters:
    """Passages laid end to end in ``text``. Every array has one item for each character.

    ``starts`` and ``ends`` are the offsets in ``text`` of the character's grapheme cluster.
    ``glued`` is true where the next character is in the same cluster. Passage ``i`` begins at
    ``offsets[i]`` in the text, and has the characters from ``bounds[i]`` to ``bounds[i + 1]``.
    """

    def __init__(self, passages: Sequence[str]) -> None:
        self.text = "\n".join(passages) + "\n"
        self.offsets: list[int] = np.cumsum([0, *(len(p) + 1 for p in passages)]).tolist()
        codes, starts, ends = self._normalised()

        distinct, which = np.unique(codes, return_inverse=True)
        kinds, folded = np.array([_describe(code) for code in distinct.tolist()]).T[:, which]
        kept = np.flatnonzero(kinds > Kind.SPACE)
        self.kinds: Ints = kinds[kept]
        self.folded: Ints = folded[kept]
        self.starts: Ints = starts[kept]
        self.ends: Ints = ends[kept]
        self.glued: Bools = self.ends == ends[kept + 1]

        self.bounds: list[int] = np.searchsorted(self.starts, self.offsets).tolist()
        spaces = np.diff(kept, append=len(codes)) - 1
        self.gaps: Ints = np.where(spaces > 0, Gap.BREAK, Gap.NONE)
        self.gaps[(spaces == 1) & (kinds[kept + 1] == Kind.SPACE)] = Gap.SPACE
        self.gaps[[bound - 1 for bound in self.bounds if bound]] = Gap.EDGE

    def __len__(self) -> int:
        return len(self.kinds)

    def _normalised(self) -> tuple[Ints, Ints, Ints]:
        starts = np.arange(len(self.text))
        ends, copies = starts + 1, np.ones_like(starts)
        parts, done = [], 0
        for start, end in _clusters(self.text):
            cluster = unicodedata.normalize("NFC", self.text[start:end])
            parts += [self.text[done:start], cluster]
            copies[start:end] = 0
            copies[start], ends[start], done = len(cluster), end, end
        codes = _code_points("".join(parts) + self.text[done:])
        return codes, starts.repeat(copies), ends.repeat(copies)

    def last_before(self, offset: int | Ints) -> Ints:
        """The index of the last character that starts before an offset in ``text``."""
        return np.asarray(np.searchsorted(self.starts, offset) - 1)
