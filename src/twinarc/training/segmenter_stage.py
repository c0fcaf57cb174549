"""The stage that trains the segmenter, on text rebuilt from the treebank's tokens."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor, nn

from twinarc.document import Sentence
from twinarc.formats.files import string_blocks
from twinarc.formats.text import read_paragraphs, running_text
from twinarc.nn.parts import TorchBackend
from twinarc.nn.segmenter import SegmenterNetwork
from twinarc.runtime.segmenter import Segmenter
from twinarc.scoring import evaluate
from twinarc.tasks.segmentation.features import SPELLING_FEATURES, UNKNOWN
from twinarc.tasks.segmentation.task import SegmentationTask, segmentation_targets
from twinarc.training.settings import Settings

Passages: TypeAlias = list[list[tuple[Sentence, str]]]

# Passages are redrawn each epoch: many treebanks mark no paragraphs, and users' text may not.
_EXTRA_BREAKS = 0.05
_DROPPED_BREAKS = 0.2


def build_segmenter(task: SegmentationTask, settings: Settings) -> SegmenterNetwork:
    torch.manual_seed(settings.seed)
    return SegmenterNetwork(known_features=len(task.features), settings=settings.segmenter)


class SegmenterStage:
    def __init__(
        self,
        network: SegmenterNetwork,
        task: SegmentationTask,
        train: Sequence[Sentence],
        dev: Sequence[Sentence],
        settings: Settings,
    ) -> None:
        self._network = network
        self.module: nn.Module = self._network
        self.epochs = settings.segmenter.epochs if settings.training.epochs else 0
        self._task = task
        self._train = train
        self._dev = dev
        self._settings = settings.segmenter
        spaced = [token.space_after for sentence in train for token in sentence.tokens]
        self._unspaced_script = sum(spaced) < len(spaced) / 2

    def rates(self) -> list[tuple[nn.Module, float]]:
        return [(self._network, self._settings.rate)]

    def components(self) -> list[nn.Module]:
        return [self._network]

    def plan(self, random: np.random.Generator) -> list[Passages]:
        passages: Passages = []
        sizes: list[int] = []
        for sentence, chance in zip(self._train, random.random(len(self._train)), strict=True):
            breaks = 1 - _DROPPED_BREAKS if sentence.starts_paragraph else _EXTRA_BREAKS
            if not passages or chance < breaks or sizes[-1] >= self._settings.batch_characters:
                passages.append([])
                sizes.append(0)
            # Where words have no spaces between them, sentences come both ways.
            spaced = (
                random.random() < 0.5 if self._unspaced_script else sentence.tokens[-1].space_after
            )
            passages[-1].append((sentence, " " if spaced else ""))
            sizes[-1] += sum(len(token.form) for token in sentence.tokens)

        batches: list[Passages] = []
        size = self._settings.batch_characters
        for index in random.permutation(len(passages)):
            if size >= self._settings.batch_characters:
                batches.append([])
                size = 0
            batches[-1].append(passages[index])
            size += sizes[index]
        return batches

    def loss(self, plan: Passages, random: np.random.Generator) -> tuple[Tensor, int]:
        characters, targets = segmentation_targets(plan)
        inputs = self._task.inputs(characters)
        # Hide features for a whole word at a time, as they are missing for an unseen word.
        spelling = inputs["features"][:, SPELLING_FEATURES]
        hidden = random.random(len(self._task.features) + 1) < self._settings.feature_dropout
        spelling[hidden[spelling]] = UNKNOWN
        device = self._network.decisions.weight.device
        logits = self._network(**{k: torch.as_tensor(v, device=device) for k, v in inputs.items()})
        words = sum(len(sentence.words) for passage in plan for sentence, _ in passage)
        return self._network.loss(logits, torch.as_tensor(targets, device=device)), words

    def dev_scores(self) -> dict[str, float]:
        segmenter = Segmenter(self._task, TorchBackend(self._network.parts()))
        passages = read_paragraphs(string_blocks(running_text(self._dev)))
        scores = evaluate(self._dev, segmenter.sentences(passages))
        return {name: scores[name].f1 for name in ("Tokens", "Sentences", "Words")}
