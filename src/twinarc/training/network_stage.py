"""The stage that trains the encoder and its task heads together."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from twinarc.document import Sentence
from twinarc.nn.encoder import Encoder
from twinarc.nn.heads import Head, LemmaHead, TagHead, TreeHead
from twinarc.nn.network import Network
from twinarc.nn.parts import TorchBackend
from twinarc.runtime.annotator import Annotator, chunks
from twinarc.runtime.pieces import Splitter
from twinarc.runtime.spec import Task
from twinarc.scoring import evaluate
from twinarc.tasks.lemmas import LemmaTask
from twinarc.tasks.tags import TagTask
from twinarc.training.batches import Example, Examples
from twinarc.training.settings import Settings


def build_network(transformer: Any, tasks: Mapping[str, Task], settings: Settings) -> Network:
    torch.manual_seed(settings.seed)
    encoder = Encoder(transformer, settings.encoder)
    heads = {name: _head(task, encoder.width, settings) for name, task in tasks.items()}
    return Network(encoder, heads, dropout=settings.encoder.dropout)


def _head(task: Task, width: int, settings: Settings) -> Head:
    if isinstance(task, TagTask):
        return TagHead(task, width=width, settings=settings.tags)
    if isinstance(task, LemmaTask):
        return LemmaHead(task, width=width, settings=settings.lemmas)
    return TreeHead(task, width=width, context=settings.context, settings=settings.tree)


class NetworkStage:
    def __init__(
        self,
        network: Network,
        splitter: Splitter,
        tasks: Mapping[str, Task],
        train: Sequence[Sentence],
        dev: Sequence[Sentence],
        settings: Settings,
    ) -> None:
        self.module: nn.Module = network
        self.epochs = settings.training.epochs
        self._network = network
        self._tasks = list(tasks.values())
        self._examples = Examples(train, splitter, tasks)
        self._annotator = Annotator(splitter, TorchBackend(network.parts()))
        self._dev = dev
        self._settings = settings

    def rates(self) -> list[tuple[nn.Module, float]]:
        encoder, training = self._network.encoder, self._settings.training
        fresh = nn.ModuleList([encoder.shapes, encoder.mix, self._network.heads])
        return [(encoder.transformer, training.encoder_rate), (fresh, training.rate)]

    def plan(self, random: np.random.Generator) -> list[list[Example]]:
        return self._examples.plan(self._settings.training.batch_pieces, random)

    def loss(self, plan: list[Example], random: np.random.Generator) -> tuple[Tensor, int]:
        device = self._network.encoder.shapes.weight.device
        batch = self._examples.collate(plan, self._settings.encoder.piece_dropout, random, device)
        return self._network(batch), sum(len(example.forms) for example in plan)

    def dev_scores(self) -> dict[str, float]:
        predicted = [sentence.copy() for sentence in self._dev]
        for chunk in chunks(predicted):
            self._annotator.annotate(chunk, self._tasks)
        scores = evaluate(self._dev, predicted)
        return {name: scores[name].f1 for task in self._tasks for name in task.metrics()}
