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
from twinarc.model.spec import TOKENS, UD, ModelSpec
from twinarc.settings.training import AugmentationSettings, Settings, updated
from twinarc.training.data.augmentation import Augmenter
from twinarc.training.data.corpus import Split
from twinarc.training.data.entity_corpora import entity_corpora
from twinarc.training.data.labelling import LabelledText, shards
from twinarc.training.data.treebank_languages import treebank_language
from twinarc.training.data.workers import in_workers

Item = TypeVar("Item")


class TrainingData:
    """A run's corpora by name, and the text that a teacher labelled for its first treebank.

    A corpus is one of ``treebanks``, ``entity_corpora`` or ``graph_corpora``. ``base`` is the model
    that the run fine-tunes.
    """

    def __init__(
        self,
        data: Mapping[str, Split],
        settings: Settings,
        labelled: LabelledText | None = None,
        base: ModelSpec | None = None,
    ) -> None:
        self.labelled = labelled
        self.data = data
        self.settings = settings
        self.base = base
        self.entity_corpora = entity_corpora(data, settings, base)
        self.graph_corpora = [name for name, split in data.items() if split.train.framework != UD]
        self.treebanks = [n for n in data if n not in (*self.entity_corpora, *self.graph_corpora)]
        self.adds_only_entities = base is not None and len(self.entity_corpora) == len(data)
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
    def marks_entities(self) -> bool:
        """Whether any corpus does, or any of the model-labelled text."""
        files = self.labelled.files if self.labelled else []
        is_in_corpus = any(split.train.marks_entities for split in self.data.values())
        return is_in_corpus or any(map(_has_marks, files))

    @cached_property
    def treebank_dev(self) -> list[Sentence]:
        share = self.settings.training.dev_share
        return [s for name in self.treebanks for s in self.data[name].dev.sample(share).sentences]

    @cached_property
    def supplier(self) -> Engine | None:
        """Graphs need one for tokens, as may entities, and a reader for POS tags."""
        if self.base and self.adds_only_entities:
            lacks_tokens = bool(self.base.supplier)
        else:
            lacks_tokens = bool(self.graph_corpora) or not self.treebanks
        needed = self.settings.reader.pos_width or lacks_tokens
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


def _has_marks(file: TextFile) -> bool:
    return may_have_marks("".join(file.chunks()))


def _labelled(file: TextFile) -> Iterator[Sentence]:
    """A file's sentences. If it marks any entity, its unmarked words are outside them."""
    is_marked = _has_marks(file)
    for sentence in read_treebank(file):
        sentence.entities_sought = is_marked or None
        yield sentence
