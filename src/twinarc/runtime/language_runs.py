"""Cutting a stream into runs of one language.

A heading or a reply of two words says too little by itself. So the languages of a document's
parts are chosen together, by Viterbi's algorithm, with a cost for each change.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import TypeVar

import numpy as np

from twinarc.arrays import Floats
from twinarc.document import Sentence
from twinarc.formats.text import Passage
from twinarc.runtime.identifier import chance_of, chances, words_of

Other = TypeVar("Other")

_BLOCK_CHARACTERS = 20_000  # as far as a choice looks ahead
_WINDOWS, _WINDOW = 4, 150  # a long part is judged by so many stretches of so many characters
_CHANGE = 2.0  # in log odds, chosen on dev data
_TELLING_BYTES = 30  # a word or two may be a name or a loan, so less text counts for less
_UNLIKELIEST = 1e-30
# Wrapped prose changes its language only where a line ends with its sentence.
_SENTENCE_AND_LINE_END = re.compile(r"""[.!?…。\uff01\uff1f]["'”»“)]?[ \t]*(?:\r\n?|\n)""")
_LINE_BREAK = re.compile(r"\r\n?|\n")


def in_language_runs(
    items: Iterable[Passage | Sentence | Other], languages: Sequence[str]
) -> Iterator[Passage | Sentence | Other]:
    """Give one of the languages to each passage and sentence that has none yet.

    A passage is cut where its language changes. Any other item ends a document.
    """
    held: Passage | None = None
    for item in _marked(items, languages):
        if held:  # whether it goes on in the next passage depends on that one's language
            goes_on = isinstance(item, Passage) and item.language == held.language
            yield replace(held, unfinished=goes_on)
        held = item if isinstance(item, Passage) and item.unfinished else None
        if not held:
            yield item
    yield from [held] if held else ()


def _marked(
    items: Iterable[Passage | Sentence | Other], languages: Sequence[str]
) -> Iterator[Passage | Sentence | Other]:
    chooser, block, size = _Chooser(languages), list[Passage | Sentence](), 0
    try:
        for item in items:
            if is_text := isinstance(item, Passage | Sentence):
                block.append(item)
                size += len(item.text)
            if size >= _BLOCK_CHARACTERS or not is_text:
                full, block, size = block, [], 0
                yield from chooser.marked(full)
            if not is_text:
                chooser = _Chooser(languages)
                yield item
    except Exception:  # what was read before an error is still parsed
        yield from chooser.marked(block)
        raise
    yield from chooser.marked(block)


class _Chooser:
    """Chooses for one document, a block at a time."""

    def __init__(self, languages: Sequence[str]) -> None:
        self._languages = languages
        self._last: int | None = None
        self._in_sentence = False

    def marked(self, block: list[Passage | Sentence]) -> Iterator[Passage | Sentence]:
        if all(map(_given, block)):
            yield from block
            return
        parts = [(item, span) for item in block for span in _spans(item)]
        chosen = iter(self._path(parts))
        for item in block:
            own = [(span, self._languages[next(chosen)]) for span in _spans(item)]
            if isinstance(item, Sentence):
                item.model_language = own[0][1]
                yield item
            else:
                yield from _cut(item, own)

    def _path(self, parts: list[tuple[Passage | Sentence, slice]]) -> list[int]:
        """The number of each part's language."""
        numbers, sources = np.arange(len(self._languages)), []
        totals = np.where(self._last is None or numbers == self._last, 0, -np.inf)
        for item, span in parts:
            changed = totals.max() - (np.inf if self._in_sentence else _CHANGE)
            sources.append(np.where(totals >= changed, numbers, totals.argmax()))
            totals = np.maximum(totals, changed) + self._odds(item, span)
            self._in_sentence = span.stop is None and _stops_in_mid_sentence(item)
        path = [int(totals.argmax())]
        for source in reversed(sources[1:]):
            path.append(int(source[path[-1]]))
        self._last = path[0]
        return path[::-1]

    def _odds(self, item: Passage | Sentence, span: slice) -> Floats:
        if given := _given(item):
            return np.where([code == given for code in self._languages], 0, -np.inf)
        if not (words := words_of(_sample(item.text[span]))):
            return np.zeros(len(self._languages))
        found = chances(words)
        own = [chance_of(code, found) or 0 for code in self._languages]
        weight = min(1, len("".join(words).encode()) / _TELLING_BYTES)
        return weight * np.log(np.maximum(own, _UNLIKELIEST))


def _sample(text: str) -> str:
    step = max(_WINDOW, len(text) // _WINDOWS)
    return "".join(text[start : start + _WINDOW] for start in range(0, len(text), step))


def _given(item: Passage | Sentence) -> str | None:
    return item.language if isinstance(item, Passage) else item.model_language


def _stops_in_mid_sentence(item: Passage | Sentence) -> bool:
    goes_on = isinstance(item, Passage) and item.unfinished
    return goes_on and len(item.text) not in _line_ends(item.text)


def _line_ends(text: str) -> list[int]:
    return [end.end() for end in _SENTENCE_AND_LINE_END.finditer(text)]


def _spans(item: Passage | Sentence) -> list[slice]:
    """The parts of an item's text, each of which has one language."""
    whole = isinstance(item, Sentence) or item.one_sentence or item.language
    last = len(item.text.rstrip())
    cuts = [] if whole else [end for end in _line_ends(item.text) if end < last]
    return [slice(start, stop) for start, stop in pairwise([0, *cuts, None])]


def _cut(passage: Passage, parts: list[tuple[slice, str]]) -> Iterator[Passage]:
    line = passage.line
    for language, run in groupby(parts, lambda part: part[1]):
        spans = [span for span, _ in run]
        start, stop = spans[0].start, spans[-1].stop
        yield replace(
            passage,
            text=passage.text[start:stop],
            offset=passage.offset + start,
            line=line,
            starts_paragraph=passage.starts_paragraph and not start,
            unfinished=passage.unfinished and stop is None,
            language=language,
        )
        line += len(_LINE_BREAK.findall(passage.text[start:stop]))
