"""Running a request's tasks in order, around the cells that the user gave."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

from twinarc.arrays import Backend
from twinarc.model.spec import TREE
from twinarc.tasks.base import BaseTask, Encoded, Options
from twinarc.tasks.graphs.enhanced import ENHANCED
from twinarc.tasks.stale import clear_stale_deps, has_stale_confidence


class Pipeline:
    """The tasks that were asked for, and the ``borrowed`` ones whose cells they read.

    A borrowed task fills the gaps in what the input has. Its cells are then put back as they were.
    """

    def __init__(self, tasks: Mapping[str, BaseTask], asked: Iterable[str]) -> None:
        self.asked = set(asked)
        needed = set(self.asked)
        for name, task in reversed(list(tasks.items())):
            needed.update(task.requires() if name in needed else ())
        self._tasks = {name: task for name, task in tasks.items() if name in needed}
        self.borrowed = self._tasks.keys() - self.asked

    def annotate(self, encoded: Encoded, backend: Backend) -> None:
        for sentence in encoded.sentences if encoded.options.keep else ():
            corrected = ENHANCED in self.asked and clear_stale_deps(sentence)
            if TREE in self.asked and has_stale_confidence(sentence, corrected):
                encoded.corrections.renewed.add(id(sentence))
        lent = {c: encoded.column(c) for name in self.borrowed for c in self._tasks[name].cells}
        for name, task in self._tasks.items():
            borrowed = name in self.borrowed
            keep = encoded.options.keep or borrowed
            given = {cell: encoded.column(cell) for cell in task.cells} if keep else {}
            given = {cell: old for cell, old in given.items() if old.count(None) < len(old)}
            own = replace(encoded, options=Options(keep=bool(given))) if borrowed else encoded
            task.annotate(own, backend)
            for cell, values in given.items():
                pairs = zip(values, encoded.column(cell), strict=True)
                encoded.fill(cell, [new if old is None else old for old, new in pairs])
        for cell, values in lent.items():
            encoded.fill(cell, values)
