"""Correcting a sentence: a person's cells are kept, and the parser decides the rest again."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from twinarc.document import Document, Sentence, Word
from twinarc.errors import UsageError
from twinarc.evaluation.assessment import possible_heads, treebank_tasks
from twinarc.evaluation.boundaries import Recut, sorted_edges, word_at
from twinarc.evaluation.entity_edits import clear_predicted_entities, release_entities
from twinarc.evaluation.validation import is_well_formed
from twinarc.hand_marks import (
    ARC_CELLS,
    ENTITY_CELL,
    is_checked,
    marked_cells,
    set_checked,
    set_marks,
)
from twinarc.model.spec import TREE
from twinarc.parser import Parser
from twinarc.tasks.entities import EntityTask
from twinarc.tasks.tags import TagTask

Cell: TypeAlias = Literal["lemma", "upos", "xpos", "feats", "head", "deprel"]
Value: TypeAlias = str | int | None


@dataclass(frozen=True)
class Draft:
    """A sentence whose MISC marks the cells that a person has corrected.

    In one that is ``as_is``, the other cells are a treebank's.
    """

    sentence: Sentence
    as_is: bool = False

    @property
    def is_fixed(self) -> bool:
        """Whether the parser must leave even the unmarked cells alone."""
        return self.as_is or is_checked(self.sentence)


class Corrector:
    """Applies corrections to drafts. No method changes the draft that it is given."""

    def __init__(self, parser: Parser) -> None:
        self._parser = parser
        tasks = [task for name, task in parser.spec.tasks.items() if name in parser.tasks]
        self._predicted = {cell for task in tasks for cell in task.cells}
        for task in tasks:
            if isinstance(task, TagTask):  # it has only the columns that its treebank filled
                self._predicted -= set(task.cells) - set(task.columns)
        self._entity_types = [
            t for task in tasks if isinstance(task, EntityTask) for t in task.types
        ]
        self._root = parser.spec.tree.relations[0] if parser.spec.tree else "root"

    @property
    def predicts_cells(self) -> bool:
        """False for a model that has only graphs."""
        return bool(self._predicted)

    def parses(self, drafts: Sequence[Draft], *, k_best: int | None = None) -> list[Sentence]:
        """The model's analysis of each sentence, given only the corrected cells."""
        trees = TREE in self._parser.tasks
        bare = Document([self._only_corrections(draft) for draft in drafts])
        sure = self._parser.spec.has_confidence(self._parser.tasks)
        found = self._parser(bare, keep=True, confidence=sure, k_best=k_best if trees else None)
        for draft, parse in zip(drafts, found.sentences, strict=True):
            if "deps" not in self._predicted:  # the engine would drop it with the old tree
                parse.empty_nodes = list(draft.sentence.empty_nodes)
                for given, word in zip(draft.sentence.words, parse.words, strict=True):
                    word.deps = given.deps
                _follow_in_deps(draft.sentence, parse, parse)
        return found.sentences

    def _only_corrections(self, draft: Draft) -> Sentence:
        bare = draft.sentence.copy()
        set_checked(bare, False)
        if self._entity_types:
            clear_predicted_entities(bare, self._entity_types)
        for word in bare.words:
            # A treebank's own use of the key is hidden here, but is never overwritten.
            if draft.as_is or word.confidence is not None:
                word.confidence = None
            for cell in (self._predicted | {"deps"}) - marked_cells(word):
                setattr(word, cell, None)
        for key in ("confidence", "rank", "probability") if draft.as_is else ():
            bare.set_comment(key, None)
        return bare

    def settle(self, drafts: Sequence[Draft]) -> list[Draft]:
        """The drafts, in each of which the parser has decided all that it may."""
        parses = iter(self.parses([draft for draft in drafts if not draft.is_fixed]))
        return [draft if draft.is_fixed else Draft(next(parses)) for draft in drafts]

    def alternatives(self, draft: Draft, parse: Sentence) -> list[tuple[Sentence, float | None]]:
        """The draft's own tree and then the other trees of ``parse``, with their probabilities.

        Each of the others has the marks that make the parser choose it again.
        """
        own = draft.sentence
        found: list[tuple[Sentence, float | None]] = [(own, None)]
        better: list[Sentence] = []
        for tree in parse.trees:
            other = parse.copy()
            other.trees = ()
            other.adopt(tree)
            if not changed_words(own, other):
                found[0] = own, tree.probability
            else:
                chosen = _with_arcs(own, other) if draft.is_fixed else other.copy()
                _mark_choice(chosen, own, () if draft.is_fixed else better)
                found.append((chosen, tree.probability))
            better.append(other)
        return found

    def correct(self, draft: Draft, id: int, cells: Mapping[Cell, Value]) -> Draft:
        """Set cells of one word. An impossible choice raises a ``UsageError`` that says why."""
        sentence = draft.sentence.copy()
        word = word_at(sentence, id)
        cells = self._whole_arc(word, {c: _checked(c, value) for c, value in cells.items()})
        undecided: set[tuple[int, str]] = set()
        if "head" in cells and cells["head"] != word.head:
            _refuse_cycle(draft, word, word_at(sentence, cells["head"]) if cells["head"] else None)
            if "deprel" not in cells and (word.head == 0 or "deprel" not in marked_cells(word)):
                undecided.add((id, "deprel"))
        if cells.get("head") == 0:
            roots = (other for other in sentence.words if other.head == 0 and other is not word)
            undecided |= {(root.id, cell) for root in roots for cell in ARC_CELLS}
        for name, value in cells.items():
            setattr(word, name, value)
        set_marks(word, marked_cells(word).union(cells))
        for number, cell in undecided:
            other = sentence.words[number - 1]
            setattr(other, cell, None)
            set_marks(other, marked_cells(other) - {cell})
        if draft.is_fixed and "head" in cells:
            sentence = self._completed(draft.sentence, sentence, undecided)
            _forget_confidence(sentence, [word])
        return self.settle([replace(draft, sentence=sentence)])[0]

    def complete(self, recut: Recut, *, fixed: bool) -> Sentence:
        """A sentence with new boundaries, parsed again: only in its gaps, if it is ``fixed``."""
        if fixed:
            sentence = self._completed(recut.sentence, recut.sentence.copy(), recut.undecided)
        else:
            (sentence,) = self.parses([Draft(recut.sentence)])
        for word in sentence.words:
            if recut.had_deps and word.head is not None and not word.deps:
                word.deps = f"{word.head}:{word.deprel or 'dep'}"
        return sentence

    def _whole_arc(self, word: Word, cells: dict[Cell, Value]) -> dict[Cell, Value]:
        """A label describes an arc, so it fixes its head too. The root has only one label."""
        label = str(cells.get("deprel") or "")
        if label.lower() == "root":
            if cells.setdefault("head", 0):
                raise UsageError(f"only the root has the relation {label}. Choose another.")
        elif label:
            if cells.setdefault("head", word.head) == 0:
                raise UsageError(
                    f"“{word.form}” is the root, whose relation is {self._root}. "
                    "Give it a head, or make another word the root."
                )
            if cells["head"] is None:
                del cells["head"]
        elif cells.get("head") == 0:
            cells["deprel"] = self._root
        return cells

    def _completed(
        self, before: Sentence, after: Sentence, undecided: Iterable[tuple[int, str]]
    ) -> Sentence:
        """A treebank's sentence, in which the model fills only what a change has left open."""
        parse = after.copy()
        if TREE in self._parser.tasks:
            for word, head in zip(parse.words, possible_heads(after), strict=True):
                is_root = (word.deprel or "").lower() == "root"
                word.head, word.deps = head, None
                word.deprel = None if is_root and head != 0 else word.deprel
            tasks = treebank_tasks(self._parser)
            (parse,) = self._parser(Document([parse]), tasks=tasks, keep=True).sentences
        for id, cell in undecided:
            setattr(after.words[id - 1], cell, getattr(parse.words[id - 1], cell))
        _follow_in_deps(before, after, parse)
        _forget_confidence(after, changed_words(before, after))
        return after


def release(draft: Draft, id: int) -> Draft:
    """Give a word's corrected cells back to the parser."""
    sentence = draft.sentence.copy()
    if ENTITY_CELL in marked_cells(word := word_at(sentence, id)):
        release_entities(sentence)
    set_marks(word, ())
    return replace(draft, sentence=sentence)


def changed_words(before: Sentence, after: Sentence) -> list[Word]:
    """The words of ``after`` whose head or relation is not that in ``before``."""
    pairs = zip(before.words, after.words, strict=True)
    return [new for old, new in pairs if (old.head, old.deprel) != (new.head, new.deprel)]


def _mark_choice(chosen: Sentence, own: Sentence, better: Sequence[Sentence]) -> None:
    """Mark the arcs that set a tree apart from ``own``, and from any better one they allow."""
    for rival in (own, *better):
        pairs = zip(chosen.words, rival.words, strict=True)
        if rival is own or all(a.head == b.head for a, b in pairs if "head" in marked_cells(a)):
            for word in changed_words(rival, chosen):
                set_marks(word, marked_cells(word) | ARC_CELLS)
    for word in chosen.words:  # the tree brought confidences for the earlier corrections too
        set_marks(word, marked_cells(word))
    _forget_confidence(chosen, changed_words(own, chosen))


def _checked(cell: Cell, value: Value) -> Value:
    text = "" if value is None else str(value).strip()
    if text in ("", "_"):
        if cell in ARC_CELLS:
            raise UsageError(f"{cell.upper()} cannot be empty.")
        return None
    if cell == "head":
        return int(text) if text.isdecimal() else text
    # Only a lemma may hold a space, and no cell a tab or line break.
    if text.split() != ([*filter(None, text.split(" "))] if cell == "lemma" else [text]):
        raise UsageError(f"{cell.upper()} cannot hold that kind of space. Take it out.")
    if cell == "feats":
        if not is_well_formed(text):
            raise UsageError("write features as in Number=Sing|Person=3, or _ for none.")
        return "|".join(sorted(text.split("|"), key=str.lower))
    return text


def _refuse_cycle(draft: Draft, word: Word, head: Word | None) -> None:
    """Only heads that are kept can close a cycle: the parser moves the others."""
    if head is word:
        raise UsageError(f"“{word.form}” cannot be its own head. Choose another word.")
    path: dict[int, Word] = {}
    above = head
    while above and above.id not in path and above is not word:
        path[above.id] = above
        above = above.parent if draft.is_fixed or "head" in marked_cells(above) else None
    if head and above is word:
        cycle = " → ".join(each.form for each in (word, *path.values(), word))
        raise UsageError(
            f"“{word.form}” cannot depend on “{head.form}”, which is below it: that makes a cycle "
            f"({cycle}). First give “{head.form}” another head, or make it the root."
        )


def _with_arcs(sentence: Sentence, parse: Sentence) -> Sentence:
    """A treebank's sentence with the model's heads and relations, and nothing else of its."""
    changed = sentence.copy()
    for word, theirs in zip(changed.words, parse.words, strict=True):
        word.head, word.deprel = theirs.head, theirs.deprel
    _follow_in_deps(sentence, changed, parse)
    _forget_confidence(changed, changed_words(sentence, changed))
    return changed


def _follow_in_deps(before: Sentence, after: Sentence, parse: Sentence) -> None:
    """Move a changed arc's edge in DEPS, with the subtype that ``parse`` gives it, if any."""
    has_deps = any(word.deps for word in before.words)
    for word in changed_words(before, after):
        old, edges = before.words[word.id - 1].head, word.deps.split("|") if word.deps else []
        others = [edge for edge in edges if not edge.startswith((f"{old}:", f"{word.head}:"))]
        is_first_arc = old is None and has_deps
        if word.head is None or (others == edges and not is_first_arc):
            continue
        label = word.deprel or "dep"
        predicted = (parse.words[word.id - 1].deps or "").split("|")
        refined = (each for each in predicted if f"{each}:".startswith(f"{word.head}:{label}:"))
        others.append(next(refined, f"{word.head}:{label}"))
        word.deps = sorted_edges(others)


def _forget_confidence(sentence: Sentence, words: Iterable[Word]) -> None:
    """A confidence from an earlier parse does not describe an arc that a person has chosen."""
    for word in words:
        if word.confidence is not None:
            word.confidence = None
        if sentence.confidence is not None:
            sentence.confidence = None
