"""The segmenter's networks: dilated convolutions over passages laid end to end."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from twinarc.nn.parts import Part
from twinarc.nn.treebanks import TreebankVectors
from twinarc.settings.segmenter import SegmenterSettings
from twinarc.tasks.base import NO_TARGET
from twinarc.tasks.segmentation.features import FEATURES
from twinarc.tasks.segmentation.task import Decision

_CLASS_GAIN = 4  # one table must keep up with the nine features and their projection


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


class Convolutions(nn.Module):
    def __init__(
        self,
        known_features: int,
        classes: int,
        settings: SegmenterSettings,
        *,
        width: int,
        dilations: Sequence[int],
        outputs: int,
        treebanks: int = 0,
    ) -> None:
        super().__init__()
        self.features = nn.Embedding(known_features + 1, settings.feature_width)
        nn.init.normal_(self.features.weight, std=0.1)
        self.projection = nn.Linear(FEATURES * settings.feature_width, width)
        self.classes = None
        if classes:
            # From zero, so that a model that is given classes late starts as it was.
            self.classes = nn.Embedding(classes, width, _weight=torch.zeros(classes, width))
        self.treebanks = TreebankVectors(treebanks, width) if classes and treebanks else None
        self.norm = nn.LayerNorm(width)
        self.blocks = nn.ModuleList(
            DilatedBlock(width=width, dilation=dilation, dropout=settings.dropout)
            for dilation in dilations
        )
        self.decisions = nn.Linear(width, outputs)

    def forward(
        self, features: Tensor, before: Tensor, after: Tensor, classes: Tensor | None = None
    ) -> Tensor:
        """``[row, feature]`` to logits ``[row, output]``."""
        embedded = self.features(features).reshape(-1, self.projection.in_features)
        x = self.projection(embedded)
        if self.treebanks is not None and classes is not None:
            classes, treebank = self.treebanks.split_numbers(classes)
            x = x + _CLASS_GAIN * treebank
        if self.classes is not None:
            x = x + _CLASS_GAIN * self.classes(classes)
        x = self.norm(x)
        for block in self.blocks:
            x = block(x, before, after)
        logits: Tensor = self.decisions(x)
        return logits

    def part(self) -> Part:
        places = torch.arange(50)
        features = torch.zeros(len(places), FEATURES, dtype=torch.long)
        inputs = {"features": features, "before": places, "after": places.flip(0)}
        if self.classes is not None:
            inputs["classes"] = torch.zeros_like(places)
        return Part(self, inputs, ("ends",))


class SegmenterNetwork(Convolutions):
    """Over characters. ``breaks`` runs over tokens, and so sees much further for its cost."""

    def __init__(
        self,
        *,
        known_features: int,
        settings: SegmenterSettings,
        classes: int = 0,
        treebanks: int = 0,
    ) -> None:
        super().__init__(
            known_features,
            classes,
            settings,
            width=settings.width,
            dilations=settings.dilations,
            outputs=len(Decision),
            treebanks=treebanks,
        )
        self.breaks = None
        if settings.break_dilations:
            self.breaks = Convolutions(
                known_features,
                classes,
                settings,
                width=settings.break_width,
                dilations=settings.break_dilations,
                outputs=1,
                treebanks=treebanks,
            )

    def logits(
        self, characters: Mapping[str, Tensor], tokens: Mapping[str, Tensor], lasts: Tensor
    ) -> Tensor:
        """``[character, decision]``, where ``lasts`` has each token's last character."""
        logits: Tensor = self(**characters).float()
        if self.breaks is None:
            return logits
        place = lasts, torch.full_like(lasts, Decision.SENTENCE)
        return logits.index_put(place, self.breaks(**tokens)[:, 0].float(), accumulate=True)

    def loss(self, logits: Tensor, targets: Tensor) -> Tensor:
        """Binary cross-entropy over the decisions that arise, for each token."""
        asked = targets != NO_TARGET
        total = nn.functional.binary_cross_entropy_with_logits(
            logits[asked].float(), targets[asked].float(), reduction="sum"
        )
        return total / asked[:, Decision.SENTENCE].sum().clamp(min=1)

    def parts(self) -> dict[str, Part]:
        return {"segmenter": self.part(), **({"breaks": self.breaks.part()} if self.breaks else {})}
