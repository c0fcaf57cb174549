"""Running a BERT-like transformer on a batch's real pieces, with no work spent on padding."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from twinarc.nn.dropout import apply_dropout

_BERT_LIKE = {"bert", "roberta", "xlm-roberta"}
# oneDNN compiles a kernel for each shape that it meets, so the number of rows is rounded up.
_ROW_STEP = 32


def can_pack(transformer: Any) -> bool:
    config = transformer.config
    positions = getattr(config, "position_embedding_type", "absolute")
    return config.model_type in _BERT_LIKE and positions == "absolute" and not config.is_decoder


class Packing:
    """Moves between ``[batch, piece, width]`` and ``[real piece, width]``, plus spare rows."""

    def __init__(self, mask: Tensor) -> None:
        self.mask = mask.bool()
        self._places = mask.flatten().nonzero()[:, 0]
        self._rows = torch.nn.functional.pad(self._places, (0, -len(self._places) % _ROW_STEP))

    def pack(self, x: Tensor) -> Tensor:
        return x.flatten(0, 1).index_select(0, self._rows)

    def unpack(self, x: Tensor) -> Tensor:
        real = x[: len(self._places)]
        rows = x.new_zeros(self.mask.numel(), x.shape[1]).index_copy_(0, self._places, real)
        return rows.view(*self.mask.shape, -1)


def packed_states(transformer: Any, embedded: Tensor, packing: Packing) -> list[Tensor]:
    """Each layer's output as ``[real piece, width]``, from the padded pieces' embeddings."""
    x, states = packing.pack(transformer.embeddings(inputs_embeds=embedded)), []
    for layer in transformer.encoder.layer:
        x = _add_and_norm(
            layer.attention.output, _self_attention(layer.attention.self, x, packing), x
        )
        x = _add_and_norm(layer.output, layer.intermediate(x), x)
        states.append(x)
    return states


def _add_and_norm(output: Any, found: Tensor, x: Tensor) -> Tensor:
    normed: Tensor = output.LayerNorm(x + apply_dropout(output.dense(found), output.dropout))
    return normed


def _self_attention(attention: Any, x: Tensor, packing: Packing) -> Tensor:
    """Attention over packed rows, which are padded only for the scores and their sum."""
    size = attention.attention_head_size
    query, key, value = (
        torch.unflatten(packing.unpack(linear(x)), 2, (-1, size)).transpose(1, 2)
        for linear in (attention.query, attention.key, attention.value)
    )
    scores = query @ key.transpose(2, 3) * size**-0.5
    scores = scores.masked_fill(~packing.mask[:, None, None, :], torch.finfo(scores.dtype).min)
    weights = apply_dropout(scores.softmax(-1), attention.dropout)
    return packing.pack((weights @ value).transpose(1, 2).flatten(2))
