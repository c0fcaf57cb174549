"""Finding the cells that a correction or a new tree has left behind."""

from __future__ import annotations

import re
from collections.abc import Set
from dataclasses import replace

from twinarc.document import Sentence, Tree, Word
from twinarc.entities import entity_spans
from twinarc.errors import InputError
from twinarc.hand_marks import (
    ARC_CELLS,
    ENTITY_CELL,
    is_checked,
    marked_cells,
    set_checked,
    set_marks,
)
from twinarc.relations import universal

OWN_NUMBER = re.compile(r"[0-9.]+(e-[0-9]+)?")  # any other value of our keys is the user's


def clear_stale_deps(sentence: Sentence) -> bool:
    """Empty each DEPS that contradicts its word's arc, and its confidence. True if any did."""
    stale = [word for word in sentence.words if contradicts_arc(word)]
    for word in stale:
        word.deps = word.confidence = None
    if stale:
        words = ", ".join(f"{w.id} ({w.form:.30})" for w in stale[:5])
        more = ", …" if len(stale) > 5 else ""
        sentence.notices.append(
            f"DEPS contradicts HEAD or DEPREL at word {words}{more}, so it was made again."
        )
    return bool(stale)


def contradicts_arc(word: Word) -> bool:
    """Enhanced graphs leave out a basic arc only at an empty node or a relative pronoun."""
    if word.head is None or not word.deps:
        return False
    try:
        edges, deprel = word.enhanced, universal(word.deprel or "")
    except InputError:  # the cell has some use of the user's own
        return False
    if any(head == word.head and deprel in ("", universal(label)) for head, label in edges):
        return False
    if any(isinstance(head, str) or label == "ref" for head, label in edges):
        return False
    parent = word.parent
    if parent and ":ref" in (parent.deps or ""):
        return False
    # In "whatever you need to", the antecedent takes the role, and the stranded word follows it.
    return not (parent and parent.parent and _fills_role(parent.parent, word))


def _fills_role(antecedent: Word, word: Word) -> bool:
    has_role = f"{word.head}:{word.deprel}" in (antecedent.deps or "").split("|")
    return has_role and any(head == antecedent.id for head, _ in word.enhanced)


def has_stale_confidence(sentence: Sentence, corrected: bool) -> bool:
    """Whether its confidence is that of another tree: one with other arcs, or with all of them."""
    gaps = any(word.head is None or word.deprel is None for word in sentence.words)
    stale = sentence.confidence is not None and (corrected or gaps)
    if stale:
        sentence.notices.append("the confidence was that of an earlier tree, so it was made again.")
    return stale


def clear_rank(sentence: Sentence) -> None:
    """Remove what ``--k-best`` said of a tree that has been replaced."""
    for key in ("rank", "probability"):
        if OWN_NUMBER.fullmatch(sentence.comment(key) or ""):
            sentence.set_comment(key, None)


def clear_confidence(sentence: Sentence) -> bool:
    """Remove the confidence of a tree that has been replaced. True if it had any."""
    holders: list[Sentence | Word] = [sentence, *sentence.words]
    stale = [own for own in holders if own.confidence is not None]
    for own in stale:
        own.confidence = None
    return bool(stale)


def with_own_deps(tree: Tree, given: Sentence, parsed: Sentence, *, keep: bool) -> Tree:
    """One of the k best trees, with DEPS that fits it, or with empty cells if none was predicted.

    With ``keep``, a cell that was given with its head is every tree's.
    """
    if not any(word.deps for word in parsed.words):
        return replace(tree, deps=())
    cells = list(tree.deps or [None] * len(parsed))
    for place, (old, new) in enumerate(zip(given.words, parsed.words, strict=True)):
        if tree.rank == 1 or (keep and old.head is not None and old.deps == new.deps):
            cells[place] = new.deps
    return replace(tree, deps=tuple(cells))


def with_own_confidence(tree: Tree, parsed: Sentence) -> Tree:
    """One of the k best trees, with no confidence for a person's arcs, nor another tree's."""
    best = tuple(word.confidence for word in parsed.words)
    if tree.confidences:
        pairs = zip(tree.confidences, best, strict=True)
        return replace(tree, confidences=tuple(None if b is None else own for own, b in pairs))
    if parsed.confidence is None and set(best) == {None}:
        return tree
    if tree.rank == 1:
        return replace(tree, confidences=best, confidence=parsed.confidence)
    return replace(tree, confidences=(None,) * len(best))


def honour_marks(given: Sentence, parsed: Sentence, cells: Set[str]) -> None:
    """After a parse of ``cells`` that keeps what is given, put back what a person left empty.

    An arc that a person set gets no confidence. One that was emptied since is the parser's again.
    """
    approved = {"feats"} if is_checked(given) else set()
    for old, new in zip(given.words, parsed.words, strict=True):
        marked = marked_cells(old)
        for cell in (marked - ARC_CELLS - {ENTITY_CELL} | approved) & cells:
            setattr(new, cell, getattr(old, cell))
        set_marks(new, marked - {cell for cell in ARC_CELLS & cells if getattr(old, cell) is None})


def clear_marks(given: Sentence, parsed: Sentence, cells: Set[str]) -> None:
    """After a parse that has replaced ``cells``, they are no longer a person's."""
    is_lost, was_checked = False, is_checked(given)
    for old, new in zip(given.words, parsed.words, strict=True):
        for cell in (cells if was_checked else cells & marked_cells(old)) - {ENTITY_CELL}:
            is_lost |= getattr(old, cell) not in (None, getattr(new, cell))
        if ENTITY_CELL in cells & marked_cells(old):
            is_lost |= entity_spans(given.tokens) != entity_spans(parsed.tokens)
        if marked_cells(old) & cells:
            set_marks(new, marked_cells(old) - cells)
    if was_checked and is_lost:
        set_checked(parsed, False)
    if is_lost:
        parsed.notices.append("cells that a person set or checked were replaced. Use --keep.")
