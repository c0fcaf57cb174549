"""A smaller transformer that starts from the weights of a pretrained one."""

from __future__ import annotations

import copy
from typing import Any

import torch
from torch import Tensor

from twinarc.errors import UsageError
from twinarc.nn.settings import EncoderSettings

_LAYER = "encoder.layer."


@torch.no_grad()
def pruned(transformer: Any, settings: EncoderSettings) -> Any:
    """The first layers, and in each the heads and feed-forward units with the most weight."""
    keeps_activation = settings.activation == "pretrained"
    if keeps_activation and not (settings.layers or settings.width or settings.feed_forward):
        return transformer
    weights, config = transformer.state_dict(), copy.deepcopy(transformer.config)
    if config.model_type not in ("bert", "roberta", "xlm-roberta"):
        raise UsageError(f"only BERT and RoBERTa encoders can be pruned, not {config.model_type}.")
    if not keeps_activation:
        config.hidden_act = settings.activation
    head_width = config.hidden_size // config.num_attention_heads
    for key, field in (
        ("layers", "num_hidden_layers"),
        ("width", "hidden_size"),
        ("feed_forward", "intermediate_size"),
    ):
        if getattr(settings, key) > (whole := getattr(config, field)):
            raise UsageError(f"encoder.{key} can be at most {whole}, as in {settings.name}.")
        setattr(config, field, getattr(settings, key) or whole)
    config.num_attention_heads, spare = divmod(config.hidden_size, head_width)
    if spare:
        raise UsageError(f"encoder.width must be a multiple of a head's width, {head_width}.")

    gains = sum(w.abs() for name, w in weights.items() if name.endswith("LayerNorm.weight"))
    stream = _strongest(torch.as_tensor(gains), config.hidden_size)
    kept = {name: w[..., stream] for name, w in weights.items() if name.startswith("embeddings.")}
    for layer in range(config.num_hidden_layers):
        kept |= _layer(weights, f"{_LAYER}{layer}.", stream, config)
    smaller = type(transformer)(config, add_pooling_layer=False)
    smaller.load_state_dict(kept)
    return smaller


def _layer(
    weights: dict[str, Tensor], prefix: str, stream: Tensor, config: Any
) -> dict[str, Tensor]:
    def throughput(into: str, out_of: str) -> Tensor:
        reading, writing = (weights[f"{prefix}{name}.weight"] for name in (into, out_of))
        return torch.as_tensor(reading.norm(dim=1) * writing.norm(dim=0))

    head_width = config.hidden_size // config.num_attention_heads
    by_head = throughput("attention.self.value", "attention.output.dense").reshape(-1, head_width)
    chosen = _strongest(by_head.sum(dim=1), config.num_attention_heads)
    heads = (chosen[:, None] * head_width + torch.arange(head_width)).flatten()
    units = _strongest(throughput("intermediate.dense", "output.dense"), config.intermediate_size)
    rows_and_columns = {
        "attention.self.": (heads, stream),
        "attention.output.": (stream, heads),
        "intermediate.": (units, stream),
        "output.": (stream, units),
    }
    return {
        name: weight[rows][:, columns] if weight.ndim == 2 else weight[rows]
        for part, (rows, columns) in rows_and_columns.items()
        for name, weight in weights.items()
        if name.startswith(prefix + part)
    }


def _strongest(strengths: Tensor, count: int) -> Tensor:
    return strengths.topk(count).indices.sort().values
