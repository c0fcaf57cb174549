"""Which sentences of two files are analyses of the same text."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from twinarc.document import Sentence
from twinarc.errors import InputError
from twinarc.scoring.alignment import Layout


class Pair(NamedTuple):
    """``numbers`` count the first file's sentences from 1."""

    numbers: range
    first: Sequence[Sentence]
    second: Sequence[Sentence]


def paired_sentences(first: Sequence[Sentence], second: Sequence[Sentence]) -> list[Pair]:
    """Two cuts of one text pair between the sentence ends that they share.

    Other files, and graphs, pair where a sentence has the same text in both.
    """
    old, new = Layout(first), Layout(second)
    if old.text == new.text and not first[0].graphs:
        ends = {end: count for count, (_, end) in enumerate(new.sentences, 1)}
        shared = {end: count for count, (_, end) in enumerate(old.sentences, 1) if end in ends}
        cuts = [(0, 0), *((count, ends[end]) for end, count in shared.items())]
        return [
            Pair(range(a + 1, b + 1), first[a:b], second[c:d]) for (a, c), (b, d) in pairwise(cuts)
        ]
    if pairs := list(_by_text(first, second)):
        return pairs
    message = f"no sentence has the text of one in {first[0].source}, so nothing can be compared."
    raise InputError(message, second[0].source)


def _by_text(first: Sequence[Sentence], second: Sequence[Sentence]) -> Iterator[Pair]:
    """Where a text comes several times, one of the same id is preferred."""
    waiting: dict[object, list[Sentence]] = defaultdict(list)
    for sentence in second:
        waiting[_key(sentence)].append(sentence)
    for number, sentence in enumerate(first, 1):
        if candidates := waiting[_key(sentence)]:
            index = next((i for i, other in enumerate(candidates) if other.id == sentence.id), 0)
            yield Pair(range(number, number + 1), [sentence], [candidates[index]])
            del candidates[index]


def _key(sentence: Sentence) -> object:
    return Layout([sentence]).text, *sentence.graphs
