"""The marks by which CoNLL-U says what a person has decided, so that no parser undoes it.

A word's MISC lists its cells that were set by hand, as in ``SetByHand=HEAD,DEPREL``. The comment
``# checked_by_hand = yes`` says that a person has approved the whole sentence.
"""

from __future__ import annotations

from collections.abc import Iterable

from twinarc.document import CHECKED_KEY, Sentence, Word

MARK = "SetByHand="
ARC_CELLS = frozenset({"head", "deprel"})
TAG_CELLS = ("lemma", "upos", "xpos", "feats")
ENTITY_CELL = "ner"  # no column: it stands for the mark of an entity in MISC
_CELLS = ("form", *TAG_CELLS, "head", "deprel", ENTITY_CELL)


def marked_cells(word: Word) -> frozenset[str]:
    """The names of the word's cells that a person set, in lower case."""
    if not word.misc or MARK not in word.misc:
        return frozenset()
    marks = (item.removeprefix(MARK) for item in word.misc.split("|") if item.startswith(MARK))
    return frozenset(",".join(marks).lower().split(",")).intersection(_CELLS)


def set_marks(word: Word, cells: Iterable[str]) -> None:
    """Mark exactly these cells. An arc that a person set loses the model's confidence."""
    wanted = frozenset(cells)
    if wanted != marked_cells(word):
        items = [
            item for item in (word.misc or "").split("|") if item and not item.startswith(MARK)
        ]
        if wanted:
            items.insert(0, MARK + ",".join(cell.upper() for cell in _CELLS if cell in wanted))
        word.misc = "|".join(items) or None
    if wanted & ARC_CELLS and word.confidence is not None:
        word.confidence = None


def is_checked(sentence: Sentence) -> bool:
    return sentence.comment(CHECKED_KEY) == "yes"


def set_checked(sentence: Sentence, checked: bool) -> None:
    sentence.set_comment(CHECKED_KEY, "yes" if checked else None)
