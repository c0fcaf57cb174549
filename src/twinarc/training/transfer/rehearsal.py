"""Keeping a model's tasks in step with its encoder, where no data of the run teaches them.

The model labels the run's own sentences for those tasks, and learns its labels again.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

from twinarc.document import Document, Sentence
from twinarc.engine.loading import load_engine
from twinarc.model.folder import ModelFolder
from twinarc.parser import Parser
from twinarc.tasks.entities import ENTITIES
from twinarc.tasks.table import TREEBANK_TASKS
from twinarc.training.data.training_data import TrainingData


def rehearsed_tasks(data: TrainingData, kept: Collection[str]) -> list[str]:
    """Those of the ``kept`` tasks that would otherwise be left behind."""
    settings = data.settings
    if data.base is None or settings.encoder.frozen or not settings.training.epochs:
        return []
    if data.adds_only_entities:
        return [name for name in TREEBANK_TASKS if name in kept]
    return [ENTITIES] if ENTITIES in kept and not data.marks_entities else []


def with_own_labels(
    base: ModelFolder, treebank: str, sentences: Sequence[Sentence], tasks: Sequence[str]
) -> list[Sentence]:
    """Copies of the sentences, with what the model predicts for those of the tasks that it has."""
    parser = Parser(load_engine(base), threads=1).of_treebank(treebank)
    own = [name for name in tasks if name in parser.tasks]
    if not own or parser.spec.needs_given_tags(own):
        return list(sentences)
    return parser(Document(list(sentences)), tasks=own).sentences
