"""What a change did to a sentence on the web page, word by word."""

from __future__ import annotations

from collections.abc import Sequence
from difflib import SequenceMatcher

from twinarc.document import Sentence, Word
from twinarc.entities import entity_spans, set_entity_spans, span_tags, tag_spans
from twinarc.hand_marks import TAG_CELLS

Cells = dict[str, object]


def compare(
    sentence: Sentence, previous: Sequence[Sentence]
) -> tuple[Sentence, list[Cells | None]]:
    """The sentence with the cells that its words had in ``previous``, and those that differ.

    A new word has ``None`` for the second. An old head that is gone is ``None`` too.
    """
    old = [word for each in previous for word in each.words]
    old_forms, new_forms = ([word.form for word in own] for own in (old, sentence.words))
    blocks = SequenceMatcher(None, old_forms, new_forms, autojunk=False).get_matching_blocks()
    sources = {j + n + 1: old[i + n] for i, j, size in blocks for n in range(size)}
    new_ids = {word: number for number, word in sources.items()}

    def moved_head(word: Word) -> int | None:
        return new_ids.get(word.parent) if word.parent else word.head

    before = sentence.copy()
    changes: list[Cells | None] = []
    for word in before.words:
        source = sources.get(word.id)
        if source is None:
            word.head = word.deprel = None
            changes.append(None)
            continue
        cells: Cells = {cell: getattr(source, cell) for cell in (*TAG_CELLS, "deprel")}
        cells["head"] = moved_head(source)
        changes.append({cell: own for cell, own in cells.items() if own != getattr(word, cell)})
        for cell, value in cells.items():
            setattr(word, cell, value)
    for word in before.words:
        word.confidence = None

    tags = dict(zip(old, (tag for each in previous for tag in entity_tags(each)), strict=True))
    old_tags = [tags[sources[word.id]] if word.id in sources else None for word in before.words]
    set_entity_spans(before.tokens, tag_spans(old_tags))
    for change, old_tag, tag in zip(changes, old_tags, entity_tags(sentence), strict=True):
        if change is not None and old_tag != tag:
            change["ner"] = old_tag
    return before, changes


def entity_tags(sentence: Sentence) -> list[str | None]:
    """Each word's tag in IOB2, or ``None`` outside the entities."""
    return span_tags(entity_spans(sentence.tokens), len(sentence.words))
