"""The user's own abbreviations and tokens, which overrule any segmenter."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from unicodedata import normalize

import msgspec

from twinarc.errors import UsageError
from twinarc.formats.invisible import is_blank
from twinarc.tasks.segmentation.characters import UNSPACED_SCRIPTS

_IN_WORD = rf"(?:[^\W{UNSPACED_SCRIPTS}]|[\u0300-\u036f\xad])"
# Not compiled here, since that is slow and most parsers have no exceptions.
_PIECE = rf"{_IN_WORD}+|\S"
_MID_WORD = rf"(?<={_IN_WORD}){_IN_WORD}"


class Exceptions(msgspec.Struct, frozen=True, dict=True):
    """Tokens match as they are written. Abbreviations also match with capitals."""

    abbreviations: tuple[str, ...]
    tokens: tuple[str, ...]

    @classmethod
    def of(cls, abbreviations: Iterable[str], tokens: Iterable[str]) -> Exceptions:
        """An abbreviation may be given without its dot, and "op. cit." counts as two."""
        given = [_words(entry) for entry in abbreviations]
        dotted = {word for words in given for word in words if word.endswith(".")}
        dotted |= {words[-1].removesuffix(".") + "." for words in given}
        return cls(tuple(sorted(dotted)), tuple(sorted({" ".join(_words(t)) for t in tokens})))

    @cached_property
    def _by_first_piece(self) -> dict[str, list[tuple[str, bool]]]:
        """Every spelling, the longest first, and whether it is an abbreviation."""
        entries = dict.fromkeys(self.tokens, False)
        for entry in self.abbreviations:
            entries |= dict.fromkeys((entry, entry[0].upper() + entry[1:], entry.upper()), True)
        found = defaultdict(list)
        for entry in sorted(entries, key=len, reverse=True):
            quoted = (entry, entry.replace("'", "\u2019"), entry.replace("\u2019", "'"))
            for spelling in {normalize(n, each) for each in quoted for n in ("NFC", "NFD")}:
                found[re.findall(_PIECE, spelling)[0]].append((spelling, entries[entry]))
        return dict(found)

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """The start and end of each match. None overlap."""
        if not (entries := self._by_first_piece):
            return
        mid_word, end = re.compile(_MID_WORD), 0
        for piece in re.finditer(_PIECE, text):
            if piece[0] not in entries or (start := piece.start()) < end:
                continue
            for spelling, is_abbreviation in entries[piece[0]]:
                stop = start + len(spelling)
                if not text.startswith(spelling, start) or mid_word.match(text, stop):
                    continue
                # "e." and "g." are not found in "e.g.".
                if is_abbreviation and (text[stop : stop + 1].islower() or _dotted(text, start)):
                    continue
                yield start, (end := stop)
                break


def _dotted(text: str, start: int) -> bool:
    return start > 1 and text[start - 1] in ".'\u2019" and text[start - 2].isalpha()


def _words(entry: str) -> list[str]:
    if is_blank(entry):
        raise UsageError(f"an exception cannot be empty, as {entry!r} is. Remove it.")
    return entry.split()
