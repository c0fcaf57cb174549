"""From word vectors to X¹: an optional projection, POS embedding and BiLSTM."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from twinarc.nn.settings import ContextSettings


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
            self.lstm = nn.LSTM(
                self.width,
                settings.lstm_width,
                settings.lstm_layers,
                batch_first=True,
                bidirectional=True,
                dropout=settings.dropout if settings.lstm_layers > 1 else 0.0,
            )
            self.width = 2 * settings.lstm_width

    def forward(self, x: Tensor, pos: Tensor | None, mask: Tensor | None) -> Tensor:
        """``[batch, node, width]`` in and out."""
        if self.projection is not None:
            x = self.projection(x)
        if self.pos is not None:
            x = torch.cat([x, self.pos(pos)], dim=-1)
        dropped: Tensor = self.dropout(x)
        return dropped if self.lstm is None else _read(self.lstm, dropped, mask)


def _read(lstm: nn.LSTM, x: Tensor, mask: Tensor | None) -> Tensor:
    """The BiLSTM reads the root last, as the transformer does."""
    if mask is None:
        x = lstm(torch.cat([x[:, 1:], x[:, :1]], dim=1))[0]
        return torch.cat([x[:, -1:], x[:, :-1]], dim=1)
    lengths = mask.sum(dim=1)
    packed = pack_padded_sequence(_rotate(x, lengths, 1).float(), lengths.cpu(), True, False)
    # Packed sequences have no bf16 kernel on the CPU.
    with torch.autocast(x.device.type, enabled=False):
        x = pad_packed_sequence(lstm(packed)[0], True, total_length=x.shape[1])[0]
    return _rotate(x, lengths, -1)


def _rotate(x: Tensor, lengths: Tensor, shift: int) -> Tensor:
    """Rotate each sentence to the left within its own length."""
    order = (torch.arange(x.shape[1], device=x.device) + shift) % lengths[:, None]
    return x.gather(1, order[:, :, None].expand_as(x))
