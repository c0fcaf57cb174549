"""Words to the encoder's pieces, and long sentences to overlapping windows."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

import msgspec
import numpy as np
from tokenizers import Tokenizer

from twinarc.arrays import Ints
from twinarc.tasks.quotes import plain_letters, plain_quotes

_CACHED_FORMS = 1 << 15
_CHARACTERS_READ = 96  # of one word; WordPiece gives up on anything over 100
_LONGEST_FORM = 1000  # normalising a longer run of combining marks would take seconds


class Shape(IntEnum):
    """What an uncased encoder cannot see: a word's casing, and where the word starts."""

    SPECIAL = 0
    ROOT = 1
    NO_CASE = 2
    LOWER = 3
    TITLE = 4
    UPPER = 5
    MIXED = 6


_CONTINUATION = 5  # added to the shape of every piece but a word's first
SHAPES = len(Shape) + _CONTINUATION


class PieceSpec(msgspec.Struct, frozen=True):
    """How to frame a sentence for the encoder. Every number but the last two is a piece id."""

    prefix: tuple[int, ...]
    root: int
    suffix: tuple[int, ...]
    unknown: int
    mask: int
    special: tuple[int, ...]
    window: int
    pieces_per_word: int

    def __post_init__(self) -> None:
        ids = (*self.prefix, self.root, *self.suffix, self.unknown, self.mask, *self.special)
        framed = len(self.prefix) + len(self.suffix) + 1
        if not (framed + 2 <= self.window and self.pieces_per_word > 0):
            raise ValueError("the window has no room for words")
        if not all(0 <= piece < 2**32 for piece in ids):
            raise ValueError("a piece id is out of range")


class Window(NamedTuple):
    """One row for the encoder, and the columns whose vectors are kept.

    A code is ``piece id * SHAPES + shape``, so that one list carries both.
    """

    codes: list[int]
    kept: range


class Pieces(NamedTuple):
    """The kept columns of all windows are the words' pieces, in order, and then the root."""

    windows: list[Window]
    counts: list[int]  # pieces in each word, and 1 for the root


class Splitter:
    """Splits a sentence's words into pieces, and frames them in windows."""

    def __init__(self, tokenizer_json: str, spec: PieceSpec) -> None:
        self.spec = spec
        self._tokenizer = Tokenizer.from_str(tokenizer_json)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True
        self._special = frozenset(spec.special)
        self._prefix = [piece * SHAPES for piece in spec.prefix]
        self._suffix = [spec.root * SHAPES + Shape.ROOT, *(p * SHAPES for p in spec.suffix)]
        self._cached_codes = lru_cache(_CACHED_FORMS)(self._codes)

    def _codes(self, form: str) -> list[int]:
        form = plain_letters(form[:_LONGEST_FORM])[:_CHARACTERS_READ]
        # Byte-level vocabularies spell a word's start with the space before it.
        text = " " + plain_quotes(form).encode(errors="replace").decode()  # lone surrogates too
        ids = self._tokenizer.encode(text, add_special_tokens=False).ids
        if not self._special.isdisjoint(ids):
            ids = [self.spec.unknown if piece in self._special else piece for piece in ids]
        shape = _shape(form) + _CONTINUATION
        read = ids[: self.spec.pieces_per_word] or [self.spec.unknown]
        codes = [piece * SHAPES + shape for piece in read]
        codes[0] -= _CONTINUATION
        return codes

    def __call__(self, forms: Sequence[str]) -> Pieces:
        short = max(map(len, forms), default=0) <= _CHARACTERS_READ  # no cache keeps enormous ones
        words = list(map(self._cached_codes if short else self._codes, forms))
        return Pieces(self._windows([*chain.from_iterable(words)]), [*map(len, words), 1])

    def _windows(self, codes: list[int]) -> list[Window]:
        """Overlap by half, and keep each piece from the window where it has most context."""
        size = self.spec.window - len(self._prefix) - len(self._suffix)
        if (last_start := len(codes) - size) <= 0:
            kept = range(len(self._prefix), len(self._prefix) + len(codes) + 1)
            return [Window(self._prefix + codes + self._suffix, kept)]
        starts = [*range(0, last_start, size // 2), last_start]
        handovers = [(a + b + size) // 2 for a, b in pairwise(starts)]
        bounds = [0, *handovers, len(codes) + 1]
        windows = []
        for start, first, stop in zip(starts, bounds, bounds[1:], strict=False):
            shift = len(self._prefix) - start
            row = self._prefix + codes[start : start + size] + self._suffix
            windows.append(Window(row, range(first + shift, stop + shift)))
        return windows


def node_pieces(sentences: Sequence[Pieces]) -> tuple[Ints, Ints]:
    """For each node, its first piece among all the kept ones, and how many it has.

    The encoder has each root after its sentence, and the tasks want it before.
    """
    counts = np.array([*chain.from_iterable(sentence.counts for sentence in sentences)])
    sizes = np.array([len(sentence.counts) for sentence in sentences])
    order = np.arange(len(counts)) - 1
    order[sizes.cumsum() - sizes] += sizes
    return (counts.cumsum() - counts)[order], counts[order]


def unpack(codes: Ints) -> dict[str, Ints]:
    """The encoder's inputs for an array of codes."""
    pieces, shapes = np.divmod(codes, SHAPES)
    return {"pieces": pieces, "shapes": shapes}


def _shape(form: str) -> Shape:
    if form.islower():
        return Shape.LOWER
    if form == form.lower():
        return Shape.NO_CASE
    if form[0].isupper() and form[1:] == form[1:].lower():
        return Shape.TITLE
    return Shape.UPPER if form.isupper() else Shape.MIXED
