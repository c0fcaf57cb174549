"""Multi-level attention: a role's projections of several layers, merged by fusion units."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from twinarc.nn.biaffine import MLP


class FusionUnit(nn.Module):
    """SFU(x, y) = g ⊙ tanh(W_r c + b_r) + (1−g) ⊙ x (Hu et al. 2018)

    with c = [x; y; x⊙y; x−y] and g = σ(W_g c + b_g).
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gate = nn.Linear(4 * width, width)
        self.update = nn.Linear(4 * width, width)

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        c = torch.cat([x, y, x * y, x - y], dim=-1)
        g = self.gate(c).sigmoid()
        fused: Tensor = g * self.update(c).tanh() + (1 - g) * x
        return fused


class Role(nn.Module):
    """z = SFU(h₃, SFU(h₂, h₁)), where hₗ projects level l. With one level, z = h₁."""

    def __init__(self, *, width: int, role_width: int, levels: int) -> None:
        super().__init__()
        self.width = width
        self.projections = nn.ModuleList(MLP(width, role_width) for _ in range(levels))
        self.fusions = nn.ModuleList(FusionUnit(role_width) for _ in range(levels - 1))

    def forward(self, levels: Tensor) -> Tensor:
        """``[…, levels · width]``, lowest level first, to ``[…, role width]``."""
        h = [
            projection(levels[..., index * self.width : (index + 1) * self.width])
            for index, projection in enumerate(self.projections)
        ]
        z: Tensor = h[0]
        for higher, fusion in zip(h[1:], self.fusions, strict=True):
            z = fusion(higher, z)
        return z
