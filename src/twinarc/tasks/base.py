"""What every task on the shared encoder has in common."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, chain, pairwise
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar, cast

import msgspec
import numpy as np

from twinarc.arrays import Array, Backend, Bools, Floats, Ints
from twinarc.columns import column, fill, word_count
from twinarc.document import Sentence, Word
from twinarc.errors import ModelError
from twinarc.tasks.batching import equal_length_batches

if TYPE_CHECKING:
    from twinarc.settings.training import Settings
    from twinarc.tasks.graphs.node_lemmas import NodeLemmatiser

UD = "ud"  # the framework of treebanks, and the name of one that is given none
NO_TARGET = -100  # adds no loss: the root, padding, and what is not annotated
_ROWS_PER_RUN = 512

Label = TypeVar("Label")


@dataclass(frozen=True)
class Options:
    """What a caller wants beyond the plain parse."""

    confidence: bool = False
    k_best: int | None = None
    keep: bool = False


PLAIN = Options()


@dataclass(frozen=True)
class Corrections:
    """What follows from the cells that the user gave. Words and sentences go by their ``id()``."""

    retagged: set[int] = field(default_factory=set)  # words that the model would tag otherwise
    renewed: set[int] = field(default_factory=set)  # sentences that need a new confidence


@dataclass
class Encoded:
    """Sentences and their vectors ``[node, width]``: each sentence's root, then its words.

    ``encode`` serves a task that cuts words otherwise, and ``lemmatiser`` is the supplier's.
    """

    sentences: Sequence[Sentence]
    vectors: Floats
    batch_size: int
    options: Options = PLAIN
    corrections: Corrections = field(default_factory=Corrections)
    encode: Callable[[Sequence[Sentence]], Encoded] | None = None
    lemmatiser: NodeLemmatiser | None = None

    @cached_property
    def words(self) -> list[Word]:
        return [word for sentence in self.sentences for word in sentence.words]

    @cached_property
    def sizes(self) -> list[int]:
        """The number of words in each sentence."""
        return list(map(word_count, self.sentences))

    def column(self, cell: str) -> list[Any]:
        """One cell of every word. Unlike ``words``, this makes no objects."""
        return list(chain.from_iterable([column(sentence, cell) for sentence in self.sentences]))

    def fill(self, cell: str, values: list[Any]) -> None:
        """Set one cell of every word."""
        for sentence, own in zip(self.sentences, self._slices, strict=True):
            fill(sentence, cell, values[own])

    @cached_property
    def _slices(self) -> list[slice]:
        return [slice(*pair) for pair in pairwise(accumulate(self.sizes, initial=0))]

    @cached_property
    def root_rows(self) -> Ints:
        return np.array([*accumulate((size + 1 for size in self.sizes[:-1]), initial=0)])

    @cached_property
    def word_rows(self) -> Ints:
        """Each word's row of ``vectors``."""
        is_word = np.ones(len(self.vectors), bool)
        is_word[self.root_rows] = False
        return is_word.nonzero()[0]

    def batches(self) -> Iterator[tuple[list[int], Ints]]:
        """Indices of sentences of one length, and their rows of ``vectors``, ``[batch, node]``."""
        sizes = [size + 1 for size in self.sizes]
        for batch in equal_length_batches(sizes, self.batch_size):
            yield batch, self.root_rows[batch][:, None] + np.arange(sizes[batch[0]])

    def batch_vectors(self, rows: Ints) -> Floats:
        """``vectors[rows]`` for a batch, which is a view if its sentences are neighbours."""
        first, last = rows[0, 0], rows[-1, -1]
        if last + 1 - first > rows.size:
            return self.vectors[rows]
        return self.vectors[first : last + 1].reshape(*rows.shape, -1)

    def by_sentence(self, per_word: Sequence[Label]) -> Iterator[Sequence[Label]]:
        return (per_word[own] for own in self._slices)

    def vector_runs(self) -> Iterator[tuple[slice, Floats]]:
        """The words' vectors, a few hundred at a time, and their places in a column."""
        for run in row_runs(len(self.word_rows)):
            yield run, self.vectors[self.word_rows[run]]

    def word_runs(self) -> Iterator[tuple[list[Word], Floats]]:
        """The same, with the words themselves."""
        return ((self.words[run], vectors) for run, vectors in self.vector_runs())


@dataclass(frozen=True)
class TaskData:
    """What a task learns its labels from. ``tasks`` has those that were learned before it."""

    name: str
    sentences: Sequence[Sentence]
    settings: Settings
    tasks: Mapping[str, BaseTask]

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

    def annotate(self, encoded: Encoded, backend: Backend) -> None:
        """Write predictions onto the words."""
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


def row_runs(rows: int, size: int = _ROWS_PER_RUN) -> Iterator[slice]:
    """Slices short enough that a network's intermediate arrays stay in the cache."""
    return (slice(start, start + size) for start in range(0, rows, size))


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
