"""The contents of ``model.json``."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeAlias

from msgspec import Struct

from twinarc.runtime.pieces import PieceSpec
from twinarc.tasks.lemmas import LemmaTask
from twinarc.tasks.segmentation.task import SegmentationTask
from twinarc.tasks.tags import TagTask
from twinarc.tasks.tree import TreeTask

FORMAT_VERSION = 1
TOKENS = "tokens"

Task: TypeAlias = TagTask | LemmaTask | TreeTask


class DataSet(Struct, frozen=True):
    file: str
    sentences: int
    words: int


class Card(Struct, frozen=True):
    """Where a model comes from and how good it is. An empty string means not stated.

    ``scores`` holds F1 percentages by metric, under names such as ``dev, raw text``.
    """

    name: str
    language: str
    licence: str
    treebank: str
    credits: tuple[str, ...]
    encoder: str
    train: DataSet
    dev: DataSet
    parameters: int = 0
    weights: str = ""
    scores: dict[str, dict[str, float]] = {}
    settings: dict[str, object] = {}


class ModelSpec(Struct, frozen=True):
    """``tasks`` run on the encoder, in this order. ``networks`` names the ONNX files."""

    format_version: int
    card: Card
    networks: tuple[str, ...]
    pieces: PieceSpec | None
    tasks: dict[str, Task]
    segmentation: SegmentationTask | None

    @property
    def task_names(self) -> tuple[str, ...]:
        return (*([TOKENS] if self.segmentation else []), *self.tasks)

    def needs_given_tags(self, tasks: Iterable[str]) -> bool:
        """Whether one of these tasks reads UPOS tags that none of them predicts."""
        chosen = [self.tasks.get(name) for name in tasks]
        reads = any(isinstance(task, TreeTask) and task.pos_input for task in chosen)
        return reads and not any(isinstance(t, TagTask) and "upos" in t.columns for t in chosen)
