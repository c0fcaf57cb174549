"""Each character's features, as hashes. Saved models depend on these exact values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, cast

import numpy as np

from twinarc.arrays import Array, Bools, Ints
from twinarc.tasks.segmentation.characters import (
    Characters,
    Gap,
    Kind,
    following,
    preceding,
    run_lengths,
)

FEATURES = 9
SPELLING_FEATURES = slice(3, None)  # those that an unseen word may lack
_NEIGHBOUR_FEATURES = slice(6, 8)
UNKNOWN = 0
_INDEXED_BITS = 17
# As arrays, which NumPy takes in half the time of its scalars.
_MULTIPLIER = np.array(0x9E3779B97F4A7C15, np.uint64)  # 2⁶⁴ over the golden ratio
_SHIFT = np.array(29, np.uint64)
_SALTS = [np.array(salt << 40, np.uint64) for salt in range(FEATURES)]


def _hash(salt: int, *columns: Array) -> Array:
    mixed: Any = _SALTS[salt]
    for column in columns:
        mixed = column.astype(np.uint64) + mixed
        mixed *= _MULTIPLIER
        mixed ^= mixed >> _SHIFT
    return cast(Array, mixed)


# Two features have so few values that their hashes are looked up.
_KINDS, _GAPS, _LONGEST_SHAPE = Kind.SYMBOL + 1, Gap.EDGE + 1, 5
_SURROUNDINGS = _hash(2, *np.indices((_KINDS, _GAPS, _GAPS)))
_SHAPES = _hash(6, *np.indices((_KINDS, _KINDS, _LONGEST_SHAPE + 1)))


class _Runs:
    """Stretches of characters, given by a flag on the last character of each."""

    def __init__(self, is_last: Bools) -> None:
        self.lasts = is_last.nonzero()[0]
        self.lengths = run_lengths(self.lasts)
        self.firsts = self.lasts - self.lengths + 1
        self.place = np.arange(len(is_last)) - self.spread(self.firsts)

    def spread(self, per_run: Array) -> Array:
        return per_run.repeat(self.lengths)

    def spelling(self, codes: Array) -> Array:
        return np.add.reduceat(_hash(0, codes, self.place), self.firsts)


def _next(values: Array, at_edge: Bools) -> Array:
    found = following(values)
    found[at_edge] = 0
    return found


def _previous(values: Array, at_edge: Bools) -> Array:
    return preceding(values * ~at_edge)


class Words(_Runs):
    """Runs of letters, runs of digits, and each other character alone, with their ``hashes``."""

    def __init__(self, characters: Characters) -> None:
        letter, digit = characters.letters, characters.kinds == Kind.DIGIT
        continues = (letter & following(letter)) | (digit & following(digit))
        super().__init__((characters.gaps != Gap.NONE) | ~continues)
        self.long_hashes = _hash(5, self.spelling(characters.folded))
        self.hashes = _shortened(self.long_hashes)


def character_hashes(codes: Ints) -> Ints:
    """The first feature of characters with these folded codes."""
    return _shortened(_hash(1, codes))


def _shortened(hashes: Array) -> Ints:
    short: Ints = (hashes >> np.uint64(32)).astype(np.uint32, order="C")
    return short


def feature_hashes(characters: Characters, words: Words | None = None) -> Ints:
    """``[character, feature]``. Nothing crosses the edge of a passage."""
    kinds, codes, edge = characters.kinds, characters.folded, characters.gaps == Gap.EDGE
    # A line break is a space.
    after = np.where(characters.gaps == Gap.BREAK, Gap.SPACE, characters.gaps)
    before = preceding(after)
    next_code, last_code = _next(codes, edge), _previous(codes, edge)

    words, chunks = words or Words(characters), _Runs(after != Gap.NONE)
    word, word_at_edge = words.long_hashes, edge[words.lasts]
    shape = _SHAPES[
        kinds[words.firsts], kinds[words.lasts], np.minimum(words.lengths, _LONGEST_SHAPE)
    ]
    columns = [
        _hash(1, codes),
        _SURROUNDINGS[kinds, before, after],
        words.spread(_hash(7, shape, after[words.lasts], _next(shape, word_at_edge))),
        _hash(3, codes, after, next_code),
        _hash(4, last_code, before, codes, after, next_code),
        words.spread(word),
        words.spread(_next(word, word_at_edge)),
        words.spread(_previous(word, word_at_edge)),
        chunks.spread(_hash(8, chunks.spelling(codes))),
    ]
    return _shortened(np.array(columns).T)


def frequent_hashes(characters: Characters, most: int) -> Ints:
    """The sorted hashes that are worth a vector. Those seen once teach the unknown one."""
    hashes = feature_hashes(characters)
    fresh = hashes != np.roll(hashes, 1, axis=0)  # a word counts once, not once a letter
    fresh[:, _NEIGHBOUR_FEATURES] = False  # nor again as a neighbour
    distinct, counts = np.unique(hashes[fresh], return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[: min(most, np.count_nonzero(counts > 1))]
    # Hash 0 is the word beyond a passage's edge.
    return np.union1d(distinct[commonest], np.zeros(1, np.uint32))


class KnownFeatures:
    """Numbers sorted hashes from 1. An index by leading bits is far faster than a search."""

    def __init__(self, hashes: Sequence[int]) -> None:
        self._hashes = np.array([*hashes, 2**32], dtype=np.int64)
        bounds = np.arange(1 << _INDEXED_BITS) << (32 - _INDEXED_BITS)
        self._firsts = np.searchsorted(self._hashes, bounds).astype(np.int32)

    def numbers(self, hashes: Ints) -> Ints:
        flat = hashes.ravel()
        places = self._firsts.take(flat >> (32 - _INDEXED_BITS)).astype(np.int64)
        behind = (self._hashes.take(places) < flat).nonzero()[0]
        while len(behind):
            places[behind] += 1
            behind = behind[self._hashes.take(places[behind]) < flat[behind]]
        return np.where(self._hashes.take(places) == flat, places + 1, UNKNOWN).reshape(
            hashes.shape
        )


def network_inputs(
    characters: Characters, known: KnownFeatures, words: Words | None = None
) -> dict[str, Ints]:
    """Feature numbers, and how many characters of the same passage lie on each side."""
    return _placed(known.numbers(feature_hashes(characters, words)), characters.gaps == Gap.EDGE)


def token_inputs(inputs: Mapping[str, Ints], lasts: Ints) -> dict[str, Ints]:
    """The same for tokens, each of which is known by its last character."""
    classes = {"classes": inputs["classes"][lasts]} if "classes" in inputs else {}
    return _placed(inputs["features"][lasts], inputs["after"][lasts] == 0) | classes


def _placed(features: Ints, at_edge: Bools) -> dict[str, Ints]:
    passages = _Runs(at_edge)
    after = passages.spread(passages.lengths) - 1 - passages.place
    return {"features": features, "before": passages.place, "after": after}
