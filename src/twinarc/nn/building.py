"""From settings and inventories to an untrained network."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor

from twinarc.model.spec import Task
from twinarc.model.word_features import ReaderSpec
from twinarc.nn.encoder import Encoder
from twinarc.nn.graph_heads import BilexicalHead, EnhancedHead, UccaHead
from twinarc.nn.heads import Head, LemmaHead, TagHead, TreeHead
from twinarc.nn.network import Network
from twinarc.nn.reader import PiecePooler, Reader
from twinarc.nn.segmenter import SegmenterNetwork
from twinarc.settings.training import Settings
from twinarc.tasks.graphs.bilexical import BilexicalTask
from twinarc.tasks.graphs.enhanced import EnhancedTask
from twinarc.tasks.graphs.ucca import UccaTask
from twinarc.tasks.lemmas.task import LemmaTask
from twinarc.tasks.segmentation.task import SegmentationTask
from twinarc.tasks.tags import TagTask
from twinarc.tasks.tree.task import TreeTask


def build_network(
    transformer: Any,
    tasks: Mapping[str, Task],
    spec: ReaderSpec | None,
    vectors: Tensor | None,
    settings: Settings,
) -> Network:
    torch.manual_seed(settings.seed)
    encoder = pooler = reader = None
    width, levels = 0, settings.reader.lstm_layers if settings.graph.multi_level else 1
    if transformer is not None:
        encoder = Encoder(transformer, settings.encoder)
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
    return Network(encoder, pooler, reader, heads, dropout=settings.encoder.dropout)


def build_segmenter(task: SegmentationTask, settings: Settings) -> SegmenterNetwork:
    torch.manual_seed(settings.seed)
    return SegmenterNetwork(known_features=len(task.features), settings=settings.segmenter)


def _head(task: Task, width: int, levels: int, settings: Settings) -> Head:
    """Only graph decoders tell the levels apart. The others read them as one vector."""
    match task:
        case TagTask():
            return TagHead(task, width=width * levels, settings=settings.tags)
        case LemmaTask():
            return LemmaHead(task, width=width * levels, settings=settings.lemmas)
        case TreeTask():
            context = settings.context
            return TreeHead(task, width=width * levels, context=context, settings=settings.tree)
        case EnhancedTask():
            return EnhancedHead(task, width=width, levels=levels, settings=settings.graph)
        case BilexicalTask():
            return BilexicalHead(task, width=width, levels=levels, settings=settings.graph)
        case UccaTask():
            return UccaHead(task, width=width, levels=levels, settings=settings.graph)
