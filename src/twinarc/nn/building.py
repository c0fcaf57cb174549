"""From settings and inventories to an untrained network."""

from __future__ import annotations

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

import torch
from torch import Tensor

from twinarc.model.spec import Task
from twinarc.model.word_features import ReaderSpec
from twinarc.nn.encoder import Encoder
from twinarc.nn.heads import Head
from twinarc.nn.network import Network
from twinarc.nn.reader import PiecePooler, Reader
from twinarc.nn.segmenter import SegmenterNetwork
from twinarc.settings.training import Settings
from twinarc.tasks.segmentation.task import SegmentationTask


def build_network(
    transformer: Any,
    tasks: Mapping[str, Task],
    spec: ReaderSpec | None,
    vectors: Tensor | None,
    settings: Settings,
    treebanks: int = 0,
) -> Network:
    _seed_weights(settings)
    encoder = pooler = reader = None
    width, levels = 0, settings.reader.lstm_layers if settings.graph.multi_level else 1
    if transformer is not None:
        encoder = Encoder(transformer, settings.encoder, treebanks)
        width = encoder.width
    if spec and "pooler" in spec.networks:
        pooler = PiecePooler(width=width, hidden=settings.reader.piece_lstm_width)
        width = pooler.width
    if spec and "reader" in spec.networks:
        reader = Reader(
            spec, settings.reader, vector_width=width, levels=levels, pretrained=vectors
        )
        width = reader.width
    heads = {name: _head(task, width, levels, settings) for name, task in tasks.items()}
    dropout, frozen = settings.encoder.dropout, bool(settings.encoder.frozen)
    return Network(encoder, pooler, reader, heads, dropout=dropout, frozen=frozen)


def build_segmenter(
    task: SegmentationTask, settings: Settings, treebanks: int = 0
) -> SegmenterNetwork:
    _seed_weights(settings)
    classes = task.word_classes.count if task.word_classes else 0
    return SegmenterNetwork(
        known_features=len(task.features),
        classes=classes,
        settings=settings.segmenter,
        treebanks=treebanks,
    )


def _seed_weights(settings: Settings) -> None:
    """Weights are drawn on the CPU. ``torch.manual_seed`` would also reseed the caller's GPUs."""
    torch.default_generator.manual_seed(settings.seed)


def _head(task: Task, width: int, levels: int, settings: Settings) -> Head:
    head: Head = resolve_name(f"twinarc.nn.{task.head}")(
        task, width=width, levels=levels, settings=settings
    )
    return head
