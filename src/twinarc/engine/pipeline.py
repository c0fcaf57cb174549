"""Running a request's tasks in order, around the cells that the user gave."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from twinarc.arrays import Backend
from twinarc.batch import Batch
from twinarc.document import CHECKED_KEY
from twinarc.hand_marks import ENTITY_CELL, MARK
from twinarc.model.spec import TREE
from twinarc.tasks.base import BaseTask, Encoded, Options
from twinarc.tasks.entities import ENTITIES
from twinarc.tasks.graphs.enhanced import ENHANCED
from twinarc.tasks.stale import (
    clear_confidence,
    clear_marks,
    clear_rank,
    clear_stale_deps,
    contradicts_arc,
    has_stale_confidence,
    honour_marks,
    with_own_confidence,
    with_own_deps,
)


class Pipeline:
    """The tasks that were asked for, and the ``borrowed`` ones whose cells they read.

    A borrowed task fills the gaps in what the input has. Its cells are then put back as they were.
    """

    def __init__(self, tasks: Mapping[str, BaseTask], asked: Iterable[str]) -> None:
        self._all, self.asked = tasks, tasks.keys() & asked
        needed = set(self.asked)
        for name, task in reversed(list(tasks.items())):
            needed.update(task.requires() if name in needed else ())
        self._tasks = {name: task for name, task in tasks.items() if name in needed}
        self.borrowed = self._tasks.keys() - self.asked

    def annotate(self, encoded: Encoded, backend: Backend, options: Options) -> Batch:
        given = encoded.batch
        if options.keep:
            given, options = self._without_stale_cells(given, options)
        batch = given
        for name, task in self._tasks.items():
            is_borrowed = name in self.borrowed
            kept = [
                cell for cell in task.cells if (options.keep or is_borrowed) and given.has(cell)
            ]
            scores = task.scores(encoded.with_batch(batch), backend)
            batch = task.decode(scores, batch, Options(keep=bool(kept)) if is_borrowed else options)
            for cell in kept:
                own = given[cell]
                batch = batch.with_columns({cell: batch[cell].replaced(own.filled(), own)})
        if TREE in self.asked and _may_go_stale(given):
            batch = self._with_new_trees(encoded.with_batch(batch), given, backend, options)
        lent = [cell for name in self.borrowed for cell in self._tasks[name].cells]
        batch = batch.with_columns({cell: given[cell] for cell in lent})
        if _has_marks(given):
            batch = self._with_true_marks(given, batch, options)
        if options.k_best and TREE in self.asked and _may_go_stale(given):
            batch = self._with_true_alternatives(encoded.with_batch(batch), given, backend, options)
        return batch

    def _with_true_alternatives(
        self, encoded: Encoded, given: Batch, backend: Backend, options: Options
    ) -> Batch:
        """Keep the best tree's DEPS and confidence off the other trees."""
        batch, enhanced = encoded.batch, self._all.get(ENHANCED)
        sentences = batch.sentences()
        if enhanced and ENHANCED not in self.asked and batch.has("deps"):
            batch = enhanced.decode(enhanced.scores(encoded, backend), batch)
        for old, new, header in zip(given.sentences(), sentences, batch.headers, strict=True):
            trees = (with_own_deps(tree, old, new, keep=options.keep) for tree in header.trees)
            new.trees = tuple(with_own_confidence(tree, new) for tree in trees)
        return Batch.of(sentences)

    def _with_true_marks(self, given: Batch, batch: Batch, options: Options) -> Batch:
        """Hold what is marked as a person's, or else remove the marks of what was replaced."""
        cells = {cell for name in self.asked for cell in self._tasks[name].cells}
        if ENTITIES in self.asked:
            cells.add(ENTITY_CELL)
        sentences = batch.sentences()
        for old, new in zip(given.sentences(), sentences, strict=True):
            (honour_marks if options.keep else clear_marks)(old, new, cells)
        return Batch.of(sentences)

    def _without_stale_cells(self, batch: Batch, options: Options) -> tuple[Batch, Options]:
        """Empty what the user's corrections contradict, so that it is predicted again."""
        sentences, renewed = batch.sentences(), set()
        for index, sentence in enumerate(sentences):
            corrected = ENHANCED in self.asked and clear_stale_deps(sentence)
            if TREE in self.asked and has_stale_confidence(sentence, corrected):
                renewed.add(index)
        return Batch.of(sentences), replace(options, renewed=frozenset(renewed))

    def _with_new_trees(
        self, encoded: Encoded, given: Batch, backend: Backend, options: Options
    ) -> Batch:
        """Where a tree has changed, make again or remove what belonged to the old one."""
        batch = encoded.batch
        differs = given.heads() != batch.heads()
        differs |= np.array(given["deprel"].values(), object) != batch["deprel"].values()
        sentences, enhanced = batch.sentences(), self._all.get(ENHANCED)
        had_tree, old_graphs = batch.packing.any_word(given["head"].filled()), []
        for index in np.flatnonzero(batch.packing.any_word(differs)).tolist():
            sentence = sentences[index]
            if not options.keep:
                clear_rank(sentence)
            if not (options.confidence or options.keep) and clear_confidence(sentence):
                sentence.notices.append("the tree has changed, so its confidence was removed.")
            is_stale = (
                any(map(contradicts_arc, sentence.words)) if options.keep else had_tree[index]
            )
            if ENHANCED not in self.asked and is_stale and any(w.deps for w in sentence.words):
                fate = "made again" if enhanced else "removed, with any empty nodes"
                sentence.notices.append(f"the tree has changed, so DEPS was {fate}.")
                old_graphs.append(index)
        deps = [None] * batch.packing.words
        if enhanced and old_graphs:
            deps = enhanced.decode(enhanced.scores(encoded, backend), batch)["deps"].values()
        for index in old_graphs:
            sentence = sentences[index]
            for word, cell in zip(sentence.words, deps[batch.packing.slices[index]], strict=True):
                word.deps = cell
            if not enhanced:
                sentence.empty_nodes = []
        return Batch.of(sentences)


def _may_go_stale(given: Batch) -> bool:
    return _in_misc(given, "Confidence=") or given.has("head") or given.has("deps")


def _in_misc(batch: Batch, text: str) -> bool:
    return any(misc and text in misc for misc in set(batch["misc"].values()))


def _has_marks(given: Batch) -> bool:
    if _in_misc(given, MARK):
        return True
    is_annotated = given.has("head") or given.has("upos")  # which spares raw text the search
    return is_annotated and any(header.comment(CHECKED_KEY) for header in given.headers)
