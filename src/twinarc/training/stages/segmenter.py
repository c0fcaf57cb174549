"""The stage that trains the segmenter, on text rebuilt from the treebank's tokens."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from random import Random
from typing import NamedTuple, TypeAlias

import msgspec
import numpy as np
import torch
from torch import Tensor, nn

from twinarc.arrays import Ints
from twinarc.backends.treebanks import TreebankBackend
from twinarc.document import Sentence
from twinarc.errors import InputError
from twinarc.formats.files import string_blocks
from twinarc.formats.invisible import is_blank
from twinarc.formats.text import read_paragraphs, running_text
from twinarc.jobs.shards import segmented_sentences
from twinarc.nn.parts import TorchBackend
from twinarc.nn.segmenter import SegmenterNetwork
from twinarc.scoring import evaluate
from twinarc.settings.training import Settings
from twinarc.tasks.base import NO_TARGET
from twinarc.tasks.segmentation.contractions import ANY_START, Contractions
from twinarc.tasks.segmentation.features import SPELLING_FEATURES, UNKNOWN, token_inputs
from twinarc.tasks.segmentation.targets import Spelled, segmentation_targets
from twinarc.tasks.segmentation.task import Decision, SegmentationTask
from twinarc.training.data.language_files import language_file
from twinarc.training.data.patterns import Augmenter, Patterns
from twinarc.training.data.sampling import treebank_offset
from twinarc.training.data.training_data import TrainingData
from twinarc.training.data.word_classes import learn_word_classes
from twinarc.training.data.word_lists import with_listed_words, with_pieces

Passages: TypeAlias = list[list[tuple[Spelled, str]]]

# Passages are redrawn each epoch: many treebanks mark no paragraphs, and users' text may not.
_EXTRA_BREAKS = 0.05
_DROPPED_BREAKS = 0.2
_SENTENCES_PER_DRAW = 20  # in a row, so that each has its real neighbours
_HASTY_DRAWS = 0.4  # the others stay as edited prose, whose breaks all have their marks
_ROW_STEP = 64
_UNSPACED_FEATURES = 4  # times as many, since such a script has thousands of characters


def learn_segmentation(
    training_data: TrainingData, vocabulary: Sequence[str] = ()
) -> SegmentationTask:
    """What a segmenter learns before its networks train: features, lexicon and word classes.

    ``vocabulary`` has the encoder's pieces, which serve a script without spaces as a word list
    if the settings name none.
    """
    settings, sentences = training_data.settings.segmenter, training_data.treebank_sentences
    task = SegmentationTask.learn(
        sentences,
        reach=sum(settings.dilations),
        features=settings.features * (_UNSPACED_FEATURES if _is_unspaced(sentences) else 1),
        break_reach=sum(settings.break_dilations),
    )
    task = msgspec.structs.replace(task, unmarked_cost=settings.unmarked_cost)
    if not (settings.epochs and training_data.settings.training.epochs):
        return task  # untrained networks could not read new classes
    text = training_data.taught(partial(map, Spelled.of)) if settings.text_ratio else []
    language = training_data.settings.card.language
    patterns = Patterns.read(settings.patterns, language)
    if patterns.enclitics and not training_data.settings.lemmas.simplemma:
        raise InputError("enclitics need known words. Set lemmas.simplemma=true.", patterns.source)
    task, given = _with_contractions(task, sentences, patterns, language), patterns.class_words
    classes = learn_word_classes(
        list(map(Spelled.of, sentences)), text, given, settings.features, patterns.keeps_dot
    )
    if word_list := language_file(settings.word_list, language):
        classes = with_listed_words(classes, word_list)
    elif _is_unspaced(sentences):
        classes = with_pieces(classes, vocabulary)
    return msgspec.structs.replace(task, word_classes=classes)


def _with_contractions(
    task: SegmentationTask, sentences: Sequence[Sentence], patterns: Patterns, language: str
) -> SegmentationTask:
    given = patterns.multiword_tokens()
    lexicon = {f: words for f, words in given.items() if not f.startswith(ANY_START)} | task.lexicon
    tokens = [token for sentence in sentences for token in sentence.tokens]
    enclitics = patterns.enclitics and msgspec.structs.replace(
        patterns.enclitics, language=language
    )
    contractions = Contractions.learn(tokens, lexicon, given, enclitics)
    return msgspec.structs.replace(task, lexicon=lexicon, contractions=contractions)


def _is_unspaced(sentences: Sequence[Sentence]) -> bool:
    spaced = [token.space_after for sentence in sentences for token in sentence.tokens]
    return sum(spaced) < len(spaced) / 2


def _hard_decisions(sentence: Spelled) -> int:
    """How many of its boundaries no space or sign shows, and one for the sentence's own end."""
    text = sentence.text
    unspaced = sum(text[end - 1 : end + 1].isalpha() for end in sentence.token_ends[:-1])
    spaces_in_words = sum(" " in form for form in sentence.forms())
    return 1 + unspaced + spaces_in_words + len(sentence.concatenations)


class SegmenterBatch(NamedTuple):
    """A batch. ``lasts`` has the last character of each token."""

    characters: dict[str, Ints]
    tokens: dict[str, Ints]
    lasts: Ints
    targets: Ints


class SegmenterStage:
    """``text`` has model-labelled sentences, of which each epoch draws a new sample.

    ``treebank`` is this one's number, if several share the network.
    """

    def __init__(
        self,
        network: SegmenterNetwork,
        task: SegmentationTask,
        train: Sequence[Sentence],
        dev: Sequence[Sentence],
        settings: Settings,
        text: Sequence[Spelled] = (),
        treebank: int = 0,
    ) -> None:
        self._network = network
        self.module: nn.Module = self._network
        self.epochs = settings.segmenter.epochs if settings.training.epochs else 0
        self._task = task
        self._train = [Spelled.of(sentence) for sentence in train]
        self._text = text
        self._dev = dev
        self._settings = settings.segmenter
        patterns = Patterns.read(
            self._settings.patterns if self.epochs else "", settings.card.language
        )
        self._augmenter = Augmenter(patterns, [*self._train, *text], task.word_classes)
        self._unspaced_script = _is_unspaced(train)
        self._treebank = treebank
        file = language_file(self._settings.sentences, settings.card.language)
        lines = map(str.strip, file.lines()) if file and self.epochs else ()
        self._plain = [Spelled.of_line(line) for line in lines if not is_blank(line)]
        self.hard_decisions = sum(map(_hard_decisions, self._train))

    def rates(self) -> list[tuple[nn.Module, float]]:
        return [(self._network, self._settings.rate)]

    def components(self) -> list[nn.Module]:
        return [self._network]

    def plan(self, random: np.random.Generator) -> list[Passages]:
        passages = self._passages(self._varied(self._train, random), random)
        if self._plain:
            draws = round(self._settings.sentence_ratio * len(self._train))
            plain = [self._plain[index] for index in random.integers(len(self._plain), size=draws)]
            passages += self._passages(self._varied(plain, random), random)
        if self._text:
            passages += self._passages(self._text_sample(random), random)
        batches: list[Passages] = []
        size = self._settings.batch_characters
        for index in random.permutation(len(passages)):
            if size >= self._settings.batch_characters:
                batches.append([])
                size = 0
            batches[-1].append(passages[index])
            size += sum(len(sentence.text) for sentence, _ in passages[index])
        return batches

    def _text_sample(self, random: np.random.Generator) -> list[Spelled]:
        """Draw from the text, and remove the final stop or the capital from some sentences.

        A labelling model mostly finds clearly marked breaks, and the others must be learned too.
        """
        firsts = random.permutation(np.arange(0, len(self._text), _SENTENCES_PER_DRAW))
        draws = round(self._settings.text_ratio * len(self._train) / _SENTENCES_PER_DRAW)
        sample = []
        for first in firsts[:draws]:
            drawn = self._varied(self._text[first : first + _SENTENCES_PER_DRAW], random)
            chance = self._settings.text_dropout / _HASTY_DRAWS * (random.random() < _HASTY_DRAWS)
            for spoil in (Spelled.without_stop, Spelled.without_capital):
                for index in np.flatnonzero(random.random(len(drawn)) < chance):
                    drawn[index] = spoil(drawn[index])
            sample += drawn
        return sample

    def _varied(self, sentences: Sequence[Spelled], random: np.random.Generator) -> list[Spelled]:
        return self._augmenter.varied(
            sentences,
            Random(int(random.integers(2**63))),
            substitution=self._settings.substitution,
            ratio=self._settings.pattern_ratio,
        )

    def _passages(self, sentences: Sequence[Spelled], random: np.random.Generator) -> Passages:
        passages: Passages = []
        size = 0
        for sentence, chance in zip(sentences, random.random(len(sentences)), strict=True):
            breaks = 1 - _DROPPED_BREAKS if sentence.starts_paragraph else _EXTRA_BREAKS
            if not passages or chance < breaks or size >= self._settings.batch_characters:
                passages.append([])
                size = 0
            # Where words have no spaces between them, sentences come both ways.
            spaced = random.random() < 0.5 if self._unspaced_script else sentence.space_after
            passages[-1].append((sentence, " " if spaced else ""))
            size += len(sentence.text)
        return passages

    def batch(self, plan: Passages, random: np.random.Generator) -> SegmenterBatch:
        characters, targets = segmentation_targets(plan)
        inputs = self._task.inputs(characters)
        # Hide features for a whole word at a time, as they are missing for an unseen word.
        spelling = inputs["features"][:, SPELLING_FEATURES]
        hidden = random.random(len(self._task.features) + 1) < self._settings.feature_dropout
        spelling[hidden[spelling]] = UNKNOWN
        # As in parsing, a break is weighed before a final abbreviation gives up its dot.
        lasts = np.flatnonzero(
            (targets[:, Decision.SENTENCE] != NO_TARGET) & ~self._task.inside_abbreviations(inputs)
        )
        if "classes" in inputs:
            inputs["classes"] = inputs["classes"] + treebank_offset(self._treebank, random)
        # oneDNN compiles a kernel for each shape that it meets, so the rows are rounded up.
        spare = [(0, -len(targets) % _ROW_STEP), (0, 0)]
        inputs = {name: np.pad(own, spare[: own.ndim]) for name, own in inputs.items()}
        targets = np.pad(targets, spare, constant_values=NO_TARGET)
        return SegmenterBatch(inputs, token_inputs(inputs, lasts), lasts, targets)

    def loss(self, batch: SegmenterBatch) -> tuple[Tensor, int]:
        tensor = partial(torch.as_tensor, device=self._network.decisions.weight.device)
        characters, tokens = ({k: tensor(v) for k, v in own.items()} for own in batch[:2])
        logits = self._network.logits(characters, tokens, tensor(batch.lasts))
        return self._network.loss(logits, tensor(batch.targets)), len(batch.lasts)

    def dev_scores(self) -> dict[str, float]:
        backend = TreebankBackend(TorchBackend(self._network.parts()), self._treebank)
        passages = read_paragraphs(string_blocks(running_text(self._dev)))
        scores = evaluate(self._dev, segmented_sentences(passages, self._task, backend))
        return {name: scores[name].f1 for name in ("Tokens", "Sentences", "Words")}
