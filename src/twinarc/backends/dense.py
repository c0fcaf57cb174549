"""Packed rows for networks that take rectangular arrays."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from twinarc.arrays import Array, Ints, offsets_of, row_runs

DEFAULT_BATCH_SIZE = 256
GPU_BATCH_SIZE = 16 * DEFAULT_BATCH_SIZE
# On a processor, larger batches are no faster: their intermediate arrays fall out of the cache.
_POSITIONS_PER_BATCH, _ROWS_PER_RUN = 768, 512
_EDGES_PER_RUN = 48  # each takes a matrix of labels by width


def enlargement(batch_size: int | None) -> int:
    """How many times more text than usual is taken at once, to fill batches of this size."""
    return max(1, min(batch_size or 0, GPU_BATCH_SIZE) // DEFAULT_BATCH_SIZE)


def equal_length_batches(lengths: Iterable[int], batch_size: int) -> Iterator[list[int]]:
    """Indices of items that have the same length, at most ``batch_size`` at a time."""
    by_length = defaultdict(list)
    for index, length in enumerate(lengths):
        by_length[length].append(index)
    for length, indices in by_length.items():
        size = max(1, min(batch_size, _POSITIONS_PER_BATCH * enlargement(batch_size) // length))
        for start in range(0, len(indices), size):
            yield indices[start : start + size]


class DenseBackend(ABC):
    """A backend that groups sequences by length. With no padding, none affects another."""

    def __init__(self, batch_size: int | None) -> None:
        self._batch_size = batch_size or DEFAULT_BATCH_SIZE

    @abstractmethod
    def run_dense(self, network: str, inputs: Mapping[str, Array]) -> Mapping[str, Array]:
        """Run a network on ``[row, ...]``, or on ``[sequence, position, ...]``."""

    def run(
        self, network: str, inputs: Mapping[str, Array], offsets: Ints | None = None
    ) -> Mapping[str, Array]:
        if offsets is not None:
            return self._run_sequences(network, inputs, offsets)
        rows = len(next(iter(inputs.values())))
        size = _EDGES_PER_RUN if "as_head" in inputs else _ROWS_PER_RUN
        size *= enlargement(self._batch_size)
        if rows <= size or "before" in inputs:  # a convolution reads its rows' neighbours
            return self.run_dense(network, inputs)
        runs = [
            self.run_dense(network, {name: array[run] for name, array in inputs.items()})
            for run in row_runs(rows, size)
        ]
        return {name: np.concatenate([run[name] for run in runs]) for name in runs[0]}

    def _run_sequences(
        self, network: str, inputs: Mapping[str, Array], offsets: Ints
    ) -> dict[str, Array]:
        lengths, packed = np.diff(offsets), dict[str, Array]()
        pair_offsets = offsets_of(lengths**2)
        for batch in equal_length_batches(lengths.tolist(), self._batch_size):
            length = lengths[batch[0]]
            rows = offsets[batch][:, None] + np.arange(length)
            outputs = self.run_dense(network, {name: array[rows] for name, array in inputs.items()})
            for name, values in outputs.items():
                if name == "arcs":
                    places = pair_offsets[batch][:, None] + np.arange(length**2)
                    shape, values = [pair_offsets[-1]], values.reshape(len(batch), -1)
                elif values.ndim == 2:  # a row for each sequence
                    places, shape = np.array(batch), [len(lengths), values.shape[-1]]
                else:
                    places, shape = rows, [offsets[-1], values.shape[-1]]
                if name not in packed:
                    packed[name] = np.empty(shape, np.float32)
                packed[name][places] = values
        return packed
