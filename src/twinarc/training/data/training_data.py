"""A run's corpora made ready: on their words, with the supplier's tokens and tags."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TypeVar

from twinarc.batch import Column, batches_of
from twinarc.document import Sentence
from twinarc.engine.engine import Engine
from twinarc.engine.loading import load_supplier
from twinarc.entities import may_have_marks
from twinarc.formats.files import TextFile
from twinarc.formats.treebanks import read_treebank
from twinarc.model.spec import TOKENS, UD
from twinarc.settings.training import AugmentationSettings, Settings, updated
from twinarc.training.data.augmentation import Augmenter
from twinarc.training.data.corpus import Split
from twinarc.training.data.labelling import LabelledText, shards
from twinarc.training.data.treebank_languages import treebank_language
from twinarc.training.data.workers import in_workers

Item = TypeVar("Item")


class TrainingData:
    """A run's corpora by name, and the text that a teacher labelled for its first treebank."""

    def __init__(
        self, data: Mapping[str, Split], settings: Settings, labelled: LabelledText | None = None
    ) -> None:
        self.labelled = labelled
        self.data = data
        self.settings = settings
        self.treebanks = [name for name, split in data.items() if split.train.framework == UD]
        self.learns_tokens = bool(self.treebanks) and TOKENS in settings.tasks

    def language(self, treebank: str) -> str:
        return treebank_language(treebank, self.settings)

    def only(self, treebank: str) -> TrainingData:
        """One treebank alone. A word list and labelled text go with the first one."""
        first, language = self.treebanks[0], self.language(treebank)
        lexicon = self.settings.lemmas.lexicon if language == self.language(first) else ""
        settings = updated(self.settings, {"card.language": language, "lemmas.lexicon": lexicon})
        labelled = self.labelled if treebank == first else None
        return TrainingData({treebank: self.data[treebank]}, settings, labelled)

    @cached_property
    def treebank_sentences(self) -> list[Sentence]:
        return [sentence for name in self.treebanks for sentence in self.sentences[name]]

    @cached_property
    def treebank_dev(self) -> list[Sentence]:
        share = self.settings.training.dev_share
        return [s for name in self.treebanks for s in self.data[name].dev.sample(share).sentences]

    @cached_property
    def supplier(self) -> Engine | None:
        """Graphs need one for tokens, and a reader for POS tags."""
        needed = self.settings.reader.pos_width or len(self.treebanks) < len(self.data)
        return load_supplier(self.settings.supplier) if needed else None

    @cached_property
    def sentences(self) -> dict[str, list[Sentence]]:
        segmenter = self.supplier if self.supplier and self.supplier.spec.segmentation else None
        share = self.settings.training.share
        return {
            name: split.train.sample(share).training_sentences(segmenter)
            for name, split in self.data.items()
        }

    def augmented(self, treebank: str) -> list[Sentence]:
        """Changed copies of some of a treebank's sentences, as the settings ask."""
        sentences, shares = self.sentences[treebank], self.settings.augmentation
        if shares == AugmentationSettings():
            return []
        return list(Augmenter(sentences, self.settings.seed).copies(sentences, shares))

    def taught(self, prepare: Callable[[list[Sentence]], Iterable[Item]]) -> list[Item]:
        """What ``prepare`` makes of the model-labelled text, which it gets a shard at a time."""
        files = self.labelled.files if self.labelled else []

        def work(index: int) -> list[Item]:
            return [item for shard in shards(_labelled(files[index])) for item in prepare(shard)]

        found = in_workers(work, len(files), self.settings.machine.workers)
        return [item for items in found for item in items]

    @cached_property
    def trusts_given_pos(self) -> bool:
        """Whether the reader gets an input's own tags, in training and ever after.

        Not if a corpus tags only some words, nor if the model learns to predict those tags.
        """
        column = self.settings.reader.pos_column
        coverage = [
            {bool(getattr(word, column)) for sentence in sentences for word in sentence.words}
            for sentences in self.sentences.values()
        ]
        predicts_tags = self.treebanks and "tags" in self.settings.tasks
        return {True} in coverage and {True, False} not in coverage and not predicts_tags

    @cached_property
    def tags(self) -> dict[str, Column]:
        """What the reader gets as POS."""
        if not self.settings.reader.pos_width:
            return {}
        return {name: self._tags(sentences) for name, sentences in self.sentences.items()}

    def supplied_tags(self, sentences: Sequence[Sentence]) -> Column | None:
        return self._tags(sentences) if self.settings.reader.pos_width else None

    def _tags(self, sentences: Sequence[Sentence]) -> Column:
        assert self.supplier is not None
        column, trusted = self.settings.reader.pos_column, self.trusts_given_pos
        batches = batches_of(sentences)
        return Column.join([self.supplier.tags(batch, column, trusted) for batch in batches])


def _labelled(file: TextFile) -> Iterator[Sentence]:
    """A file's sentences. If it marks any entity, its unmarked words are outside them."""
    is_marked = may_have_marks("".join(file.chunks()))
    for sentence in read_treebank(file):
        sentence.entities_sought = is_marked or None
        yield sentence
