"""A smaller transformer that starts from the weights of a pretrained one."""

from __future__ import annotations

import copy
from typing import Any

import torch
from torch import Tensor, nn

from twinarc.errors import UsageError
from twinarc.settings.network import EncoderSettings

HEAD_READERS = ("query", "key", "value")
_LAYER = "encoder.layer."
_KEPT_HEADS = "kept_attention_heads"  # our own entry in a transformer's configuration


def smaller_transformer(transformer: Any, settings: EncoderSettings) -> Any:
    """One of the shape that the settings ask for, with random weights."""
    config = copy.deepcopy(transformer.config)
    if config.model_type not in ("bert", "roberta", "xlm-roberta"):
        raise UsageError(f"only BERT and RoBERTa encoders can be pruned, not {config.model_type}.")

    def lower(key: str, field: str, whole: int) -> None:
        if getattr(settings, key) > whole:
            raise UsageError(f"encoder.{key} can be at most {whole}, as in {settings.name}.")
        setattr(config, field, getattr(settings, key) or whole)

    head_width = config.hidden_size // config.num_attention_heads
    lower("layers", "num_hidden_layers", config.num_hidden_layers)
    lower("width", "hidden_size", config.hidden_size)
    lower("feed_forward", "intermediate_size", config.intermediate_size)
    config.num_attention_heads, spare = divmod(config.hidden_size, head_width)
    if spare:
        raise UsageError(f"encoder.width must be a multiple of a head's width, {head_width}.")
    lower("heads", _KEPT_HEADS, _heads(config))
    if settings.activation != "pretrained":
        config.hidden_act = settings.activation
    return narrow_attention(type(transformer)(config, add_pooling_layer=False))


def narrow_attention(transformer: Any) -> Any:
    """Cut attention to the heads that the configuration keeps. BERT's own fills its width."""
    config = transformer.config
    if hasattr(config, _KEPT_HEADS) and _heads(config) < config.num_attention_heads:
        width = config.hidden_size
        inner = width // config.num_attention_heads * _heads(config)
        for layer in transformer.encoder.layer:
            for name in HEAD_READERS:
                setattr(layer.attention.self, name, nn.Linear(width, inner))
            layer.attention.output.dense = nn.Linear(inner, width)
    return transformer


def _heads(config: Any) -> int:
    return int(getattr(config, _KEPT_HEADS, config.num_attention_heads))


@torch.no_grad()
def prune_transformer(transformer: Any, settings: EncoderSettings) -> Any:
    """Keep the first layers, and in each the heads and feed-forward units with the most weight."""
    sizes = settings.layers, settings.width, settings.heads, settings.feed_forward
    if settings.activation == "pretrained" and not any(sizes):
        return transformer
    smaller, weights = smaller_transformer(transformer, settings), transformer.state_dict()
    config = smaller.config
    gains = sum(w.abs() for name, w in weights.items() if name.endswith("LayerNorm.weight"))
    stream = _strongest(torch.as_tensor(gains), config.hidden_size)
    kept = {name: w[..., stream] for name, w in weights.items() if name.startswith("embeddings.")}
    for layer in range(config.num_hidden_layers):
        kept |= _layer(weights, f"{_LAYER}{layer}.", stream, config)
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
    chosen = _strongest(by_head.sum(dim=1), _heads(config))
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
