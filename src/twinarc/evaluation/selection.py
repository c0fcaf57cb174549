"""Active learning: choosing the sentences that are best worth annotating next.

A sentence's gain is Σ doubt(word) · novelty(word) / (words + 5). A word's doubt is the chance
that its arc is wrong. Its novelty starts at 1, and falls as sentences with like arcs are chosen.
"""

from __future__ import annotations

import heapq
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, tee
from typing import NamedTuple

from twinarc.document import Sentence, Word
from twinarc.errors import InputError, UsageError
from twinarc.evaluation.assessment import bare_copies, treebank_tasks
from twinarc.formats.files import TextFile
from twinarc.formats.inputs import InputKind, recognised
from twinarc.formats.treebanks import read_treebank
from twinarc.model.spec import TREE
from twinarc.parser import Parser

_SENTENCE_COST = 5  # in words; without it, fragments such as "Thanks, Bob" would always win
_REPEATED_ARC = 0.1  # the novelty left to an arc between two words that a chosen arc also joins
_SHORTLIST_FACTOR, _SMALLEST_SHORTLIST = 20, 5000
_BLOCK = 200  # sentences whose language is chosen together
_DIGITS = re.compile(r"\d+")


class Candidate(NamedTuple):
    """A sentence to choose from: as it gets written, and as parsed, with confidence."""

    sentence: Sentence
    parse: Sentence


def sentence_doubt(parse: Sentence, given: Sentence | None = None) -> float:
    """About the share of wrong arcs. With ``given``, an arc that differs from it is wrong."""
    pairs = zip(parse.words, (given or parse).words, strict=True)
    wrong = sum(
        _doubt(ours) if (ours.head, ours.deprel) == (theirs.head, theirs.deprel) else 1
        for ours, theirs in pairs
    )
    return wrong / (len(parse.words) + _SENTENCE_COST)


def _doubt(word: Word) -> float:
    return 0 if word.confidence is None else 1 - word.confidence


def candidates(
    parser: Parser, file: TextFile, kind: InputKind | None, progress: Callable[[int], None]
) -> Iterator[Candidate]:
    """Parse a file's sentences, and tell ``progress`` the number of words so far."""
    if TREE not in parser.tasks:
        raise UsageError("select needs a model that predicts trees. Name one with --model.")
    words = 0
    for candidate in _parse_candidates(parser, *recognised(file, kind)):
        yield candidate
        progress(words := words + len(candidate.parse.words))
    if not words:
        raise InputError("no sentences to choose from.", file.name)


def _parse_candidates(parser: Parser, file: TextFile, kind: InputKind) -> Iterator[Candidate]:
    """Parse a file. A treebank's annotation is hidden from the model, and kept for output."""
    tasks = treebank_tasks(parser)
    if kind == "conllu" or kind == "conllx" or kind == "iob2":
        given, copies = tee(read_treebank(file, kind))
        blocks = iter(lambda: list(islice(copies, _BLOCK)), [])
        bare = (bare_copies(parser, block) for block in blocks)
        parsed = parser.pipe(bare, tasks=tasks, confidence=True)
        return map(Candidate, given, (parse for each in parsed for parse in each.sentences))
    stream = parser.stream(file, input=kind, tasks=tasks, confidence=True)
    return (Candidate(parse, parse) for parse in stream)


def select(
    pool: Iterable[Candidate],
    *,
    top: int | None = None,
    words: int | None = None,
    exclude: Iterable[Sentence] = (),
) -> list[Sentence]:
    """Choose greedily by gain, up to ``top`` sentences and ``words`` words, the best first."""
    shortlist = heapq.nlargest(
        max(_SHORTLIST_FACTOR * (top or (words or 0) // 10), _SMALLEST_SHORTLIST),
        _distinct(pool, exclude),
        key=lambda candidate: sentence_doubt(candidate.parse),
    )
    chosen: list[Sentence] = []
    room = words or float("inf")
    coverage = _Coverage()
    # Gains only ever fall, so an old one is an upper bound, and few are computed again.
    queue = [(-coverage.gain(each.parse), rank) for rank, each in enumerate(shortlist)]
    heapq.heapify(queue)
    while queue and len(chosen) != top:
        _, rank = heapq.heappop(queue)
        sentence, parse = shortlist[rank]
        if len(parse.words) > room:
            continue
        if queue and (current := (-coverage.gain(parse), rank)) > queue[0]:
            heapq.heappush(queue, current)
            continue
        chosen.append(sentence)
        coverage.add(parse)
        room -= len(parse.words)
    return chosen


def _distinct(pool: Iterable[Candidate], exclude: Iterable[Sentence]) -> Iterator[Candidate]:
    seen = set(map(_text_hash, exclude))
    for candidate in pool:
        if (key := _text_hash(candidate.sentence)) not in seen:
            seen.add(key)
            yield candidate


def _text_hash(sentence: Sentence) -> int:
    """A hash of the text without its spaces, since annotators may have cut other tokens."""
    return hash("".join(sentence.text.casefold().split()))


class _Coverage:
    """The arcs of the chosen sentences: their pairs of words, and the doubt by construction."""

    def __init__(self) -> None:
        self._pairs: set[tuple[str, str]] = set()
        self._doubt: dict[object, float] = defaultdict(float)

    def gain(self, parse: Sentence) -> float:
        total = sum(_doubt(word) * self._novelty(word) for word in parse.words)
        return total / (len(parse.words) + _SENTENCE_COST)

    def add(self, parse: Sentence) -> None:
        for word in parse.words:
            self._pairs.add(_word_pair(word))
            self._doubt[_construction(word)] += _doubt(word)

    def _novelty(self, word: Word) -> float:
        lexical = _REPEATED_ARC if _word_pair(word) in self._pairs else 1
        return float(lexical / (1 + self._doubt.get(_construction(word), 0)) ** 0.5)


def _word_pair(word: Word) -> tuple[str, str]:
    head = word.parent.form if word.parent else ""
    return _DIGITS.sub("0", word.form.casefold()), _DIGITS.sub("0", head.casefold())


def _construction(word: Word) -> object:
    return word.upos, word.deprel, word.parent and word.parent.upos
