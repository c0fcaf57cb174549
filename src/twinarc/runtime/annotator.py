"""Sentences of known words through the encoder and the tasks, on the calling thread."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from twinarc.arrays import Backend, Floats
from twinarc.document import Sentence
from twinarc.runtime.pieces import Splitter, unpack
from twinarc.tasks.base import BaseTask, Encoded
from twinarc.tasks.batching import equal_length_batches

DEFAULT_BATCH_SIZE = 256
# Enough words to fill batches of equal length, and few enough to keep memory small.
_WORDS_PER_CHUNK = 8000

Item = TypeVar("Item")


def chunks(items: Iterable[Item]) -> Iterator[list[Item]]:
    """Runs of sentences, and of anything between them, each a fair job for ``annotate``."""
    chunk: list[Item] = []
    words = 0
    for item in items:
        chunk.append(item)
        words += len(item.words) if isinstance(item, Sentence) else 1
        if words >= _WORDS_PER_CHUNK:
            yield chunk
            chunk, words = [], 0
    if chunk:
        yield chunk


class Annotator:
    def __init__(self, splitter: Splitter, backend: Backend) -> None:
        self._splitter = splitter
        self._backend = backend

    def annotate(
        self,
        sentences: Sequence[Sentence],
        tasks: Sequence[BaseTask],
        batch_size: int = DEFAULT_BATCH_SIZE,
    ) -> None:
        """Write each task's predictions onto the sentences' words."""
        if sentences and tasks:
            encoded = Encoded(sentences, self.vectors(sentences, batch_size), batch_size)
            for task in tasks:
                task.annotate(encoded, self._backend)

    def vectors(self, sentences: Sequence[Sentence], batch_size: int) -> Floats:
        """For each sentence its root's vector, then the mean of each word's pieces."""
        pieces = [self._splitter([word.form for word in s.words]) for s in sentences]
        windows = [window for sentence in pieces for window in sentence.windows]
        first_rows = np.cumsum([0, *(len(window.kept) for window in windows)]).tolist()
        kept: Floats | None = None
        for batch in equal_length_batches((len(w.codes) for w in windows), batch_size):
            codes = np.array([windows[index].codes for index in batch], dtype=np.int64)
            states = self._backend.run("encoder", unpack(codes))["states"]
            if kept is None:
                kept = np.empty((first_rows[-1], states.shape[-1]), dtype=np.float32)
            for index, row in zip(batch, states, strict=True):
                columns = windows[index].kept
                kept[first_rows[index] : first_rows[index + 1]] = row[columns.start : columns.stop]
        assert kept is not None

        counts = np.array([count for sentence in pieces for count in sentence.counts])
        starts = np.cumsum(counts) - counts
        # The encoder has each root after its sentence, and the tasks want it before.
        sizes = np.array([len(sentence.counts) for sentence in pieces])
        order = np.arange(len(counts)) - 1
        order[np.cumsum(sizes) - sizes] += sizes
        counts, starts = counts[order], starts[order]
        vectors: Floats = kept[starts]
        for offset in range(1, counts.max()):
            longer = np.flatnonzero(counts > offset)
            vectors[longer] += kept[starts[longer] + offset]
        vectors /= counts[:, None].astype(np.float32)
        return vectors
