"""What a run's segmenter learns from: one treebank, or several in turns."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TypeAlias

import numpy as np

from twinarc.model.spec import UD
from twinarc.settings.training import TrainingSettings
from twinarc.tasks.segmentation.targets import Spelled
from twinarc.tasks.segmentation.task import SegmentationTask
from twinarc.training.data.sampling import in_turns
from twinarc.training.data.training_data import TrainingData
from twinarc.training.run.folder import Run
from twinarc.training.stages.segmenter import Passages, SegmenterBatch, SegmenterStage

Plan: TypeAlias = tuple[int, Passages]


class SharedSegmenterStage:
    """The stages of several treebanks, which take turns with one network."""

    def __init__(self, stages: Mapping[str, SegmenterStage], training: TrainingSettings) -> None:
        self._names, self._stages = list(stages), list(stages.values())
        self._power = training.sampling_power
        first = self._stages[0]
        self.module, self.epochs = first.module, first.epochs
        self.rates, self.components, self.loss = first.rates, first.components, first.loss

    def plan(self, random: np.random.Generator) -> list[Plan]:
        passes = [partial(stage.plan, random) for stage in self._stages]
        weights = [stage.hard_decisions**self._power for stage in self._stages]
        return in_turns(passes, weights, random)

    def batch(self, plan: Plan, random: np.random.Generator) -> SegmenterBatch:
        return self._stages[plan[0]].batch(plan[1], random)

    def dev_scores(self) -> dict[str, float]:
        return {
            f"{name} {metric}".removeprefix(f"{UD} "): score
            for name, stage in zip(self._names, self._stages, strict=True)
            for metric, score in stage.dev_scores().items()
        }


def segmenter_stage(
    run: Run, shared: SegmentationTask, training_data: TrainingData
) -> SegmenterStage | SharedSegmenterStage:
    network = run.new_segmenter(shared)

    def stage(data: TrainingData, task: SegmentationTask, number: int) -> SegmenterStage:
        train, dev, settings = data.treebank_sentences, data.treebank_dev, data.settings
        text = data.taught(partial(map, Spelled.of)) if settings.segmenter.text_ratio else []
        return SegmenterStage(network, task, train, dev, settings, text, number)

    stages = {
        name: stage(training_data.only(name), own.within(shared), treebank.number)
        for name, treebank in run.record.treebanks.items()
        if (own := treebank.conventions().segmentation)
    }
    if not stages:
        return stage(training_data, shared, 0)
    return SharedSegmenterStage(stages, training_data.settings.training)
