"""UPOS, XPOS and features, each a classifier over the values seen in training."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from twinarc.arrays import Backend, Ints
from twinarc.document import Sentence, Word
from twinarc.tasks.base import (
    NO_TARGET,
    BaseTask,
    Encoded,
    TaskData,
    best_labels,
    inventory,
    node_targets,
    numbered,
)

_METRICS = {"upos": "UPOS", "xpos": "XPOS", "feats": "UFeats"}


class TagTask(BaseTask, frozen=True, dict=True, tag="tags"):
    """``columns`` has only those that the treebank fills. Features are one label a word."""

    head = "heads.TagHead"
    cells = tuple(_METRICS)
    columns: dict[str, tuple[str, ...]]

    @classmethod
    def learn(cls, data: TaskData) -> TagTask | None:
        words = data.words
        columns = {
            column: inventory(_gold(word, column) for word in words)
            for column in _METRICS
            if any(getattr(word, column) for word in words)
        }
        return cls(columns) if columns else None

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
        for words, vectors in encoded.word_runs():
            scores = backend.run("tags", {"vectors": vectors})
            for column, labels in self.columns.items():
                for word, label in zip(words, best_labels(scores[column], labels), strict=True):
                    setattr(word, column, None if label == "_" else label)

    def cell_labels(self) -> dict[str, tuple[str, ...]]:
        return self.columns

    def labels(self) -> dict[str, Sequence[str]]:
        return dict(self.columns)

    def metrics(self) -> Sequence[str]:
        return [_METRICS[column] for column in self.columns]


def _gold(word: Word, column: str) -> str | None:
    value: str | None = getattr(word, column)
    # On a tagged word, empty FEATS says that it has no features, not that nobody looked.
    return "_" if value is None and column == "feats" and (word.upos or word.xpos) else value
