"""The dependency tree: decode heads from arc scores, then label the chosen arcs only."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from twinarc.arrays import Array, Backend, Ints
from twinarc.decode import Decoder, best_trees
from twinarc.document import Sentence, Word
from twinarc.tasks.base import (
    NO_TARGET,
    BaseTask,
    Encoded,
    best_labels,
    node_targets,
    numbered,
    row_runs,
)
from twinarc.tasks.batching import equal_length_batches

ROOT = "root"
_ROOT_POS, _UNKNOWN_POS, RESERVED_POS = range(3)


class TreeTask(BaseTask, frozen=True, dict=True, tag="tree"):
    """``relations[0]`` is ``root``. ``pos_input`` lists the UPOS tags that the network reads.

    ``objective`` is what the decoder sums: the arcs' log-probabilities or their probabilities.
    """

    relations: tuple[str, ...]
    decoder: Decoder = "chu-liu-edmonds"
    objective: Literal["log-probability", "probability"] = "log-probability"
    pos_input: tuple[str, ...] = ()

    @cached_property
    def _numbers(self) -> dict[str | None, int]:
        return numbered(self.relations)

    @cached_property
    def _pos_numbers(self) -> dict[str | None, int]:
        return {tag: RESERVED_POS + number for tag, number in numbered(self.pos_input).items()}

    def pos(self, sentence: Sentence) -> Ints:
        tags = (self._pos_numbers.get(word.upos, _UNKNOWN_POS) for word in sentence.words)
        return np.array([_ROOT_POS, *tags], dtype=np.int64)

    def targets(self, sentence: Sentence) -> dict[str, Ints]:
        words = sentence.words
        return {
            "heads": node_targets(NO_TARGET if w.head is None else w.head for w in words),
            "relations": node_targets(self._numbers.get(relation(w), NO_TARGET) for w in words),
            "pos": self.pos(sentence),
        }

    def annotate(self, encoded: Encoded, backend: Backend) -> None:
        words: list[Word] = []
        as_dependent: list[Array] = []
        as_head: list[Array] = []
        sizes = [len(sentence.words) + 1 for sentence in encoded.sentences]
        for batch in equal_length_batches(sizes, encoded.batch_size):
            sentences = [encoded.sentences[index] for index in batch]
            rows = encoded.root_rows[batch][:, None] + np.arange(sizes[batch[0]])
            inputs: dict[str, Array] = {"vectors": encoded.vectors[rows]}
            if self.pos_input:
                inputs["pos"] = np.stack([self.pos(sentence) for sentence in sentences])
            scored = backend.run("arcs", inputs)
            arcs = np.exp(scored["arcs"]) if self.objective == "probability" else scored["arcs"]
            heads = best_trees(arcs, self.decoder)
            batch_words = [word for sentence in sentences for word in sentence.words]
            for word, head in zip(batch_words, heads.ravel().tolist(), strict=True):
                word.head = head
            words += batch_words
            chosen = scored["as_head"][np.arange(len(batch))[:, None], heads]
            as_head.append(chosen.reshape(len(batch_words), -1))
            as_dependent.append(scored["as_dependent"][:, 1:].reshape(len(batch_words), -1))
        self._label(words, np.concatenate(as_dependent), np.concatenate(as_head), backend)

    def _label(self, words: list[Word], dependents: Array, heads: Array, backend: Backend) -> None:
        for run in row_runs(len(words)):
            inputs = {"as_dependent": dependents[run], "as_head": heads[run]}
            scores = backend.run("labels", inputs)["relations"]
            labels = best_labels(scores[:, 1:], self.relations[1:])
            for word, label in zip(words[run], labels, strict=True):
                word.deprel = label if word.head else ROOT

    def labels(self) -> dict[str, Sequence[str]]:
        return {"deprel": self.relations}

    def metrics(self) -> Sequence[str]:
        return ["UAS", "LAS"]


def relation(word: Word) -> str | None:
    """The label to learn. It describes an arc, so it means nothing without a head."""
    if word.head is None:
        return None
    return ROOT if word.head == 0 else word.deprel
