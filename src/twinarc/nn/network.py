"""One encoder with a head for each task."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn

from twinarc.nn.encoder import Encoder, average_pieces
from twinarc.nn.heads import Head
from twinarc.nn.parts import Part
from twinarc.nn.reader import PiecePooler, Reader


@dataclass(frozen=True)
class PieceBatch:
    """The transformer's rows, of which a long sentence takes several."""

    pieces: Tensor  # [row, piece]
    shapes: Tensor  # [row, piece]
    mask: Tensor  # [row, piece]
    sources: Tensor  # the flattened positions of the kept pieces
    nodes: Tensor  # the flattened node that each of them belongs to


@dataclass(frozen=True)
class Batch:
    """Padded training sentences."""

    pieces: PieceBatch | None
    features: Mapping[str, Tensor]  # [batch, node]: the reader's words and POS tags
    mask: Tensor  # [batch, node]
    targets: Mapping[str, Mapping[str, Tensor]]  # by task


class Network(nn.Module):
    """Pieces go through ``encoder``, then ``pooler`` or a mean; words go through ``reader``.

    If those are ``frozen``, they run as they do in parsing, and only the heads learn.
    """

    def __init__(
        self,
        encoder: Encoder | None,
        pooler: PiecePooler | None,
        reader: Reader | None,
        heads: Mapping[str, Head],
        *,
        dropout: float,
        frozen: bool = False,
    ) -> None:
        super().__init__()
        self.encoder = encoder
        self.pooler = pooler
        self.reader = reader
        self.dropout = nn.Dropout(dropout)
        self.heads = nn.ModuleDict({_module_name(name): head for name, head in heads.items()})
        self.task_heads = dict(heads)
        self._frozen = [part for part in (encoder, pooler, reader) if part and frozen]
        for part in self._frozen:
            part.requires_grad_(False)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for part in self._frozen:
            part.eval()
        return self

    def vectors(self, batch: Batch) -> Tensor:
        """``[batch, node, width]``"""
        inputs = dict(batch.features)
        if self.encoder is not None and (rows := batch.pieces):
            states = self.encoder(rows.pieces, rows.shapes, rows.mask)
            kept = states.flatten(0, 1).index_select(0, rows.sources)
            pool = average_pieces if self.pooler is None else self.pooler.pool
            flat = pool(kept, rows.nodes, batch.mask.numel())
            inputs["vectors"] = flat.reshape(*batch.mask.shape, -1)
        if self.reader is None:
            return inputs["vectors"]
        return self.reader.read(inputs, batch.mask)

    def forward(self, batch: Batch) -> Tensor:
        """The sum of the losses of the batch's tasks."""
        vectors = self.dropout(self.vectors(batch))
        losses = [
            self.task_heads[name].loss(vectors, batch.mask, targets)
            for name, targets in batch.targets.items()
        ]
        return torch.stack(losses).sum()

    def parts(self) -> dict[str, Part]:
        parts: dict[str, Part] = {}
        for module in (self.encoder, self.pooler, self.reader, *self.task_heads.values()):
            parts |= {} if module is None else module.parts()
        return parts


def _module_name(task: str) -> str:
    """Users name their graphs, and torch refuses a module called "train" or "type"."""
    return f"{task}_" if hasattr(nn.ModuleDict(), task) else task
