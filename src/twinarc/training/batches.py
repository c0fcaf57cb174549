"""Training sentences as arrays, grouped by length and padded into batches."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np
import torch
from torch import Tensor

from twinarc.arrays import Array, Ints
from twinarc.document import Sentence
from twinarc.nn.network import Batch
from twinarc.runtime.pieces import Pieces, Shape, Splitter, unpack
from twinarc.runtime.spec import Task
from twinarc.tasks.base import NO_TARGET
from twinarc.tasks.lemmas import LemmaTask


@dataclass(frozen=True)
class Example:
    forms: list[str]
    pieces: Pieces
    targets: dict[str, dict[str, Ints]]


class Examples:
    def __init__(
        self, sentences: Sequence[Sentence], splitter: Splitter, tasks: Mapping[str, Task]
    ) -> None:
        self._tasks = tasks
        self._mask_piece = splitter.spec.mask
        self._examples = []
        for sentence in sentences:
            forms = [normalize("NFC", word.form) for word in sentence.words]
            targets = {name: task.targets(sentence) for name, task in tasks.items()}
            self._examples.append(Example(forms, splitter(forms), targets))
        self._lengths = np.array(
            [sum(len(window.codes) for window in e.pieces.windows) for e in self._examples]
        )

    def plan(self, batch_pieces: int, random: np.random.Generator) -> list[list[Example]]:
        """One epoch of batches. Lengths are blurred, so batches differ between epochs."""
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
        self,
        examples: Sequence[Example],
        piece_dropout: float,
        random: np.random.Generator,
        device: torch.device,
    ) -> Batch:
        def tensor(array: Array) -> Tensor:
            return torch.as_tensor(array, device=device)

        windows = [window for example in examples for window in example.pieces.windows]
        codes = _padded([np.array(window.codes) for window in windows], -1)
        inputs = unpack(codes.clip(min=0))
        hidden = (inputs["shapes"] > Shape.ROOT) & (random.random(codes.shape) < piece_dropout)
        sources = [row * codes.shape[1] + c for row, w in enumerate(windows) for c in w.kept]

        sizes = np.array([len(example.pieces.counts) for example in examples])
        # The root's piece comes last, and its node first.
        nodes = [
            np.repeat(row * sizes.max() + np.roll(np.arange(size), -1), example.pieces.counts)
            for row, (size, example) in enumerate(zip(sizes, examples, strict=True))
        ]
        targets: dict[str, dict[str, Tensor]] = {}
        for name, task in self._tasks.items():
            targets[name] = {
                key: tensor(_padded([e.targets[name][key] for e in examples], NO_TARGET))
                for key in examples[0].targets[name]
            }
            if isinstance(task, LemmaTask):
                # Too large to keep for a whole treebank.
                forms = [form for example in examples for form in ("", *example.forms)]
                targets[name]["applicable"] = tensor(task.applicable(forms))
        return Batch(
            pieces=tensor(np.where(hidden, self._mask_piece, inputs["pieces"])),
            shapes=tensor(inputs["shapes"]),
            piece_mask=tensor(codes >= 0),
            sources=tensor(np.array(sources)),
            nodes=tensor(np.concatenate(nodes)),
            mask=tensor(np.arange(sizes.max()) < sizes[:, None]),
            targets=targets,
        )


def _padded(rows: Sequence[Ints], filler: int) -> Ints:
    array = np.full((len(rows), max(map(len, rows))), filler, dtype=np.int64)
    for index, row in enumerate(rows):
        array[index, : len(row)] = row
    return array
