"""The stage that trains the encoder and its task heads together."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeAlias

import numpy as np
from torch import Tensor, nn

from twinarc.nn.network import Network
from twinarc.settings.training import Settings
from twinarc.tasks.entities import ENTITIES
from twinarc.training.data.batches import Collated, Example, Examples
from twinarc.training.data.sampling import in_turns

Plan: TypeAlias = tuple[Examples, list[Example]]


class NetworkStage:
    """Each step updates the shared encoder and the heads of one corpus."""

    def __init__(
        self,
        network: Network,
        corpora: Mapping[str, Examples],
        dev_scores: Callable[[], dict[str, float]],
        settings: Settings,
    ) -> None:
        self.module: nn.Module = network
        self.epochs = settings.training.epochs
        self._network = network
        self._corpora = list(corpora.values())
        self._weights = [
            len(corpus) ** settings.training.sampling_power
            * (2 if name in settings.training.favoured else 1)
            for name, corpus in corpora.items()
        ]
        self._dev_scores = dev_scores
        self._settings = settings

    def rates(self) -> list[tuple[nn.Module, float]]:
        network, training = self._network, self._settings.training
        heads, apart = dict(network.task_heads), []
        if ENTITIES in heads and (rate := self._settings.entities.rate):
            apart.append((heads.pop(ENTITIES), rate))
        fresh = [part for part in (network.pooler, network.reader, *heads.values()) if part]
        if network.encoder is None:
            return [(nn.ModuleList(fresh), training.rate), *apart]
        added = [*network.encoder.added_vectors(), network.encoder.mix, *fresh]
        return [
            (network.encoder.transformer, training.encoder_rate),
            (nn.ModuleList(added), training.rate),
            *apart,
        ]

    def components(self) -> list[nn.Module]:
        network = self._network
        shared = [part for part in (network.encoder, network.pooler, network.reader) if part]
        return [*shared, *(part for head in network.heads.values() for part in head.children())]

    def plan(self, random: np.random.Generator) -> list[Plan]:
        training, corpora = self._settings.training, self._corpora
        turns = in_turns(
            [partial(corpus.plan, training, random) for corpus in corpora],
            self._weights,
            random,
            share=training.epoch_share,
            fewest=training.fewest_batches,
        )
        return [(corpora[index], examples) for index, examples in turns]

    def batch(self, plan: Plan, random: np.random.Generator) -> Collated:
        corpus, examples = plan
        return corpus.collate(examples, self._settings, random)

    def loss(self, batch: Collated) -> tuple[Tensor, int]:
        device, words = next(self._network.parameters()).device, batch.words
        divisors = {"words": words, "sentences": len(batch.mask), "none": 1}
        scale = words / divisors[self._settings.training.loss_divisor]
        return self._network(batch.on(device)) * scale, words

    def dev_scores(self) -> dict[str, float]:
        return self._dev_scores()
