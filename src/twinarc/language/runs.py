"""Cutting a stream into runs of one language.

A heading or a reply of two words says too little by itself. So the languages of a document's
parts are chosen together, by Viterbi's algorithm, with a cost for each change. A whole document
may be too short to tell as well, and so leans to the language that prevails in its file or stream.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from twinarc.arrays import Floats
from twinarc.batch import Batch, Header
from twinarc.document import LANGUAGE_KEY
from twinarc.formats.inputs import DocumentEnd, DocumentStart, Streamed
from twinarc.formats.text import LINE_END, Passage
from twinarc.language.identifier import chance_of, chances, words_of
from twinarc.language.prevailing import Prevalence

_BLOCK_CHARACTERS = 20_000  # as far as a choice looks ahead
_WINDOWS, _WINDOW = 4, 150  # a long part is judged by so many stretches of so many characters
_CHANGE = 2.0  # in log odds, chosen on dev data
_TELLING_BYTES = 30  # a word or two may be a name or a loan, so less text counts for less
_LEAST_WEIGHT = 0.01  # so that a text without words follows the others
_UNLIKELIEST = 1e-30
# Wrapped prose changes its language only where a line ends with its sentence.
_SENTENCE_AND_LINE_END = re.compile(r"""[.!?…。\uff01\uff1f]["'”»“)]?[ \t]*(?:\r\n?|\n)""")


class _Part(NamedTuple):
    """A stretch of text that has one language, which may be ``given``."""

    text: str
    given: str | None
    stops_in_mid_sentence: bool = False


class _Evidence(NamedTuple):
    """A part's log odds for each language, and how much they count beside other parts."""

    odds: Floats
    weight: float


_Block: TypeAlias = list[tuple[Streamed, list[_Part]]]


def mark_language(header: Header, language: str, known: Sequence[str]) -> None:
    """Say that a sentence is parsed in a language, though its comment names none of ``known``."""
    header.model_language, named = language, header.comment(LANGUAGE_KEY)
    if named is None:
        header.comments.append(f"# {LANGUAGE_KEY} = {language}")
    elif known and named != language:
        notice = f"the model has no language {named!r:.40}, so it parsed this as {language}."
        header.notices = [*dict.fromkeys([*header.notices, notice])]


def in_language_runs(items: Iterable[Streamed], languages: Sequence[str]) -> Iterator[Streamed]:
    """Give one of the languages to each passage and sentence that has none yet.

    A passage is cut where its language changes.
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


def _marked(items: Iterable[Streamed], languages: Sequence[str]) -> Iterator[Streamed]:
    prevalence, source = Prevalence(len(languages)), None
    waiting, size = list[tuple[_Chooser, _Block]](), 0
    for chooser, block in _blocks(items, languages):
        own_source = next((_source(item) for item, parts in block if parts), source)
        if own_source != source:
            yield from _marked_together(waiting, prevalence)
            prevalence, source, waiting, size = Prevalence(len(languages)), own_source, [], 0
        waiting.append((chooser, block))
        size += sum(_size(parts) for _, parts in block)
        if size >= _BLOCK_CHARACTERS:
            yield from _marked_together(waiting, prevalence)
            waiting, size = [], 0
    yield from _marked_together(waiting, prevalence)


def _blocks(
    items: Iterable[Streamed], languages: Sequence[str]
) -> Iterator[tuple[_Chooser, _Block]]:
    """Each document, in several blocks if it is long, with its own chooser."""
    chooser, size = _Chooser(languages), 0
    block: _Block = []
    for item in items:
        block.append((item, parts := _parts(item)))
        size += _size(parts)
        if (is_edge := isinstance(item, DocumentStart | DocumentEnd)) or size >= _BLOCK_CHARACTERS:
            yield chooser, block
            block, size = [], 0
        if is_edge:
            chooser = _Chooser(languages)
    yield chooser, block


def _marked_together(
    blocks: list[tuple[_Chooser, _Block]], prevalence: Prevalence
) -> Iterator[Streamed]:
    """The items of some blocks, each of which leans to the languages of the others."""
    evidence = [chooser.evidence(block) for chooser, block in blocks]
    totals = [sum(odds for odds, _ in own if np.isfinite(odds).all()) for own in evidence if own]
    priors = iter(prevalence.priors(np.array(totals)) if totals else ())
    for (chooser, block), own in zip(blocks, evidence, strict=True):
        yield from chooser.marked(block, own, next(priors)) if own else (item for item, _ in block)


class _Chooser:
    """Chooses for one document, a block at a time."""

    def __init__(self, languages: Sequence[str]) -> None:
        self._languages = languages
        self._last: int | None = None
        self._in_sentence = False

    def evidence(self, block: _Block) -> list[_Evidence]:
        """That of each part, or none if every part has its language already."""
        parts = [part for _, own in block for part in own]
        return [] if all(part.given for part in parts) else list(map(self._evidence, parts))

    def marked(self, block: _Block, evidence: list[_Evidence], prior: Floats) -> Iterator[Streamed]:
        all_parts = [part for _, parts in block for part in parts]
        chosen = (self._languages[number] for number in self._path(all_parts, evidence, prior))
        for item, parts in block:
            own = [(part, next(chosen)) for part in parts]
            if isinstance(item, Passage):
                yield from _cut(item, own)
                continue
            headers = item.headers if isinstance(item, Batch) else ()
            for header, (part, language) in zip(headers, own, strict=True):
                if not part.given:
                    mark_language(header, language, self._languages)
            yield item

    def _path(self, parts: list[_Part], evidence: list[_Evidence], prior: Floats) -> list[int]:
        """The number of each part's language. The prior counts as much as the first part does."""
        numbers, sources = np.arange(len(self._languages)), []
        if self._last is None:
            totals = prior * max(evidence[0].weight, _LEAST_WEIGHT)
        else:
            totals = np.where(numbers == self._last, 0, -np.inf)
        for place, (part, (odds, weight)) in enumerate(zip(parts, evidence, strict=True)):
            is_fixed = self._in_sentence or (self._last is None and not place)
            changed = totals.max() - (np.inf if is_fixed else _CHANGE)
            sources.append(np.where(totals >= changed, numbers, totals.argmax()))
            totals = np.maximum(totals, changed) + weight * odds
            self._in_sentence = part.stops_in_mid_sentence
        path = [int(totals.argmax())]
        for source in reversed(sources[1:]):
            path.append(int(source[path[-1]]))
        self._last = path[0]
        return path[::-1]

    def _evidence(self, part: _Part) -> _Evidence:
        if given := part.given:
            return _Evidence(np.where([code == given for code in self._languages], 0, -np.inf), 1)
        if not (words := words_of(_sample(part.text))):
            return _Evidence(np.zeros(len(self._languages)), 0)
        found = chances(words)
        own = [chance_of(code, found) or 0 for code in self._languages]
        weight = min(1, len("".join(words).encode()) / _TELLING_BYTES)
        return _Evidence(np.log(np.maximum(own, _UNLIKELIEST)), weight)


def _size(parts: list[_Part]) -> int:
    return sum(len(part.text) for part in parts) or 1


def _source(item: Streamed) -> str | None:
    """The file that a text comes from."""
    if isinstance(item, Batch):
        return item.headers[0].source
    return item.source if isinstance(item, Passage) else None


def _sample(text: str) -> str:
    step = max(_WINDOW, len(text) // _WINDOWS)
    return "".join(text[start : start + _WINDOW] for start in range(0, len(text), step))


def _parts(item: Streamed) -> list[_Part]:
    if isinstance(item, Batch):
        pairs = zip(item.headers, item.spellings(), strict=True)
        return [_Part(own.comment("text") or text, own.model_language) for own, text in pairs]
    if not isinstance(item, Passage):
        return []
    ends = [end.end() for end in _SENTENCE_AND_LINE_END.finditer(item.text)]
    last = 0 if item.one_sentence or item.language else len(item.text.rstrip())
    cuts = pairwise([0, *(end for end in ends if end < last), None])
    parts = [_Part(item.text[start:stop], item.language) for start, stop in cuts]
    is_open = item.unfinished and len(item.text) not in ends
    return [*parts[:-1], parts[-1]._replace(stops_in_mid_sentence=is_open)]


def _cut(passage: Passage, parts: list[tuple[_Part, str]]) -> Iterator[Passage]:
    line, start = passage.line, 0
    for language, run in groupby(parts, lambda part: part[1]):
        text = "".join(part.text for part, _ in run)
        yield replace(
            passage,
            text=text,
            offset=passage.offset + start,
            line=line,
            starts_paragraph=passage.starts_paragraph and not start,
            unfinished=passage.unfinished and start + len(text) == len(passage.text),
            language=language,
        )
        line, start = line + len(LINE_END.findall(text)), start + len(text)
