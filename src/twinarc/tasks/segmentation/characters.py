"""Text as the segmenter sees it: NFC characters without the whitespace, tied to their offsets."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate

import numpy as np

from twinarc.arrays import Array, Bools, Ints
from twinarc.formats.invisible import SEPARATORS, is_blank
from twinarc.tasks.quotes import plain_quotes

# ASCII characters never join each other, but may join a neighbour that is not ASCII.
_BEYOND_ASCII = r"[^\s\x00-\x9f\ufeff]"
_MAY_HOLD_CLUSTERS = re.compile(rf"{_BEYOND_ASCII}(?:[!-~]?{_BEYOND_ASCII})*[!-~]?")
_SEPARATOR = re.compile(rf"[\s{SEPARATORS}]")
UNSPACED_SCRIPTS = (
    r"\u0e00-\u109f\u1780-\u17ff\u2e80-\u9fff\uf900-\ufaff\uff00-\uff9f\U00020000-\U0003ffff"
)
# No word is this long. Only the two ends of such a run are read, so its length costs little.
_DELIMITERS = r',;"(){}<>\[\]'
_IN_RUN = rf"[^\s{SEPARATORS}{UNSPACED_SCRIPTS}{_DELIMITERS}]"
_LONG_RUN = re.compile(rf"(?<!{_IN_RUN}){_IN_RUN}{{1000,}}|[{_DELIMITERS}]{{1000,}}")
_RUN_SAMPLE = 16


# Not enums: NumPy takes several times as long to compare an array with a member of one.
class Gap:
    """What lies between a character and the next."""

    NONE = 0
    SPACE = 1  # one space, which some treebanks allow inside a word
    BREAK = 2  # any other whitespace
    EDGE = 3  # the end of the passage


class Kind:
    """What kind of character one is."""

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
    """A character's kind, and its code in lower case, with plain quotes and 0 for any digit."""
    character = plain_quotes(chr(code))
    category = unicodedata.category(character)
    kind = _KINDS.get(category) or _KINDS.get(category[0], Kind.SYMBOL)
    if _SEPARATOR.match(character) and kind != Kind.SPACE:
        kind = Kind.WHITESPACE
    elif kind == Kind.UNCASED and unicodedata.east_asian_width(character) == "W":
        kind = Kind.IDEOGRAPH
    return kind, ord("0" if kind == Kind.DIGIT else character.lower()[0])


_ASCII = np.array([_describe(code) for code in range(128)]).T


def _described(codes: Ints) -> Ints:
    """``_describe`` for each of the codes, as two rows."""
    described: Ints = _ASCII.take(codes, axis=1, mode="clip")
    if len(others := (codes >= 128).nonzero()[0]):
        distinct, which = np.unique(codes[others], return_inverse=True)
        described[:, others] = np.array([_describe(code) for code in distinct.tolist()]).T[:, which]
    return described


def following(values: Array) -> Array:
    """Each item's next, and the first for the last. ``np.roll`` takes long to call."""
    return np.concatenate((values[1:], values[:1]))


def preceding(values: Array) -> Array:
    """Each item's previous, and the last for the first."""
    return np.concatenate((values[-1:], values[:-1]))


def run_lengths(lasts: Ints) -> Ints:
    """The lengths of consecutive runs from 0, given where each ends."""
    lengths = lasts + 1
    np.subtract(lasts[1:], lasts[:-1], out=lengths[1:])
    return lengths


def _code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def _respellings(text: str) -> Iterator[tuple[int, int, str]]:
    """The spans that are read as one unit, in order, each with the characters that stand for it."""
    done = 0
    for run in _LONG_RUN.finditer(text):
        ending = text[run.end() - _RUN_SAMPLE : run.end()]
        start, end = run.start(), run.end() - min(3, len(ending) - len(ending.rstrip(".!?:'")))
        yield from _clusters(text, done, start)
        sample = text[start : start + _RUN_SAMPLE] + text[end - _RUN_SAMPLE : end]
        yield start, end, "" if is_blank(text[start:end]) else sample
        done = end
    yield from _clusters(text, done, len(text))


def _clusters(text: str, first: int, stop: int) -> Iterator[tuple[int, int, str]]:
    """Grapheme clusters that have several code points, or that are not read as written."""
    if text.isascii():
        return
    import regex  # only text outside ASCII pays for loading it

    for stretch in _MAY_HOLD_CLUSTERS.finditer(text, first, stop):
        start = stretch.start()
        # The pattern leaves out the letter before, since a search for that stops at every letter.
        start -= start > first and "!" <= text[start - 1] <= "~"
        for cluster in regex.findall(r"\X", text[start : stretch.end()]):
            if (plain := _plain(cluster)) is not None:
                yield start, start + len(cluster), plain
            start += len(cluster)


@lru_cache(1 << 14)
def _plain(cluster: str) -> str | None:
    """How a cluster is read: in NFC, with ligatures spelled out. ``None`` if it needs no care."""
    if is_blank(cluster):
        return ""
    plain = unicodedata.normalize("NFKC" if "\ufb00" <= cluster[0] <= "\ufb17" else "NFC", cluster)
    return plain if len(cluster) > 1 or plain != cluster else None


class Characters:
    """Passages laid end to end in ``text``. Every array has one item for each character.

    Invisible characters are left out, so they end up inside a token or between two.
    ``starts`` and ``ends`` are the offsets in ``text`` of the character's grapheme cluster.
    ``glued`` is true where the next character is in the same cluster. Passage ``i`` begins at
    ``offsets[i]`` in the text, and has the characters from ``bounds[i]`` to ``bounds[i + 1]``.
    """

    def __init__(self, passages: Sequence[str]) -> None:
        self.text = "\n".join(passages) + "\n"
        self.offsets: list[int] = [*accumulate((len(p) + 1 for p in passages), initial=0)]
        codes, starts, ends = self._normalised()

        kinds, folded = _described(codes)
        kept = (kinds > Kind.SPACE).nonzero()[0]
        self.kinds: Ints = kinds[kept]
        self.folded: Ints = folded[kept]
        self.starts: Ints = starts[kept]
        self.ends: Ints = ends[kept]
        after = kept + 1
        self.glued: Bools = self.ends == ends[after]

        self.bounds: list[int] = self.starts.searchsorted(self.offsets).tolist()
        spaces = np.concatenate((kept[1:], [len(codes)])) - after
        self.gaps: Ints = np.where(spaces > 0, Gap.BREAK, Gap.NONE)
        self.gaps[(spaces == 1) & (kinds[after] == Kind.SPACE)] = Gap.SPACE
        for bound in filter(None, self.bounds):
            self.gaps[bound - 1] = Gap.EDGE

    def __len__(self) -> int:
        return len(self.kinds)

    def _normalised(self) -> tuple[Ints, Ints, Ints]:
        """The code points that are read, and where each one's cluster starts and ends."""
        parts, edges = [], [0]  # text as written and respelled spans take turns
        for start, end, plain in _respellings(self.text):
            parts += [self.text[edges[-1] : start], plain]
            edges += [start, end]
        if not parts:
            starts = np.arange(len(self.text))
            return _code_points(self.text), starts, starts + 1
        parts.append(self.text[edges[-1] :])
        codes, lengths = _code_points("".join(parts)), np.array(list(map(len, parts)))
        part = np.arange(len(parts)).repeat(lengths)
        as_written, bounds = part % 2 == 0, np.array([*edges, len(self.text)])
        place = np.arange(len(codes)) - (lengths.cumsum() - lengths)[part]
        starts = bounds[part] + place * as_written
        return codes, starts, np.where(as_written, starts + 1, bounds[part + 1])

    @cached_property
    def letters(self) -> Bools:
        """Letters and combining marks, but not ideographs."""
        return (self.kinds >= Kind.LOWER) & (self.kinds <= Kind.MARK)

    def last_before(self, offset: int | Ints) -> Ints:
        """The index of the last character that starts before an offset in ``text``."""
        return np.asarray(self.starts.searchsorted(offset) - 1)
