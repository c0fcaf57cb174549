"""Running a request's tasks in order, around the cells that the user gave."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from twinarc.arrays import Backend
from twinarc.document import Word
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
        lent = _values(encoded.words, [c for n in self.borrowed for c in self._tasks[n].cells])
        for name, task in self._tasks.items():
            own = replace(encoded, options=Options(keep=True)) if name in self.borrowed else encoded
            given = _values(encoded.words, task.cells) if own.options.keep else []
            task.annotate(own, backend)
            _restore(each for each in given if each[2] is not None)
        _restore(lent)


def _values(words: Sequence[Word], cells: Sequence[str]) -> list[tuple[Word, str, object]]:
    return [(word, cell, getattr(word, cell)) for cell in cells for word in words]


def _restore(values: Iterable[tuple[Word, str, object]]) -> None:
    for word, cell, value in values:
        setattr(word, cell, value)
