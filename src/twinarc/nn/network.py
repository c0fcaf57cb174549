"""One encoder with a head for each task."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from twinarc.nn.encoder import Encoder, average_pieces
from twinarc.nn.heads import Head
from twinarc.nn.parts import Part


@dataclass(frozen=True)
class Batch:
    """Padded training sentences. A long sentence takes several of the encoder's rows."""

    pieces: Tensor  # [row, piece]
    shapes: Tensor  # [row, piece]
    piece_mask: Tensor  # [row, piece]
    sources: Tensor  # the flattened positions of the kept pieces
    nodes: Tensor  # the flattened node that each of them belongs to
    mask: Tensor  # [batch, node]
    targets: Mapping[str, Mapping[str, Tensor]]  # by task


class Network(nn.Module):
    def __init__(self, encoder: Encoder, heads: Mapping[str, Head], *, dropout: float) -> None:
        super().__init__()
        self.encoder = encoder
        self.dropout = nn.Dropout(dropout)
        self.heads = nn.ModuleDict(heads)
        self._heads = dict(heads)

    def vectors(self, batch: Batch) -> Tensor:
        """``[batch, node, width]``"""
        states = self.encoder(batch.pieces, batch.shapes, batch.piece_mask)
        flat = average_pieces(states, batch.sources, batch.nodes, batch.mask.numel())
        return flat.reshape(*batch.mask.shape, -1)

    def forward(self, batch: Batch) -> Tensor:
        """The sum of the losses of the batch's tasks."""
        vectors = self.dropout(self.vectors(batch))
        losses = [
            self._heads[name].loss(vectors, batch.mask, targets)
            for name, targets in batch.targets.items()
        ]
        return torch.stack(losses).sum()

    def parts(self) -> dict[str, Part]:
        example = {name: torch.ones(3, 7, dtype=torch.long) for name in ("pieces", "shapes")}
        parts = {"encoder": Part(self.encoder, example, ("states",), free_axes=2)}
        for head in self._heads.values():
            parts |= head.parts()
        return parts
