"""The segmenter's network: dilated convolutions over the characters of passages laid end to end."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from twinarc.nn.parts import Part
from twinarc.nn.settings import SegmenterSettings
from twinarc.tasks.base import NO_TARGET
from twinarc.tasks.segmentation.features import FEATURES
from twinarc.tasks.segmentation.task import Decision


class DilatedBlock(nn.Module):
    """A width-3 convolution written as a linear layer, so it is quantised like the rest."""

    def __init__(self, *, width: int, dilation: int, dropout: float) -> None:
        super().__init__()
        self.dilation = dilation
        self.linear = nn.Linear(3 * width, width)
        self.dropout = nn.Dropout(dropout)
        self.norm = nn.LayerNorm(width)

    def forward(self, x: Tensor, before: Tensor, after: Tensor) -> Tensor:
        step = self.dilation
        padded = nn.functional.pad(x, (0, 0, step, step))
        left = padded[: -2 * step] * (before >= step)[:, None].to(x.dtype)
        right = padded[2 * step :] * (after >= step)[:, None].to(x.dtype)
        update = self.linear(torch.cat([left, x, right], dim=-1)).relu()
        updated: Tensor = self.norm(x + self.dropout(update))
        return updated


class SegmenterNetwork(nn.Module):
    def __init__(self, *, known_features: int, settings: SegmenterSettings) -> None:
        super().__init__()
        self.features = nn.Embedding(known_features + 1, settings.feature_width)
        nn.init.normal_(self.features.weight, std=0.1)
        self.projection = nn.Linear(FEATURES * settings.feature_width, settings.width)
        self.norm = nn.LayerNorm(settings.width)
        self.blocks = nn.ModuleList(
            DilatedBlock(width=settings.width, dilation=dilation, dropout=settings.dropout)
            for dilation in settings.dilations
        )
        self.decisions = nn.Linear(settings.width, len(Decision))

    def forward(self, features: Tensor, before: Tensor, after: Tensor) -> Tensor:
        """``[character, feature]`` to logits ``[character, decision]``."""
        embedded = self.features(features).reshape(-1, self.projection.in_features)
        x = self.norm(self.projection(embedded))
        for block in self.blocks:
            x = block(x, before, after)
        logits: Tensor = self.decisions(x)
        return logits

    def loss(self, logits: Tensor, targets: Tensor) -> Tensor:
        """Binary cross-entropy over the decisions that arise, for each token."""
        asked = targets != NO_TARGET
        total = nn.functional.binary_cross_entropy_with_logits(
            logits[asked].float(), targets[asked].float(), reduction="sum"
        )
        return total / targets[:, Decision.TOKEN].sum().clamp(min=1)

    def parts(self) -> dict[str, Part]:
        places = torch.arange(50)
        features = torch.zeros(len(places), FEATURES, dtype=torch.long)
        inputs = {"features": features, "before": places, "after": places.flip(0)}
        return {"segmenter": Part(self, inputs, ("ends",))}
