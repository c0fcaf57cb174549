"""Dropout with a cheaper mask: on a CPU, torch's own makes a slow draw for every cell."""

from __future__ import annotations

import torch
from torch import Tensor, nn

_LEVELS = 1 << 16


def apply_dropout(x: Tensor, dropout: nn.Dropout) -> Tensor:
    """Dropout with its rate rounded to 16 bits, so that one draw serves four cells."""
    lost = round(dropout.p * _LEVELS)
    if not (dropout.training and x.is_cpu and 0 < lost < _LEVELS):
        result: Tensor = dropout(x)
        return result
    draws = torch.empty(-(-x.numel() // 4), dtype=torch.int64).random_(-(1 << 63), None)
    kept = draws.view(torch.int16)[: x.numel()].view(x.shape) >= lost - _LEVELS // 2
    return x * kept * (_LEVELS / (_LEVELS - lost))
