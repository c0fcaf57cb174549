"""A Hugging Face transformer, with a casing feature and a learned mix of its last layers."""

from __future__ import annotations

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from twinarc.model.pieces import SHAPES, Shape
from twinarc.nn.packed import Packing, can_pack, packed_states
from twinarc.nn.parts import Part
from twinarc.nn.treebanks import TreebankVectors
from twinarc.settings.network import EncoderSettings


class LayerMix(nn.Module):
    """scale · Σₗ softmax(logits)ₗ · layerₗ"""

    def __init__(self, layers: int) -> None:
        super().__init__()
        self.logits = nn.Parameter(torch.zeros(layers))
        self.scale = nn.Parameter(torch.ones(()))

    def forward(self, layers: list[Tensor]) -> Tensor:
        weights = self.scale * self.logits.softmax(0)
        mixed = weights[0] * layers[0]
        for index in range(1, len(layers)):
            mixed = mixed + weights[index] * layers[index]
        return mixed


class Encoder(nn.Module):
    """The root is a new token: an existing piece plus the embedding of ``Shape.ROOT``."""

    def __init__(self, transformer: Any, settings: EncoderSettings, treebanks: int = 0) -> None:
        super().__init__()
        self.transformer = transformer
        self.width: int = transformer.config.hidden_size
        self.casing = settings.casing
        for module in transformer.modules():
            if isinstance(module, nn.Dropout):
                module.p *= settings.inner_dropout
            elif isinstance(module, nn.Linear) and settings.activation_limit:
                module.register_forward_pre_hook(partial(_clamp_input, settings.activation_limit))
        embeddings = transformer.get_input_embeddings()
        embeddings.weight.requires_grad_(not settings.freeze_embeddings)
        self.shapes = nn.Embedding(SHAPES, embeddings.embedding_dim, padding_idx=Shape.SPECIAL)
        nn.init.zeros_(self.shapes.weight)
        self.treebanks = TreebankVectors(treebanks, embeddings.embedding_dim) if treebanks else None
        self.mix = LayerMix(min(settings.mixed_layers, transformer.config.num_hidden_layers))
        if settings.frozen_layers:
            # With nothing to train below them either, no gradient passes through these layers.
            for added in self.added_vectors():
                added.requires_grad_(False)
            transformer.requires_grad_(False)
            _layers(transformer)[settings.frozen_layers :].requires_grad_(True)

    def added_vectors(self) -> list[nn.Module]:
        """The tables whose vectors are added to the pieces' own."""
        return [self.shapes] if self.treebanks is None else [self.shapes, self.treebanks]

    def embed(self, pieces: Tensor, shapes: Tensor) -> Tensor:
        embedded: Tensor = self.transformer.get_input_embeddings()(pieces)
        if self.treebanks is not None:
            shapes, treebank = self.treebanks.split_numbers(shapes)
            embedded = embedded + treebank
        if not self.casing:
            shapes = shapes * (shapes == int(Shape.ROOT))
        shaped: Tensor = embedded + self.shapes(shapes)
        return shaped

    def forward(self, pieces: Tensor, shapes: Tensor, mask: Tensor | None = None) -> Tensor:
        """``[batch, piece]`` to ``[batch, piece, width]``."""
        embedded, mixed_layers = self.embed(pieces, shapes), len(self.mix.logits)
        if mask is not None and can_pack(self.transformer):
            packing = Packing(mask)
            packed = packed_states(self.transformer, embedded, packing)
            return packing.unpack(self.mix(packed[-mixed_layers:]))
        states = self.transformer(
            inputs_embeds=embedded,
            attention_mask=None if mask is None else mask.long(),
            output_hidden_states=True,
        ).hidden_states
        mixed: Tensor = self.mix(list(states[-mixed_layers:]))
        return mixed

    def parts(self) -> dict[str, Part]:
        example = {name: torch.ones(3, 7, dtype=torch.long) for name in ("pieces", "shapes")}
        return {"encoder": Part(self, example, ("states",), free_axes=2)}


def _layers(transformer: Any) -> nn.ModuleList:
    return next(module for module in transformer.modules() if isinstance(module, nn.ModuleList))


def _clamp_input(limit: float, _: nn.Module, inputs: tuple[Tensor]) -> Tensor:
    """Clamp a layer's input to a known range, so that one fixed scale can quantise it."""
    return nn.functional.hardtanh(inputs[0], -limit, limit)


def average_pieces(kept: Tensor, nodes: Tensor, total: int) -> Tensor:
    """``[total, width]``, in which the piece ``kept[i]`` counts for ``nodes[i]``."""
    sums = kept.new_zeros(total, kept.shape[1]).index_add(0, nodes, kept)
    return sums / torch.bincount(nodes, minlength=total).clamp(min=1)[:, None]
