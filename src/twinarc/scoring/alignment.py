"""Pairing the words of two analyses of one text, as in the CoNLL 2018 shared task."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import NamedTuple
from unicodedata import normalize

from twinarc.document import Sentence, Word
from twinarc.errors import InputError

_SPACE_SEPARATORS = re.compile("[ \xa0\u1680\u2000-\u200a\u202f\u205f\u3000]")


class PlacedWord(NamedTuple):
    """A word and its token's span. ``offset`` is the number of words before its sentence."""

    word: Word
    form: str
    start: int
    end: int
    in_multiword: bool
    offset: int


class Layout:
    """Where sentences, tokens and words lie in the text once its spaces are removed."""

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self.sentences: list[tuple[int, int]] = []
        self.tokens: list[tuple[int, int]] = []
        self.words: list[PlacedWord] = []
        forms = []
        end = 0
        for sentence in sentences:
            sentence_start, offset = end, len(self.words)
            for token in sentence.tokens:
                form = scored_spelling(token.form)
                forms.append(form)
                start, end = end, end + len(form)
                self.tokens.append((start, end))
                multiword = len(token.words) > 1
                for word in token.words:
                    spelling = (word.form if multiword else form).lower()
                    self.words.append(PlacedWord(word, spelling, start, end, multiword, offset))
            self.sentences.append((sentence_start, end))
        self.text = "".join(forms)

    def place(self, position: int) -> tuple[str | None, int | None]:
        """The file and line of the word at a position in the text."""
        index = bisect_right(self.words, position, key=lambda placed: placed.start) - 1
        word = self.words[index].word if self.words else None
        return (word.sentence.source, word.line) if word and word.sentence else (None, None)


def scored_spelling(form: str) -> str:
    """A form as it stands in a layout's text."""
    return normalize("NFC", _SPACE_SEPARATORS.sub("", form))


def align(gold: Layout, system: Layout) -> dict[int, int]:
    """The gold index of each system word that has a counterpart."""
    require_same_text(gold, system)
    pairs: dict[int, int] = {}
    g = s = 0
    while g < len(gold.words) and s < len(system.words):
        ours, theirs = system.words[s], gold.words[g]
        if ours.in_multiword or theirs.in_multiword:
            golds, systems = _multiword_region(gold.words, system.words, g, s)
            gold_forms = [gold.words[index].form for index in golds]
            system_forms = [system.words[index].form for index in systems]
            for i, j in _common_subsequence(gold_forms, system_forms):
                pairs[systems[j]] = golds[i]
            g, s = golds.stop, systems.stop
        elif (ours.start, ours.end) == (theirs.start, theirs.end):
            pairs[s] = g
            g, s = g + 1, s + 1
        elif theirs.start <= ours.start:
            g += 1
        else:
            s += 1
    return pairs


def require_same_text(gold: Layout, system: Layout) -> None:
    if gold.text == system.text:
        return
    position = next(i for i, (a, b) in enumerate(zip_longest(gold.text, system.text)) if a != b)
    ours, theirs = (
        repr(side.text[position : position + 20]) if side.text[position:] else "nothing more"
        for side in (system, gold)
    )
    source, line = gold.place(position)
    gold_place = f" ({source}:{line})" if source else ""
    raise InputError(
        f"the text has {ours} where the gold text has {theirs}{gold_place}. "
        "Both must analyse the same text.",
        *system.place(position),
    )


def _multiword_region(
    gold: list[PlacedWord], system: list[PlacedWord], g: int, s: int
) -> tuple[range, range]:
    """The shortest runs of words that cover a multiword token and any that overlap it."""
    sides, next_words = (gold, system), [g, s]
    leader = 0 if gold[g].in_multiword else 1
    opening, other = sides[leader][next_words[leader]], sides[1 - leader][next_words[1 - leader]]
    if not other.in_multiword and other.start < opening.start:
        next_words[1 - leader] += 1
    first_words, end = list(next_words), opening.end
    while True:
        waiting = [(sides[k][i], k) for k, i in enumerate(next_words) if i < len(sides[k])]
        if not any(w.start < end if w.in_multiword else w.end <= end for w, _ in waiting):
            return range(first_words[0], next_words[0]), range(first_words[1], next_words[1])
        word, side = min(waiting, key=lambda item: item[0].start)
        next_words[side] += 1
        if word.in_multiword:
            end = max(end, word.end)


def _common_subsequence(left: list[str], right: list[str]) -> Iterator[tuple[int, int]]:
    """Index pairs of a longest common subsequence; a tie passes over the left item."""
    longest = [[0] * (len(right) + 1) for _ in range(len(left) + 1)]
    for i in range(len(left) - 1, -1, -1):
        for j in range(len(right) - 1, -1, -1):
            skipping = max(longest[i + 1][j], longest[i][j + 1])
            longest[i][j] = longest[i + 1][j + 1] + 1 if left[i] == right[j] else skipping
    i = j = 0
    while i < len(left) and j < len(right):
        if left[i] == right[j]:
            yield i, j
            i, j = i + 1, j + 1
        elif longest[i + 1][j] == longest[i][j]:
            i += 1
        else:
            j += 1
