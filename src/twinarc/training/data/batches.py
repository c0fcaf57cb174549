"""One corpus's sentences as arrays, grouped by length and padded into batches."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from unicodedata import normalize

import numpy as np
import torch

from twinarc.arrays import Array, Ints
from twinarc.document import Sentence
from twinarc.model.pieces import Pieces, Shape, Splitter, node_pieces, unpack
from twinarc.model.spec import Task
from twinarc.model.word_features import RESERVED, UNKNOWN
from twinarc.nn.network import Batch, PieceBatch
from twinarc.settings.training import Settings, TrainingSettings
from twinarc.tasks.base import NO_TARGET
from twinarc.training.data.sampling import treebank_offset

_POOLED_FROM = 49  # words: longer sentences count as equally long, as in Xu et al. (2022)


@dataclass(frozen=True)
class Example:
    forms: list[str]
    pieces: Pieces
    features: dict[str, Ints]
    targets: dict[str, dict[str, Ints]]

    @property
    def length(self) -> int:
        return sum(len(window.codes) for window in self.pieces.windows) or len(self.forms) + 1


@dataclass(frozen=True)
class Collated:
    """A ``Batch`` in NumPy's arrays, which pass from one process to another."""

    pieces: list[Array]
    features: Mapping[str, Array]
    mask: Array
    targets: Mapping[str, Mapping[str, Array]]

    @property
    def words(self) -> int:
        return int(self.mask.sum()) - len(self.mask)

    def on(self, device: torch.device) -> Batch:
        tensor = partial(torch.as_tensor, device=device)
        return Batch(
            PieceBatch(*map(tensor, self.pieces)) if self.pieces else None,
            {name: tensor(array) for name, array in self.features.items()},
            tensor(self.mask),
            {n: {key: tensor(a) for key, a in own.items()} for n, own in self.targets.items()},
        )


def examples_of(
    sentences: Sequence[Sentence],
    features: Sequence[dict[str, Ints]],
    splitter: Splitter | None,
    tasks: Mapping[str, Task],
) -> Iterator[Example]:
    by_task = {name: task.corpus_targets(sentences) for name, task in tasks.items()}
    for index, (sentence, own_features) in enumerate(zip(sentences, features, strict=True)):
        forms = [sys.intern(normalize("NFC", word.form)) for word in sentence.words]
        targets = {name: each[index] for name, each in by_task.items()}
        yield Example(forms, splitter(forms) if splitter else Pieces([], []), own_features, targets)


class Examples:
    """One corpus's. ``treebank`` is its number among several, and ``rows`` places its labels."""

    def __init__(
        self,
        examples: Iterable[Example],
        splitter: Splitter | None,
        tasks: Mapping[str, Task],
        treebank: int = 0,
        rows: Mapping[str, Mapping[str, Ints]] | None = None,
    ) -> None:
        self._treebank = treebank
        self._rows = rows or {}
        self._tasks = tasks
        self._splitter = splitter
        self._examples = list(examples)
        self._lengths = np.array([example.length for example in self._examples])

    def __len__(self) -> int:
        return len(self._examples)

    def plan(self, training: TrainingSettings, random: np.random.Generator) -> list[list[Example]]:
        """One pass in batches."""
        if training.batch_sentences:
            return self._shortest_first(training.batch_sentences, random)
        return self._shuffled(training.batch_pieces, random)

    def _shortest_first(self, size: int, random: np.random.Generator) -> list[list[Example]]:
        shuffled = [self._examples[index] for index in random.permutation(len(self))]
        ordered = sorted(shuffled, key=lambda example: min(len(example.forms), _POOLED_FROM))
        return [ordered[start : start + size] for start in range(0, len(ordered), size)]

    def _shuffled(self, batch_pieces: int, random: np.random.Generator) -> list[list[Example]]:
        """Lengths are blurred, so batches differ from pass to pass."""
        blurred = self._lengths * random.uniform(0.92, 1.08, len(self._lengths))
        batches: list[list[Example]] = [[]]
        longest = 0
        for index in np.argsort(blurred):
            longest = max(longest, self._lengths[index])
            if batches[-1] and longest * (len(batches[-1]) + 1) > batch_pieces:
                batches.append([])
                longest = self._lengths[index]
            batches[-1].append(self._examples[index])
        return [batches[index] for index in random.permutation(len(batches))]

    def collate(
        self, examples: Sequence[Example], settings: Settings, random: np.random.Generator
    ) -> Collated:
        sizes = np.array([len(example.forms) + 1 for example in examples])
        pieces, mask = [], np.arange(sizes.max()) < sizes[:, None]
        if self._splitter:
            pieces = _piece_arrays(examples, mask, self._splitter.spec.mask, settings, random)
            pieces[1] = pieces[1] + treebank_offset(self._treebank, random)
        features = {
            name: _padded([e.features[name] for e in examples], UNKNOWN)
            for name in examples[0].features
        }
        if (words := features.get("words")) is not None:
            hidden = random.random(words.shape) < settings.reader.word_dropout
            words[hidden & (words >= RESERVED)] = UNKNOWN

        forms = [form for example in examples for form in ("", *example.forms)]
        targets = {
            name: {
                key: _padded([e.targets[name][key] for e in examples], NO_TARGET)
                for key in examples[0].targets[name]
            }
            | task.masks(forms)
            | {f"{cell}.rows": rows for cell, rows in self._rows.get(name, {}).items()}
            for name, task in self._tasks.items()
        }
        return Collated(pieces, features, mask, targets)


def _piece_arrays(
    examples: Sequence[Example],
    mask: Array,
    mask_piece: int,
    settings: Settings,
    random: np.random.Generator,
) -> list[Array]:
    """The fields of ``PieceBatch``, with some pieces hidden."""
    windows = [window for example in examples for window in example.pieces.windows]
    codes = _padded([np.array(window.codes) for window in windows], -1)
    inputs = unpack(codes.clip(min=0))
    hidden = random.random(codes.shape) < settings.encoder.piece_dropout
    pieces = np.where(hidden & (inputs["shapes"] > Shape.ROOT), mask_piece, inputs["pieces"])
    sources = [row * codes.shape[1] + c for row, window in enumerate(windows) for c in window.kept]
    starts, counts = node_pieces([example.pieces for example in examples])
    order = np.argsort(starts)
    nodes = np.repeat(np.flatnonzero(mask)[order], counts[order])
    return [pieces, inputs["shapes"], codes >= 0, np.array(sources), nodes]


def _padded(arrays: Sequence[Ints], filler: int) -> Ints:
    """Stack vectors, or square matrices, of different sizes."""
    shape = (len(arrays), *[max(map(len, arrays))] * arrays[0].ndim)
    stacked = np.full(shape, filler, dtype=np.int64)
    for target, array in zip(stacked, arrays, strict=True):
        target[tuple(map(slice, array.shape))] = array
    return stacked
