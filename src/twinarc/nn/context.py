"""From word vectors to X¹: an optional projection, POS embedding and BiLSTM."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from twinarc.nn.lstm import StackedBiLSTM
from twinarc.settings.network import ContextSettings


class Context(nn.Module):
    def __init__(self, *, width: int, pos_tags: int, settings: ContextSettings) -> None:
        super().__init__()
        self.projection = (
            nn.Linear(width, settings.projection, bias=False) if settings.projection else None
        )
        self.pos = nn.Embedding(pos_tags, settings.pos_width) if settings.pos_width else None
        self.dropout = nn.Dropout(settings.dropout)
        self.width = (settings.projection or width) + settings.pos_width
        self.lstm = None
        if settings.lstm_layers:
            self.lstm = StackedBiLSTM(
                self.width, settings.lstm_width, settings.lstm_layers, settings.dropout
            )
            self.width = 2 * settings.lstm_width

    def forward(self, x: Tensor, pos: Tensor | None, mask: Tensor | None) -> Tensor:
        """``[batch, node, width]`` in and out."""
        if self.projection is not None:
            x = self.projection(x)
        if self.pos is not None:
            x = torch.cat([x, self.pos(pos)], dim=-1)
        dropped: Tensor = self.dropout(x)
        levels: list[Tensor] = [dropped] if self.lstm is None else self.lstm(dropped, mask)
        return levels[-1]
