"""The contents of ``model.json``."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, get_args

from msgspec import Struct
from msgspec.structs import replace

from twinarc.decode import Decoder
from twinarc.errors import UsageError
from twinarc.model.language_codes import stated_codes
from twinarc.model.pieces import PieceSpec
from twinarc.model.treebanks import Treebank
from twinarc.model.word_features import ReaderSpec
from twinarc.tasks.base import UD as UD
from twinarc.tasks.segmentation.task import SegmentationTask
from twinarc.tasks.table import GraphTask, TreebankTask
from twinarc.tasks.table import Task as Task
from twinarc.tasks.tags import TagTask
from twinarc.tasks.tree.task import TreeTask

FORMAT_VERSION = 3
TOKENS, TREE = "tokens", "tree"


class DataSet(Struct, frozen=True):
    file: str
    sentences: int
    words: int


class Data(Struct, frozen=True):
    train: DataSet
    dev: DataSet


class Card(Struct, frozen=True):
    """Where a model comes from and how good it is. An empty string means not stated.

    ``scores`` holds F1 percentages by metric, under names such as ``dev, raw text``.
    ``origin`` describes the model that this one was fine-tuned from, and ``lessons`` the
    text that a teacher labelled for it.
    """

    name: str
    language: str
    licence: str
    treebank: str
    credits: tuple[str, ...]
    encoder: str
    data: dict[str, Data]
    parameters: int = 0
    weights: str = ""
    scores: dict[str, dict[str, float]] = {}
    settings: dict[str, object] = {}
    origin: str = ""
    lessons: str = ""


class ModelSpec(Struct, frozen=True):
    """A model's description. ``tasks`` run on the encoder, in this order.

    ``networks`` names the ONNX files. ``supplier`` is a bundled model's name, the folder inside
    this one, or empty. ``checksums`` has the CRC-32 of each file, by name.

    With ``treebanks``, the tasks and the segmentation hold only what those share, and
    ``of_treebank`` gives the model of one. The networks have ``treebank_vectors`` rows for them.
    """

    format_version: int
    card: Card
    networks: tuple[str, ...]
    pieces: PieceSpec | None
    reader: ReaderSpec | None
    tasks: dict[str, Task]
    segmentation: SegmentationTask | None
    supplier: str
    checksums: dict[str, int] = {}
    treebanks: dict[str, Treebank] = {}
    treebank_vectors: int = 0

    @property
    def languages(self) -> tuple[str, ...]:
        """The codes of the model's languages, as far as it states them."""
        stated = [treebank.language for treebank in self.treebanks.values()]
        codes = stated or stated_codes(self.card.language)
        return tuple(dict.fromkeys(filter(None, codes)))

    def of_treebank(self, name: str) -> ModelSpec:
        """The model as one of its treebanks sees it. With no such treebank, the whole."""
        if name not in self.treebanks:
            return self
        own, shared = self.treebanks[name].conventions(), self.segmentation
        tasks: dict[str, Any] = own.tasks | {
            name: task for name, task in self.tasks.items() if not isinstance(task, TreebankTask)
        }
        return replace(
            self,
            card=replace(self.card, language=self.treebanks[name].language),
            tasks={n: tasks[n].within(task) for n, task in self.tasks.items() if n in tasks},
            segmentation=shared and own.segmentation and own.segmentation.within(shared),
            treebanks={},
        )

    @property
    def graph_tasks(self) -> dict[str, GraphTask]:
        return {name: task for name, task in self.tasks.items() if isinstance(task, GraphTask)}

    @property
    def task_names(self) -> tuple[str, ...]:
        return (*([TOKENS] if self.segmentation else []), *self.tasks)

    @property
    def treebank_tasks(self) -> dict[str, Task]:
        return {n: task for n, task in self.tasks.items() if not isinstance(task, GraphTask)}

    def corpus_tasks(self, corpus: str) -> dict[str, Task]:
        """The tasks that a corpus teaches."""
        return {
            name: task
            for name, task in self.tasks.items()
            if corpus in (task.corpora or [name if isinstance(task, GraphTask) else UD])
        }

    @property
    def tree(self) -> TreeTask | None:
        task = self.tasks.get(TREE)
        return task if isinstance(task, TreeTask) else None

    def has_confidence(self, tasks: Iterable[str]) -> bool:
        """Whether one of these tasks can say how sure it is."""
        return any(name == TREE or name in self.graph_tasks for name in tasks)

    def decoding_with(self, decoder: Decoder) -> ModelSpec:
        if decoder not in (known := get_args(Decoder)):
            raise UsageError(f"no decoder {decoder!r}. Choose from: {', '.join(known)}.")
        if self.tree is None:
            raise UsageError("this model predicts no tree, so it takes no decoder.")
        return replace(self, tasks=self.tasks | {TREE: replace(self.tree, decoder=decoder)})

    def needs_given_tags(self, tasks: Iterable[str]) -> bool:
        """Whether one of these tasks reads UPOS tags that none of them predicts."""
        chosen = [self.tasks.get(name) for name in tasks]
        reads = any(isinstance(task, TreeTask) and task.pos_input for task in chosen)
        return reads and not any(isinstance(t, TagTask) and "upos" in t.columns for t in chosen)
