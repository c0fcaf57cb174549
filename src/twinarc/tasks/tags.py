"""UPOS, XPOS and features, each a classifier over the values seen in training."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from twinarc.arrays import Backend, Floats, Ints
from twinarc.batch import Batch, Column
from twinarc.document import Sentence, Word
from twinarc.tasks.base import (
    NO_TARGET,
    PLAIN,
    BaseTask,
    Encoded,
    Options,
    TaskData,
    check_label_count,
    inventory,
    node_targets,
    numbered,
)

RETAGGED = "retagged"  # a batch's column of the words that the model would have tagged otherwise
_AGAINST_GIVEN = 1000  # in log odds: only where no combination has all that is given
_STRAY_SHARE = 0.02  # of the tagged words; so few XPOS tags are slips, and no tag set
_METRICS = {"upos": "UPOS", "xpos": "XPOS", "feats": "UFeats"}


class TagTask(BaseTask, frozen=True, dict=True, tag="tags"):
    """Tagging. ``columns`` has the labels of those that the treebank fills.

    A word's features are one label. ``combinations`` has the labels that were seen together, one
    from each column, and a word gets the likeliest of those. With none, any labels go together.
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
        """Labels that were free stay so, unless the new data shows as many as the model has."""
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
    def _cells(self) -> dict[str, list[str | None]]:
        """By column, what each label writes."""
        return {
            column: [None if label == "_" else label for label in labels]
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

    def scores(self, encoded: Encoded, backend: Backend) -> list[Floats]:
        """For each column, ``[word, label]``."""
        scores = backend.run("tags", encoded.word_vectors())
        return [check_label_count(scores[name], labels) for name, labels in self.columns.items()]

    def decode(self, scores: Sequence[Floats], batch: Batch, options: Options = PLAIN) -> Batch:
        best, found = self._best(scores), {}
        if options.keep:
            free, best = best, self._best(self._steered(batch, scores))
            found[RETAGGED] = Column((free[0] != best[0]).astype(np.int64), (False, True))
        for (name, cells), numbers in zip(self._cells.items(), best, strict=True):
            found[name] = Column(numbers, cells)
        return batch.with_columns(found)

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

    def _steered(self, batch: Batch, scores: Sequence[Floats]) -> list[Floats]:
        """The scores, with each label that a word already has far ahead of the others."""
        steered = [own.copy() for own in scores]
        for own, (name, numbers) in zip(steered, self._numbers.items(), strict=True):
            given = batch[name].renumbered(numbers, NO_TARGET)
            words = np.flatnonzero(given != NO_TARGET)
            own[words, given[words]] += _AGAINST_GIVEN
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
