"""Sentences of known words through the encoder and the tasks, on the calling thread."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import TypeVar

import numpy as np

from twinarc.arrays import Array, Backend, Floats, Ints
from twinarc.columns import column, word_count
from twinarc.document import Sentence
from twinarc.model.pieces import Pieces, Splitter, node_pieces, unpack
from twinarc.model.word_features import ReaderSpec, Tagger
from twinarc.runtime.pipeline import Pipeline
from twinarc.tasks.base import PLAIN, BaseTask, Encoded, Options
from twinarc.tasks.batching import DEFAULT_BATCH_SIZE, enlargement, equal_length_batches
from twinarc.tasks.graphs.node_lemmas import NodeLemmatiser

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
        words += word_count(item) if isinstance(item, Sentence) else 1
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
        lemmatiser: NodeLemmatiser | None = None,
    ) -> None:
        self._splitter = splitter
        self.backend = backend
        self._reader = reader
        self._tagger = tagger
        self._lemmatiser = lemmatiser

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
        # In order of length, each batch is one slice of the vectors, and needs no copy.
        ordered = sorted(sentences, key=word_count)
        encoded = self.encode(ordered, batch_size, options)
        for task in tasks:
            task.annotate(encoded, self.backend)

    def encode(
        self, sentences: Sequence[Sentence], batch_size: int, options: Options = PLAIN
    ) -> Encoded:
        return Encoded(
            sentences,
            self.vectors(sentences, batch_size),
            batch_size,
            options,
            encode=partial(self.encode, batch_size=batch_size),
            lemmatiser=self._lemmatiser,
        )

    def vectors(self, sentences: Sequence[Sentence], batch_size: int) -> Floats:
        """For each sentence its root's vector, then each word's."""
        vectors: Floats = np.empty((0, 0), np.float32)
        if self._splitter:
            pieces = [self._splitter(column(sentence, "form")) for sentence in sentences]
            vectors = self._pooled(pieces, batch_size)
        if self._reader and "reader" in self._reader.networks:
            return self._read(Encoded(sentences, vectors, batch_size), self._reader)
        return vectors

    def _pooled(self, pieces: list[Pieces], batch_size: int) -> Floats:
        """Each node's vector, from those of its pieces."""
        starts, counts = node_pieces(pieces)
        # The nodes' first pieces come first, so most nodes have their vector already.
        nodes, places = len(counts), np.full(counts.sum(), -1)
        places[starts] = np.arange(nodes)
        places[places < 0] = np.arange(nodes, len(places))
        states = self._piece_states(pieces, places, batch_size)
        if self._reader and "pooler" in self._reader.networks:
            words = _Rows(nodes)
            for batch in equal_length_batches(counts.tolist(), batch_size):
                rows = places[starts[batch][:, None] + np.arange(counts[batch[0]])]
                words.put(batch, self.backend.run("pooler", {"pieces": states[rows]})["words"])
            return words.array
        for count in range(2, counts.max() + 1):
            own = np.flatnonzero(counts == count)
            total = states[own]
            for offset in range(1, count):
                total += states[places[starts[own] + offset]]
            total /= count
            states[own] = total
        return states[:nodes]

    def _piece_states(self, pieces: list[Pieces], places: Ints, batch_size: int) -> Floats:
        """The encoder's state for each kept piece, in the row that ``places`` gives it."""
        windows = [window for sentence in pieces for window in sentence.windows]
        lengths = [len(window.codes) for window in windows]
        firsts = np.array([0, *lengths]).cumsum()
        inputs = unpack(np.array([*chain.from_iterable(w.codes for w in windows)], np.int64))
        rows = np.full(firsts[-1], len(places))  # one more row takes what is not kept
        kept = np.array([(window.kept.start, len(window.kept)) for window in windows]).T
        shifts = firsts[:-1] + kept[0] - (kept[1].cumsum() - kept[1])
        rows[np.arange(len(places)) + shifts.repeat(kept[1])] = places
        states = _Rows(len(places) + 1)
        for batch in equal_length_batches(lengths, batch_size):
            own = firsts[batch][:, None] + np.arange(lengths[batch[0]])
            batch_inputs = {name: array[own] for name, array in inputs.items()}
            states.put(rows[own], self.backend.run("encoder", batch_inputs)["states"])
        return states.array

    def _read(self, encoded: Encoded, reader: ReaderSpec) -> Floats:
        features = reader.features(encoded.sentences, self._tagger)
        levels = _Rows(sum(encoded.sizes) + len(encoded.sentences))
        for batch, rows in encoded.batches():
            inputs: dict[str, Array] = {
                name: np.stack([features[index][name] for index in batch]) for name in features[0]
            }
            if self._splitter:
                inputs["vectors"] = encoded.batch_vectors(rows)
            levels.put(rows, self.backend.run("reader", inputs)["levels"])
        return levels.array


class _Rows:
    """An array that is filled batch by batch, and takes its width from the first."""

    def __init__(self, count: int) -> None:
        self.array: Floats = np.empty((count, 0), np.float32)

    def put(self, where: list[int] | Ints, values: Array) -> None:
        if not self.array.size:
            self.array = np.empty((len(self.array), values.shape[-1]), np.float32)
        self.array[where] = values
