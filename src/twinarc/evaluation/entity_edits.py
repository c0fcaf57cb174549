"""Correcting a sentence's entities, and keeping them well formed while its words change.

Entities are decided for a whole sentence, as ``--keep`` has it: once a person has set one, all of
the sentence's are theirs.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence

from twinarc.document import Sentence, Word
from twinarc.entities import (
    OUTSIDE,
    EntitySpan,
    entity_spans,
    read_mark,
    set_entity_spans,
    with_mark,
)
from twinarc.errors import UsageError
from twinarc.hand_marks import ENTITY_CELL, marked_cells, set_marks

_TYPE = re.compile(r"\w[\w.:/-]*")


def has_own_entities(sentence: Sentence) -> bool:
    """Whether a person has decided the sentence's entities."""
    return any(ENTITY_CELL in marked_cells(word) for word in sentence.words)


def set_entity(sentence: Sentence, id: int, first: int, last: int, label: str | None) -> None:
    """Replace the entity of the word ``id`` by one of the words ``first`` to ``last``, or by none.

    Any other entity that the new one overlaps is removed.
    """
    if not 1 <= first <= id <= last <= len(sentence.words):
        raise UsageError("an entity runs from its first word to its last, over the chosen one.")
    if label is not None and (label in (OUTSIDE, "_") or not _TYPE.fullmatch(label)):
        raise UsageError("an entity's type is one word, such as PER. For none, write _.")
    spans = entity_spans(sentence.tokens)
    if label is None and first < last and not spans_within(spans, id - 1, id):
        raise UsageError("give the entity a type, such as PER.")
    start, stop = (first - 1, last) if label else (id - 1, id)
    removed = [span for span in spans if span.start < stop and start < span.stop]
    added = [EntitySpan(start, stop, label)] if label else []
    _claim(sentence.words[id - 1 : id])
    for span in (*removed, *added):
        _claim(sentence.words[span.start : span.stop])
    write_entities(sentence, [*(span for span in spans if span not in removed), *added])


def claim_entities(sentence: Sentence) -> None:
    """Mark the sentence's entities as a person's."""
    for start, stop, _ in entity_spans(sentence.tokens):
        _claim(sentence.words[start:stop])


def _claim(words: Iterable[Word]) -> None:
    for word in words:
        set_marks(word, marked_cells(word) | {ENTITY_CELL})


def release_entities(sentence: Sentence) -> None:
    """Give the sentence's entities back to the parser."""
    for word in sentence.words:
        set_marks(word, marked_cells(word) - {ENTITY_CELL})


def clear_predicted_entities(sentence: Sentence, types: Collection[str]) -> None:
    """Remove the entities, unless they are a person's or have a type beyond a model's ``types``."""
    labels = {span.label for span in entity_spans(sentence.tokens)}
    if labels.issubset(types) and not has_own_entities(sentence):
        set_entity_spans(sentence.tokens, ())
        sentence.entities_sought = False


def write_entities(sentence: Sentence, spans: Iterable[EntitySpan]) -> None:
    """Mark exactly these. A word that a person left outside says so, or a parser would fill it."""
    explicit = [
        word
        for word in sentence.words
        if read_mark(word.misc) == OUTSIDE or ENTITY_CELL in marked_cells(word)
    ]
    set_entity_spans(sentence.tokens, spans)
    for word in explicit:
        word.misc = with_mark(word.misc, read_mark(word.misc) or OUTSIDE)


def spans_within(spans: Iterable[EntitySpan], start: int, stop: int) -> list[EntitySpan]:
    """What a slice of the words has of the entities, counted from its start."""
    return [
        EntitySpan(max(span.start, start) - start, min(span.stop, stop) - start, span.label)
        for span in spans
        if span.start < stop and start < span.stop
    ]


def spans_after_rewriting(
    spans: Iterable[EntitySpan], old: range, new: Sequence[Word]
) -> list[EntitySpan]:
    """The entities, once the words at the places ``old`` have become ``new``.

    The first entity that had one of the old words gets the new ones, but for punctuation at its
    edge. Where the words are as many as before, each stays where it was.
    """
    if len(old) == len(new):
        return list(spans)
    lettered = [at for at, word in enumerate(new, old.start) if any(map(str.isalnum, word.form))]
    inner = lettered or [old.start]
    shift, free = len(new) - len(old), 0
    moved = []
    for start, stop, label in spans:
        if start >= old.stop:
            start, stop = start + shift, stop + shift
        elif stop > old.start:
            start = start if start < old.start else max(inner[0], free)
            stop = stop + shift if stop > old.stop else inner[-1] + 1
        if start < stop:
            moved.append(EntitySpan(start, stop, label))
            free = stop
    return moved
