"""UPOS, XPOS and features, each a classifier over the values seen in training."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from twinarc.arrays import Array, Backend, Floats, Ints
from twinarc.document import Sentence, Word
from twinarc.tasks.base import (
    NO_TARGET,
    BaseTask,
    Encoded,
    TaskData,
    check_label_count,
    inventory,
    node_targets,
    numbered,
)

_AGAINST_GIVEN = 1000  # in log odds: only where no combination has all that is given
_STRAY_SHARE = 0.02  # of the tagged words; so few XPOS tags are slips, and no tag set
_METRICS = {"upos": "UPOS", "xpos": "XPOS", "feats": "UFeats"}


class TagTask(BaseTask, frozen=True, dict=True, tag="tags"):
    """Tagging. ``columns`` has the labels of those that the treebank fills.

    A word's features are one label. ``combinations`` has the labels that were seen together, one
    from each column, and a word gets the likeliest of those.
    """

    head = "heads.TagHead"
    cells = tuple(_METRICS)
    columns: dict[str, tuple[str, ...]]
    combinations: tuple[tuple[str, ...], ...] = ()

    @classmethod
    def learn(cls, data: TaskData) -> TagTask | None:
        words = data.words
        columns = {
            column: inventory(_gold(word, column) for word in words)
            for column in _METRICS
            if _is_filled(words, column)
        }
        seen = inventory(tuple(_gold(word, column) or "" for column in columns) for word in words)
        return cls(columns, _completed(seen)) if columns else None

    def shared(self) -> TagTask:
        return replace(self, combinations=())

    def within(self, shared: TagTask) -> TagTask:
        return replace(self, corpora=shared.corpora)

    def extended(self, learned: TagTask) -> TagTask:
        """What a few sentences show together is too little to restrict a model of format 1 to."""
        both = super().extended(learned)
        comparable = list(self.columns) == list(learned.columns) == list(both.columns)
        covered = self.combinations or all(
            len(learned.columns.get(column, ())) >= len(own) for column, own in self.columns.items()
        )
        return both if comparable and covered else replace(both, combinations=())

    @cached_property
    def _combined(self) -> Ints:
        """``[column, combination]``: the labels' numbers."""
        columns = zip(self._numbers.values(), zip(*self.combinations, strict=True), strict=True)
        return np.array([[numbers[label] for label in labels] for numbers, labels in columns])

    @cached_property
    def _seen(self) -> Ints:
        return np.sort(self._keys(self._combined))

    def _keys(self, numbers: Ints) -> Ints:
        """One number for each combination in ``[column, combination]``."""
        sizes = [len(labels) for labels in self.columns.values()]
        return np.asarray(np.ravel_multi_index(tuple(numbers), sizes))

    @cached_property
    def _cells(self) -> dict[str, Array]:
        """By column, what each label writes."""
        return {
            column: np.array([None if label == "_" else label for label in labels], object)
            for column, labels in self.columns.items()
        }

    @cached_property
    def _numbers(self) -> dict[str, dict[str | None, int]]:
        return {column: numbered(labels) for column, labels in self.columns.items()}

    def targets(self, sentence: Sentence) -> dict[str, Ints]:
        return {
            column: node_targets(numbers.get(_gold(w, column), NO_TARGET) for w in sentence.words)
            for column, numbers in self._numbers.items()
        }

    def corpus_targets(self, sentences: Sequence[Sentence]) -> list[dict[str, Ints]]:
        """Where no word at all has FEATS, nobody looked."""
        targets = super().corpus_targets(sentences)
        if "feats" in self.columns and not any(w.feats for s in sentences for w in s.words):
            for own in targets:
                own["feats"][:] = NO_TARGET
        return targets

    def annotate(self, encoded: Encoded, backend: Backend) -> None:
        found = np.empty((len(self.columns), len(encoded.word_rows)), int)
        for run, vectors in encoded.vector_runs():
            scores = backend.run("tags", {"vectors": vectors})
            own = [check_label_count(scores[c], labels) for c, labels in self.columns.items()]
            best = self._best(own)
            if encoded.options.keep:
                words = encoded.words[run]
                free, best = best, self._best(self._steered(words, own))
                encoded.corrections.retagged.update(
                    id(words[row]) for row in np.flatnonzero(free[0] != best[0])
                )
            found[:, run] = best
        for (column, cells), numbers in zip(self._cells.items(), found, strict=True):
            encoded.fill(column, cells[numbers].tolist())

    def _best(self, scores: Sequence[Floats]) -> Ints:
        """``[column, word]``: the labels of each word's best combination."""
        best = np.array([own.argmax(axis=1) for own in scores])
        if not self.combinations:
            return best
        seen, chosen = self._seen, self._keys(best)
        if len(rows := (seen.take(seen.searchsorted(chosen), mode="clip") != chosen).nonzero()[0]):
            totals = sum(own[rows][:, n] for own, n in zip(scores, self._combined, strict=True))
            best[:, rows] = self._combined[:, np.argmax(totals, axis=1)]
        return best

    def _steered(self, words: Sequence[Word], scores: Sequence[Floats]) -> list[Floats]:
        """The scores, with each label that a word already has far ahead of the others."""
        steered = [own.copy() for own in scores]
        for own, (column, numbers) in zip(steered, self._numbers.items(), strict=True):
            for row, word in enumerate(words):
                if (number := numbers.get(getattr(word, column))) is not None:
                    own[row, number] += _AGAINST_GIVEN
        return steered

    def cell_labels(self) -> dict[str, tuple[str, ...]]:
        return self.columns

    def labels(self) -> dict[str, Sequence[str]]:
        return dict(self.columns)

    def metrics(self) -> Sequence[str]:
        return [_METRICS[column] for column in self.columns]


def _is_filled(words: Sequence[Word], column: str) -> bool:
    filled = sum(bool(getattr(word, column)) for word in words)
    return filled > (_STRAY_SHARE * sum(bool(w.upos) for w in words) if column == "xpos" else 0)


def _completed(seen: Sequence[tuple[str, ...]]) -> tuple[tuple[str, ...], ...]:
    """The combinations, commonest first. A gap takes the usual label for the first column's.

    Part of a treebank may lack XPOS, and the features that only it has must stay possible.
    """
    whole = [labels for labels in seen if all(labels)]
    covered = {(*labels[:at], "", *labels[at + 1 :]) for labels in whole for at in range(3)}
    usual = {labels[0]: labels for labels in reversed(whole)}
    filled = (
        tuple(own or other for own, other in zip(labels, usual[labels[0]], strict=True))
        for labels in seen
        if labels[0] in usual and labels not in covered
    )
    return tuple(dict.fromkeys((*whole, *filled)))


def _gold(word: Word, column: str) -> str | None:
    value: str | None = getattr(word, column)
    # On a tagged word, empty FEATS says that it has no features, not that nobody looked.
    return "_" if value is None and column == "feats" and (word.upos or word.xpos) else value
