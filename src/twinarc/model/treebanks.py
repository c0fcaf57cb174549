"""What a model of several treebanks keeps for each of them."""

from __future__ import annotations

import zlib
from collections.abc import Mapping
from typing import Annotated

import msgspec
import numpy as np

from twinarc.arrays import Ints
from twinarc.errors import ModelError
from twinarc.model.migrate import migrate
from twinarc.tasks.base import numbered
from twinarc.tasks.segmentation.task import SegmentationTask
from twinarc.tasks.table import Task

# A network reads its treebank's number in the high bits of each shape or word class.
TREEBANK_STRIDE = 1 << 16
_LARGEST_CONVENTIONS = 1 << 30  # bytes


class Conventions(msgspec.Struct, frozen=True):
    """One treebank's own labels, dictionary, constraints, multiword tokens and abbreviations."""

    tasks: dict[str, Task]
    segmentation: SegmentationTask | None


class Treebank(msgspec.Struct, frozen=True):
    """``number`` is its row among the networks' treebank vectors, where 0 stands for none.

    ``packed`` has its ``Conventions`` as compressed JSON, so a language costs little until used.
    """

    language: str
    number: Annotated[int, msgspec.Meta(ge=1)]
    packed: bytes

    @classmethod
    def of(cls, language: str, number: int, conventions: Conventions) -> Treebank:
        return cls(language, number, zlib.compress(msgspec.json.encode(conventions), 9))

    def conventions(self) -> Conventions:
        try:
            data = zlib.decompressobj().decompress(self.packed, _LARGEST_CONVENTIONS)
            return msgspec.json.decode(migrate(data), type=Conventions)
        except (zlib.error, msgspec.DecodeError) as error:
            raise ModelError(
                f"the model is damaged: a treebank in its model.json cannot be read ({error}). "
                "Copy or export it again."
            ) from None


def label_rows(own: Mapping[str, Task], shared: Mapping[str, Task]) -> dict[str, dict[str, Ints]]:
    """By task and cell, where a treebank's labels stand among the outputs of the shared head."""

    def rows(name: str, cell: str, labels: tuple[object, ...]) -> Ints:
        numbers = numbered(shared[name].cell_labels()[cell])
        return np.array([numbers[label] for label in labels])

    return {
        name: {cell: rows(name, cell, labels) for cell, labels in task.cell_labels().items()}
        for name, task in own.items()
    }
