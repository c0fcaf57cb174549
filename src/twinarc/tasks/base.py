"""What every task on the shared encoder has in common."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal, Self, TypeVar, cast

import msgspec
import numpy as np

from twinarc.arrays import Array, Backend, Bools, Floats, Ints
from twinarc.batch import Batch
from twinarc.decode import Decoder
from twinarc.document import Sentence, Word
from twinarc.errors import ModelError
from twinarc.graph import Graph

UD = "ud"  # the framework of treebanks, and the name of one that is given none
NO_TARGET = -100  # adds no loss: the root, padding, and what is not annotated

Label = TypeVar("Label")


@dataclass(frozen=True)
class Options:
    """What a caller wants beyond the plain parse.

    ``renewed`` has the sentences that get a new confidence even so, since theirs is stale.
    """

    confidence: bool = False
    k_best: int | None = None
    keep: bool = False
    renewed: frozenset[int] = frozenset()


PLAIN = Options()


@dataclass(frozen=True)
class Encoded:
    """A batch and its vectors ``[node, width]``.

    ``encode`` serves a task that cuts words otherwise, and ``mend_lemmas`` is the supplier's.
    """

    batch: Batch
    vectors: Floats
    encode: Callable[[Batch], Encoded]
    mend_lemmas: Callable[[Graph], None] | None = None

    def with_batch(self, batch: Batch) -> Encoded:
        """The same words, with other cells."""
        return Encoded(batch, self.vectors, self.encode, self.mend_lemmas)

    def word_vectors(self, words: Ints | slice = slice(None)) -> dict[str, Floats]:
        """The input of a network that reads each word alone."""
        return {"vectors": self.vectors.take(self.batch.packing.word_rows[words], axis=0)}


@dataclass(frozen=True)
class TaskData:
    """What a task learns its labels from. ``tasks`` has those that were learned before it.

    The last five fields are the settings that a task needs. ``reads_pos`` says that the tree's
    network is given POS tags, and ``lexicon`` is the path of a word list, if there is one.
    ``known_words`` is the language in which to ask simplemma, if at all.
    """

    name: str
    sentences: Sequence[Sentence]
    tasks: Mapping[str, BaseTask]
    decoder: Decoder = "chu-liu-edmonds"
    objective: Literal["log-probability", "probability"] = "log-probability"
    reads_pos: bool = False
    lexicon: str = ""
    known_words: str = ""

    @cached_property
    def words(self) -> list[Word]:
        return [word for sentence in self.sentences for word in sentence.words]


class BaseTask(msgspec.Struct, frozen=True, dict=True, kw_only=True, tag_field="kind"):
    """One thing predicted, with the labels that it has learned. Saved in ``model.json``.

    ``head`` names its class in ``twinarc.nn``, and ``cells`` the CoNLL-U cells that it writes.
    ``corpora`` are those that teach it. With none, a graph's corpus has the graph's name, and any
    other task's is ``ud``.
    """

    head: ClassVar[str]
    cells: ClassVar[tuple[str, ...]] = ()
    corpora: tuple[str, ...] = ()

    @classmethod
    def learn(cls, data: TaskData) -> Self | None:
        """The task with the data's labels, or ``None`` if the data does not annotate it."""
        raise NotImplementedError

    def extended(self, learned: Self) -> Self:
        """The task with the labels of ``learned`` added, for fine-tuning."""
        return merged(self, learned)

    def shared(self) -> Self:
        """What several treebanks can share of the task: its labels, without their conventions."""
        return self

    def within(self, shared: Self) -> Self:
        """One treebank's task, with what the model has settled for all of them."""
        return shared

    def requires(self) -> tuple[str, ...]:
        """The names of the tasks whose cells this one reads."""
        return ()

    def cell_labels(self) -> Mapping[str, tuple[object, ...]]:
        """By cell, the labels that its head has an output for."""
        return {}

    def targets(self, sentence: Sentence) -> dict[str, Ints]:
        """Gold values for the root and then each word."""
        raise NotImplementedError

    def corpus_targets(self, sentences: Sequence[Sentence]) -> list[dict[str, Ints]]:
        return [self.targets(sentence) for sentence in sentences]

    def masks(self, forms: Sequence[str]) -> dict[str, Bools]:
        """Targets for a batch's words that are too large to keep for a whole treebank."""
        return {}

    def scores(self, encoded: Encoded, backend: Backend) -> Any:
        """The networks' scores for a batch. Those that depend on a choice come on demand."""
        raise NotImplementedError

    def decode(self, scores: Any, batch: Batch, options: Options = PLAIN) -> Batch:
        """A batch with the predictions. The arguments stay as they are."""
        raise NotImplementedError

    def labels(self) -> dict[str, Sequence[str]]:
        """The inventories, as ``twinarc info`` shows them."""
        raise NotImplementedError

    def metrics(self) -> Sequence[str]:
        """The names of the metrics that judge this task."""
        raise NotImplementedError


def merged(old: Label, new: Label) -> Label:
    """Two inventories as one, in which the old labels keep their numbers."""
    both: Any = new
    if old is None or new is None:
        both = new if old is None else old
    elif isinstance(old, int):  # a count
        both = max(old, both)
    elif isinstance(old, tuple):
        both = tuple(dict.fromkeys((*old, *both)))
    elif isinstance(old, dict):
        both = {key: merged(old.get(key), both.get(key)) for key in old | both}
    elif isinstance(old, msgspec.Struct):
        fields = {f: merged(getattr(old, f), getattr(new, f)) for f in old.__struct_fields__}
        both = msgspec.structs.replace(old, **fields)
    return cast(Label, both)


def inventory(values: Iterable[Label | None]) -> tuple[Label, ...]:
    """The distinct values, commonest first."""
    return tuple(value for value, _ in Counter(values).most_common() if value is not None)


def numbered(labels: Iterable[Label]) -> dict[Label | None, int]:
    return {label: number for number, label in enumerate(labels)}


def node_targets(numbers: Iterable[int]) -> Ints:
    return np.array([NO_TARGET, *numbers], dtype=np.int64)


def check_label_count(scores: Array, labels: Sized) -> Array:
    """Return a network's scores, after checking that it has one for each label."""
    if scores.shape[-1] != len(labels):
        raise ModelError(
            f"the model is damaged: its model.json has {len(labels)} labels where a network has "
            f"{scores.shape[-1]}. Copy or export it again."
        )
    return scores


def best_labels(scores: Array, labels: Sequence[Any]) -> list[Any]:
    return [labels[number] for number in check_label_count(scores, labels).argmax(axis=-1).tolist()]


def log_softmax(scores: Floats) -> Floats:
    shifted = scores - scores.max(axis=-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))
