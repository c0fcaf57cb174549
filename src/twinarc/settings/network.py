"""The settings that shape the networks. ``docs/training.md`` describes each."""

from __future__ import annotations

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

from twinarc.decode import Decoder

Count: TypeAlias = Annotated[int, Meta(ge=0)]
Positive: TypeAlias = Annotated[int, Meta(ge=1)]
Share: TypeAlias = Annotated[float, Meta(ge=0, lt=1)]
Amount: TypeAlias = Annotated[float, Meta(ge=0, le=1e6)]


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """A table of settings, in which an unknown key is an error."""


class EncoderSettings(Section, frozen=True):
    name: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    layers: Count = 0
    width: Count = 0
    heads: Count = 0
    feed_forward: Count = 0
    activation: Literal["pretrained", "relu"] = "pretrained"
    activation_limit: Amount = 0
    mixed_layers: Positive = 4
    casing: bool = True
    freeze_embeddings: bool = True
    frozen_layers: Count = 0
    frozen: bool | None = None
    root_replaces_separator: bool = True
    window: Annotated[int, Meta(ge=16)] = 192
    pieces_per_word: Positive = 12
    pieces_kept: Count = 40_000
    pieces_restored: Count = 40_000
    piece_dropout: Share = 0.08
    inner_dropout: Annotated[float, Meta(ge=0, le=2)] = 1
    dropout: Share = 0.15


class ReaderSettings(Section, frozen=True):
    """What all tasks share above the transformer. With these defaults there is nothing."""

    piece_lstm_width: Count = 0
    word_width: Count = 0
    word_dropout: Share = 0.2
    vectors: str = ""
    vectors_kept: Count = 100_000
    pos_width: Count = 0
    pos_column: Literal["xpos", "upos"] = "xpos"
    lstm_layers: Count = 0
    lstm_width: Positive = 600
    dropout: Share = 0.33


class GraphSettings(Section, frozen=True):
    edge_width: Positive = 256
    label_width: Positive = 96
    multi_level: bool = False
    edge_loss: Literal["by-pair", "by-word"] = "by-pair"
    label_weight: Annotated[float, Meta(ge=0, le=1)] = 0.1  # λ
    node_weight: Amount = 0.05
    loss_weight: Amount = 5.0
    dropout: Share = 0.1


class TagSettings(Section, frozen=True):
    by_feature: bool = False
    loss_weight: Amount = 0.5


class LemmaSettings(Section, frozen=True):
    width: Positive = 128
    loss_weight: Amount = 0.3
    lexicon: str = ""
    simplemma: bool = False


class EntitySettings(Section, frozen=True):
    width: Positive = 64
    rate: Amount = 0
    loss_weight: Amount = 1.0


class ContextSettings(Section, frozen=True):
    """What stands between the word vectors and the stack. A zero leaves a part out."""

    projection: Count = 0
    pos_width: Count = 0
    lstm_layers: Count = 0
    lstm_width: Positive = 512
    dropout: Share = 0.0


class TreeSettings(Section, frozen=True):
    layers: Positive = 3  # T
    arc_width: Positive = 128  # d
    label_width: Positive = 64
    attention: Literal["biaffine", "general", "dot", "concat"] = "biaffine"
    siamese: Literal["pseudo", "true", "non"] = "pseudo"
    arc_weight: Annotated[float, Meta(ge=0, le=1)] = 0.55  # λ
    decoder: Decoder = "chu-liu-edmonds"
    objective: Literal["log-probability", "probability"] = "log-probability"
