"""The features by which a request sees entities."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from twinarc.batch import Batch, Column
from twinarc.document import Sentence
from twinarc.entities import Entity, entity_spans, read_mark
from twinarc.words import Word

# Each gives the value for one of an entity's words.
ENTITY_FEATURES: dict[str, Callable[[Entity, Word], str | None]] = {
    "entity": lambda entity, _: entity.label,
    "entity_text": lambda entity, _: entity.text,
    "entity_head": lambda entity, word: "Yes" if word is entity.root else None,
}


def marked_entities(
    batch: Batch, sentence_at: Callable[[int], Sentence]
) -> Iterator[tuple[int, Entity]]:
    """Each entity, with the place in the batch of its sentence's first word."""
    has_marks = batch.packing.any_word(batch["misc"].where(read_mark)).tolist()
    for index, (header, words) in enumerate(zip(batch.headers, batch.packing.slices, strict=True)):
        if has_marks[index] or any(read_mark(each.cells[-1]) for each in header.ranges.values()):
            sentence = sentence_at(index)
            for start, stop, label in entity_spans(sentence.tokens):
                yield words.start, Entity(sentence.words[start:stop], label)


def entity_column(name: str, entities: list[tuple[int, Entity]], words: int) -> Column:
    """Each word's value of a feature, from what ``marked_entities`` found."""
    values: list[str | None] = [None] * words
    for first, entity in entities:
        for word in entity.words:
            values[first + word.id - 1] = ENTITY_FEATURES[name](entity, word)
    return Column.of(values)
