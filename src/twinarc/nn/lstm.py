"""BiLSTMs built from one-way layers, which on a CPU are far faster than packed sequences."""

from __future__ import annotations

import torch
from torch import Tensor, nn


def _gather_positions(x: Tensor, order: Tensor) -> Tensor:
    return x.gather(1, order[:, :, None].expand_as(x))


def _positions(mask: Tensor) -> tuple[Tensor, Tensor]:
    return torch.arange(mask.shape[1], device=mask.device), mask.sum(dim=1, keepdim=True)


def _reverse_rows(x: Tensor, mask: Tensor | None) -> Tensor:
    """Each row backwards within its own length, so that padding still comes last."""
    if mask is None:
        return x.flip(1)
    places, lengths = _positions(mask)
    return _gather_positions(x, (lengths - 1 - places) % lengths)


def _rotate_rows(x: Tensor, mask: Tensor | None, shift: int) -> Tensor:
    """Each row rotated to the left within its own length."""
    if mask is None:
        return torch.cat([x[:, shift:], x[:, :shift]], dim=1)
    places, lengths = _positions(mask)
    return _gather_positions(x, (places + shift) % lengths)


class BiLSTM(nn.Module):
    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(width, hidden, batch_first=True)
        self.backwards = nn.LSTM(width, hidden, batch_first=True)

    def forward(self, x: Tensor, mask: Tensor | None = None) -> Tensor:
        """``[batch, length, width]`` to ``[batch, length, 2 · hidden]``."""
        # Autocast runs cuDNN's LSTM in float16 even when asked for bf16, and without loss
        # scaling small gradients would then vanish.
        with torch.autocast("cuda", enabled=False):
            x = x.float() if x.is_cuda else x
            backwards = _reverse_rows(self.backwards(_reverse_rows(x, mask))[0], mask)
            return torch.cat([self.forwards(x)[0], backwards], dim=-1)


class StackedBiLSTM(nn.Module):
    """Reads the root last, as the transformer does. Dropout falls between the layers."""

    def __init__(self, width: int, hidden: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            BiLSTM(2 * hidden if layer else width, hidden) for layer in range(layers)
        )
        self.dropout = nn.Dropout(dropout)

    def forward(self, x: Tensor, mask: Tensor | None) -> list[Tensor]:
        """Every layer's output, lowest first."""
        levels: list[Tensor] = []
        for layer in self.layers:
            levels.append(
                layer(self.dropout(levels[-1]) if levels else _rotate_rows(x, mask, 1), mask)
            )
        return [_rotate_rows(level, mask, -1) for level in levels]
