"""Span F1 for named entities, as in CoNLL-2003, but by characters, so that tokens may differ."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import TypeAlias

from twinarc.document import Sentence, Token
from twinarc.entities import ENTITY_METRIC, entity_spans
from twinarc.graph import Span
from twinarc.scoring.alignment import Layout, require_same_text, scored_spelling
from twinarc.scoring.score import Score

_Placed: TypeAlias = tuple[str, Span]  # an entity's type, and where it is in a layout's text


def evaluate_entities(gold: Sequence[Sentence], system: Sequence[Sentence]) -> dict[str, Score]:
    """The score of all entities, and then of each type. Both ends and the type must agree."""
    expected, found, _ = _both_sides(gold, system)
    scores = {ENTITY_METRIC: Score.of(expected, found)}
    for label in sorted({label for label, _ in expected | found}):
        sides = ({own for own in side if own[0] == label} for side in (expected, found))
        scores[f"{ENTITY_METRIC}-{label}"] = Score.of(*sides)
    return scores


def entity_counts(gold: Sequence[Sentence], system: Sequence[Sentence]) -> dict[int | str, Score]:
    """The score of all entities, for each gold sentence by its index."""
    expected, found, layout = _both_sides(gold, system)
    starts = [start for start, _ in layout.sentences]
    counts: dict[int | str, Score] = dict.fromkeys(range(len(gold)), Score())
    for entity in expected | found:
        sides = ({entity} & side for side in (expected, found))
        counts[bisect_right(starts, entity[1][0]) - 1] += Score.of(*sides)
    return counts


def _both_sides(
    gold: Sequence[Sentence], system: Sequence[Sentence]
) -> tuple[set[_Placed], set[_Placed], Layout]:
    """Gold's entities, the system's, and gold's layout."""
    theirs, ours = Layout(gold), Layout(system)
    require_same_text(theirs, ours)
    return set(_entities(gold, theirs)), set(_entities(system, ours)), theirs


def _entities(sentences: Sequence[Sentence], layout: Layout) -> Iterator[_Placed]:
    token_spans = iter(layout.tokens)
    for sentence in sentences:
        words = [own for token in sentence.tokens for own in _word_spans(token, next(token_spans))]
        for start, stop, label in entity_spans(sentence.tokens):
            yield label, (words[start][0], words[stop - 1][1])


def _word_spans(token: Token, span: Span) -> list[Span]:
    """As ``Token.word_spans``, in the text without its spaces."""
    if len(token.words) == 1 or not token.is_concatenation:
        return [span] * len(token.words)
    lengths = (len(scored_spelling(word.form)) for word in token.words)
    return list(pairwise(accumulate(lengths, initial=span[0])))
