"""Learning each treebank's conventions apart, and the labels and features that they share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple

from msgspec.structs import replace

from twinarc.model.spec import ModelSpec, Task
from twinarc.model.treebanks import Conventions, Treebank
from twinarc.tasks.segmentation.task import SegmentationTask
from twinarc.tasks.segmentation.word_classes import WordClasses
from twinarc.tasks.table import TREEBANK_TASKS
from twinarc.training.data.inventories import learn_treebank_tasks, with_shared_tasks
from twinarc.training.data.training_data import TrainingData
from twinarc.training.stages.segmenter import learn_segmentation


class Learned(NamedTuple):
    """What a run learns by counting. The fields are those of ``ModelSpec``."""

    tasks: dict[str, Task]
    segmentation: SegmentationTask | None
    treebanks: dict[str, Treebank]
    treebank_vectors: int


def learn_apart(
    data: TrainingData,
    base: ModelSpec | None,
    segmenter: SegmentationTask | None,
    vocabulary: Sequence[str],
) -> Learned:
    """``base`` is the model to fine-tune, and ``segmenter`` its segmentation, if that is kept.

    The largest treebank comes first, and so is the default for its language.
    """
    names = sorted(data.treebanks, key=lambda name: -len(data.sentences[name]))
    own = {name: _conventions(data.only(name), base, segmenter, vocabulary) for name in names}
    tasks: dict[str, Task] = {}
    for name in TREEBANK_TASKS:
        each: list[Any] = [c.tasks[name].shared() for c in own.values() if name in c.tasks]
        if each:
            tasks[name] = reduce(lambda old, new: old.extended(new), each)
    segmentations = [c.segmentation for c in own.values() if c.segmentation]
    shared = _shared_segmentation(segmentations, segmenter) if segmentations else None

    treebanks, vectors = {}, max(1, base.treebank_vectors if base else 0)
    for name, (own_tasks, segmentation) in ((n, (c.tasks, c.segmentation)) for n, c in own.items()):
        known = base.treebanks.get(name) if base else None
        if base and len(names) == 1:  # alone, it takes over the vector of its language
            known = base.treebanks.get(_forerunner(base, name, data.language(name)))
        number = known.number if known else vectors
        vectors = max(vectors, number + 1)
        apart = Conventions(own_tasks, shared and segmentation and _apart(segmentation, shared))
        treebanks[name] = Treebank.of(data.language(name), number, apart)
    return Learned(with_shared_tasks(tasks, data), shared, treebanks, vectors)


def _conventions(
    data: TrainingData,
    base: ModelSpec | None,
    segmenter: SegmentationTask | None,
    vocabulary: Sequence[str],
) -> Conventions:
    """One treebank's, added to what the base knows of its language."""
    tasks: dict[str, Any] = learn_treebank_tasks(data)
    segmentation = learn_segmentation(data, vocabulary) if data.learns_tokens else None
    (name,), language = data.treebanks, data.settings.card.language
    if base is None or not _knows(base, name, language):
        return Conventions(tasks, segmentation)
    old = base.of_treebank(_forerunner(base, name, language))
    wanted = TREEBANK_TASKS.keys() & data.settings.tasks
    kept: dict[str, Any] = {n: task for n, task in old.tasks.items() if n in wanted}
    tasks = kept | {n: kept[n].extended(task) if n in kept else task for n, task in tasks.items()}
    if segmentation and segmenter and old.segmentation:
        segmentation = old.segmentation.extended(segmentation)
    return Conventions(tasks, segmentation)


def _knows(base: ModelSpec, name: str, language: str) -> bool:
    if base.treebanks:
        return bool(_forerunner(base, name, language))
    return not base.languages or language in base.languages


def _forerunner(base: ModelSpec, name: str, language: str) -> str:
    """The base's treebank of this name, or else of this language. Empty if it has none."""
    same = (other for other, own in base.treebanks.items() if own.language == language != "")
    return name if name in base.treebanks else next(same, "")


def _shared_segmentation(
    own: Sequence[SegmentationTask], base: SegmentationTask | None
) -> SegmentationTask:
    """All the features, and the names of all the word classes, with a base's numbers kept."""
    each = [base, *own] if base else own
    names = {name: () for task in each if task.word_classes for name in task.word_classes.words}
    features = base.features if base else sorted({f for task in own for f in task.features})
    return replace(
        each[0],
        lexicon={},
        contractions=None,
        features=tuple(features),
        word_classes=WordClasses(dict(names), {}, False, False) if names else None,
    )


def _apart(own: SegmentationTask, shared: SegmentationTask) -> SegmentationTask:
    """Without the shared features, and with its word classes numbered as the shared ones are."""
    if (classes := shared.word_classes) and own.word_classes:
        words: Mapping[str, tuple[int, ...]] = own.word_classes.words
        classes = replace(own.word_classes, words={n: words.get(n, ()) for n in classes.words})
    return replace(own, features=(), word_classes=classes)
