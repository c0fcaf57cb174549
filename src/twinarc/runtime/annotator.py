"""Sentences of known words through the encoder and the tasks, on the calling thread."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from twinarc.arrays import Array, Backend, Floats, Ints
from twinarc.document import Sentence
from twinarc.model.pieces import Pieces, Splitter, node_pieces, unpack
from twinarc.model.word_features import ReaderSpec, Tagger
from twinarc.runtime.pipeline import Pipeline
from twinarc.tasks.base import PLAIN, BaseTask, Encoded, Options
from twinarc.tasks.batching import DEFAULT_BATCH_SIZE, enlargement, equal_length_batches

# Enough words to fill batches of equal length, and few enough to keep memory small.
_WORDS_PER_CHUNK = 12_000
_WORDS_IN_ALL_THREADS, _FEWEST_WORDS = 12_000, 1500

Item = TypeVar("Item")


def chunks(
    items: Iterable[Item], threads: int = 1, batch_size: int = DEFAULT_BATCH_SIZE
) -> Iterator[list[Item]]:
    """Runs of sentences, and of anything between them, each a fair job for ``annotate``."""
    chunk: list[Item] = []
    words, size = 0, max(_FEWEST_WORDS, min(_WORDS_PER_CHUNK, _WORDS_IN_ALL_THREADS // threads))
    size *= enlargement(batch_size)
    for item in items:
        chunk.append(item)
        words += len(item.words) if isinstance(item, Sentence) else 1
        if words >= size:
            yield chunk
            chunk, words = [], 0
    if chunk:
        yield chunk


class Annotator:
    """Encodes sentences and runs tasks on them. ``tagger`` gives a reader its POS tags."""

    def __init__(
        self,
        splitter: Splitter | None,
        backend: Backend,
        reader: ReaderSpec | None = None,
        tagger: Tagger | None = None,
    ) -> None:
        self._splitter = splitter
        self.backend = backend
        self._reader = reader
        self._tagger = tagger

    def annotate(
        self,
        sentences: Sequence[Sentence],
        tasks: Sequence[BaseTask | Pipeline],
        batch_size: int = DEFAULT_BATCH_SIZE,
        options: Options = PLAIN,
    ) -> None:
        """Write each task's predictions onto the sentences."""
        if not (sentences and tasks):
            return
        encoded = self.encode(sentences, batch_size, options)
        for task in tasks:
            task.annotate(encoded, self.backend)

    def encode(
        self, sentences: Sequence[Sentence], batch_size: int, options: Options = PLAIN
    ) -> Encoded:
        return Encoded(sentences, self.vectors(sentences, batch_size), batch_size, options)

    def vectors(self, sentences: Sequence[Sentence], batch_size: int) -> Floats:
        """For each sentence its root's vector, then each word's."""
        vectors: Floats = np.empty((0, 0), np.float32)
        if self._splitter:
            pieces = [self._splitter([word.form for word in s.words]) for s in sentences]
            vectors = self._pooled(pieces, self._piece_states(pieces, batch_size), batch_size)
        if self._reader and "reader" in self._reader.networks:
            return self._read(Encoded(sentences, vectors, batch_size), self._reader)
        return vectors

    def _piece_states(self, pieces: list[Pieces], batch_size: int) -> Floats:
        windows = [window for sentence in pieces for window in sentence.windows]
        first_rows = np.cumsum([0, *(len(window.kept) for window in windows)]).tolist()
        kept = _Rows(first_rows[-1])
        for batch in equal_length_batches((len(w.codes) for w in windows), batch_size):
            codes = np.array([windows[index].codes for index in batch], dtype=np.int64)
            states = self.backend.run("encoder", unpack(codes))["states"]
            for index, row in zip(batch, states, strict=True):
                columns = windows[index].kept
                kept.put(slice(*first_rows[index : index + 2]), row[columns.start : columns.stop])
        return kept.array

    def _pooled(self, pieces: list[Pieces], states: Floats, batch_size: int) -> Floats:
        starts, counts = node_pieces(pieces)
        if self._reader and "pooler" in self._reader.networks:
            words = _Rows(len(counts))
            for batch in equal_length_batches(counts.tolist(), batch_size):
                rows = starts[batch][:, None] + np.arange(counts[batch[0]])
                words.put(batch, self.backend.run("pooler", {"pieces": states[rows]})["words"])
            return words.array
        means: Floats = states[starts]
        for offset in range(1, counts.max()):
            longer = np.flatnonzero(counts > offset)
            means[longer] += states[starts[longer] + offset]
        means /= counts[:, None].astype(np.float32)
        return means

    def _read(self, encoded: Encoded, reader: ReaderSpec) -> Floats:
        features = reader.features(encoded.sentences, self._tagger)
        levels = _Rows(len(encoded.words) + len(encoded.sentences))
        for batch, rows in encoded.batches():
            inputs: dict[str, Array] = {
                name: np.stack([features[index][name] for index in batch]) for name in features[0]
            }
            if self._splitter:
                inputs["vectors"] = encoded.vectors[rows]
            levels.put(rows, self.backend.run("reader", inputs)["levels"])
        return levels.array


class _Rows:
    """An array that is filled batch by batch, and takes its width from the first."""

    def __init__(self, count: int) -> None:
        self.array: Floats = np.empty((count, 0), np.float32)

    def put(self, where: slice | list[int] | Ints, values: Array) -> None:
        if not self.array.size:
            self.array = np.empty((len(self.array), values.shape[-1]), np.float32)
        self.array[where] = values
