"""Biaffine scorers for arcs and for their labels (Dozat and Manning 2017)."""

from __future__ import annotations

import torch
from torch import Tensor, nn


class MLP(nn.Module):
    def __init__(self, width: int, out_width: int) -> None:
        super().__init__()
        self.linear = nn.Linear(width, out_width)

    def forward(self, x: Tensor) -> Tensor:
        return nn.functional.leaky_relu(self.linear(x), 0.1)


class Biaffine(nn.Module):
    """score[i, j] = Hⱼ·U·Dᵢᵀ + Hⱼ·b, for dependent i and head j.

    The ``general`` kind has no b, and ``dot`` no U either.
    """

    def __init__(self, *, width: int, arc_width: int, kind: str = "biaffine") -> None:
        super().__init__()
        self.as_head = MLP(width, arc_width)
        self.as_dependent = MLP(width, arc_width)
        # Hⱼ·(U·Dᵢᵀ + b): one linear layer holds both U and b.
        self.u = (
            nn.Identity() if kind == "dot" else nn.Linear(arc_width, arc_width, kind == "biaffine")
        )

    def forward(self, x: Tensor) -> Tensor:
        """``[batch, node, width]`` to ``[batch, dependent, head]``."""
        scores: Tensor = self.u(self.as_dependent(x)) @ self.as_head(x).transpose(1, 2)
        return scores


class Concat(nn.Module):
    """score[i, j] = tanh([Dᵢ;Hⱼ]·P)·p, with P kept as its two halves."""

    def __init__(self, *, width: int, arc_width: int) -> None:
        super().__init__()
        self.as_head = MLP(width, arc_width)
        self.as_dependent = MLP(width, arc_width)
        self.of_head = nn.Linear(arc_width, arc_width, bias=False)
        self.of_dependent = nn.Linear(arc_width, arc_width, bias=False)
        self.p = nn.Linear(arc_width, 1, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        dependents, heads = self.of_dependent(self.as_dependent(x)), self.of_head(self.as_head(x))
        scores: Tensor = self.p((dependents[:, :, None] + heads[:, None]).tanh())
        return scores[..., 0]


class LabelBiaffine(nn.Module):
    """score[k] = H·U₁[k]·Dᵀ + [H;D]·U₂[k] + c[k], for one arc at a time."""

    def __init__(self, *, label_width: int, labels: int) -> None:
        super().__init__()
        self.u1 = nn.Linear(label_width, labels * label_width, bias=False)
        self.u2 = nn.Linear(2 * label_width, labels)
        nn.init.zeros_(self.u1.weight)

    def forward(self, as_dependent: Tensor, as_head: Tensor) -> Tensor:
        """Two ``[arc, label width]`` to ``[arc, label]``."""
        per_label = self.u1(as_dependent).reshape(-1, self.u2.out_features, self.u1.in_features)
        bilinear = (per_label @ as_head[:, :, None])[:, :, 0]
        scores: Tensor = bilinear + self.u2(torch.cat([as_head, as_dependent], dim=-1))
        return scores
