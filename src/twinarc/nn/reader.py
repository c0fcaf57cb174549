"""The shared encoder of Na et al. (2019): xᵢ = [wᵢ; word vectorᵢ; POSᵢ] and r = BiLSTM(x)."""

from __future__ import annotations

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from twinarc.model.word_features import RESERVED, ReaderSpec
from twinarc.nn.lstm import BiLSTM, StackedBiLSTM
from twinarc.nn.parts import Part
from twinarc.settings.network import ReaderSettings


class PiecePooler(nn.Module):
    """wᵢ: the final states of a BiLSTM over a word's pieces."""

    def __init__(self, *, width: int, hidden: int) -> None:
        super().__init__()
        self.lstm = BiLSTM(width, hidden)
        self.hidden = hidden
        self.width = 2 * hidden

    def forward(self, pieces: Tensor) -> Tensor:
        """``[word, piece, width]``, for words of equally many pieces, to ``[word, 2 · hidden]``."""
        states = self.lstm(pieces)
        return torch.cat([states[:, -1, : self.hidden], states[:, 0, self.hidden :]], dim=-1)

    def pool(self, kept: Tensor, nodes: Tensor, total: int) -> Tensor:
        """``[total, 2 · hidden]``, in which each run of equal ``nodes`` is one word's pieces."""
        owners, counts = torch.unique_consecutive(nodes, return_counts=True)
        starts = counts.cumsum(0) - counts
        pooled = kept.new_zeros(total, self.width)
        for count in sorted(set(counts.tolist())):
            chosen = counts == count
            pieces = kept[starts[chosen, None] + torch.arange(count, device=kept.device)]
            pooled = pooled.index_copy(0, owners[chosen], self(pieces).to(pooled.dtype))
        return pooled

    def parts(self) -> dict[str, Part]:
        example = {"pieces": torch.zeros(5, 3, self.lstm.forwards.input_size)}
        return {"pooler": Part(self, example, ("words",), free_axes=2)}


class Reader(nn.Module):
    """The graph parser's BiLSTM. It gives its last ``levels`` layers, each ``width`` wide."""

    def __init__(
        self,
        spec: ReaderSpec,
        settings: ReaderSettings,
        *,
        vector_width: int,
        levels: int,
        pretrained: Tensor | None,
    ) -> None:
        super().__init__()
        self.vector_width, self.levels = vector_width, levels
        self.tables = nn.ModuleDict()
        if pretrained is not None:
            self.tables["words"] = nn.Embedding.from_pretrained(pretrained)  # type: ignore[no-untyped-call]
        elif settings.word_width:
            self.tables["words"] = nn.Embedding(RESERVED + len(spec.words), settings.word_width)
        if settings.pos_width:
            self.tables["pos"] = nn.Embedding(RESERVED + len(spec.pos), settings.pos_width)
        self.width = vector_width + sum(table.shape[1] for table in self.tables.parameters())
        self.dropout = nn.Dropout(settings.dropout)
        self.lstm = None
        if settings.lstm_layers:
            self.lstm = StackedBiLSTM(
                self.width, settings.lstm_width, settings.lstm_layers, settings.dropout
            )
            self.width = 2 * settings.lstm_width

    def read(self, inputs: Mapping[str, Tensor], mask: Tensor | None) -> Tensor:
        """Encode its inputs, of ``vectors``, ``words`` and ``pos``, as ``[batch, node, width]``."""
        embedded = [table(inputs[name]) for name, table in self.tables.items()]
        x: Tensor = torch.cat(([inputs["vectors"]] if self.vector_width else []) + embedded, dim=-1)
        if self.lstm is None:
            return x
        return torch.cat(self.lstm(self.dropout(x), mask)[-self.levels :], dim=-1)

    def _example(self) -> dict[str, Tensor]:
        vectors = {"vectors": torch.zeros(3, 5, self.vector_width)} if self.vector_width else {}
        return vectors | {name: torch.zeros(3, 5, dtype=torch.long) for name in self.tables}

    def forward(self, *inputs: Tensor) -> Tensor:
        return self.read(dict(zip(self._example(), inputs, strict=True)), None)

    def parts(self) -> dict[str, Part]:
        return {"reader": Part(self, self._example(), ("levels",), free_axes=2)}
