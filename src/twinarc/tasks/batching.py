"""Batches without padding, so that a sentence's result cannot depend on its neighbours."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

DEFAULT_BATCH_SIZE = 256
GPU_BATCH_SIZE = 16 * DEFAULT_BATCH_SIZE
# On a processor, larger batches are no faster: their intermediate arrays fall out of the cache.
_POSITIONS_PER_BATCH = 768


def enlargement(batch_size: int) -> int:
    """How many times more text than usual is taken at once, to fill batches of this size."""
    return max(1, min(batch_size, GPU_BATCH_SIZE) // DEFAULT_BATCH_SIZE)


def equal_length_batches(lengths: Iterable[int], batch_size: int) -> Iterator[list[int]]:
    """Indices of items that have the same length, at most ``batch_size`` at a time."""
    by_length = defaultdict(list)
    for index, length in enumerate(lengths):
        by_length[length].append(index)
    for length, indices in by_length.items():
        size = max(1, min(batch_size, _POSITIONS_PER_BATCH * enlargement(batch_size) // length))
        for start in range(0, len(indices), size):
            yield indices[start : start + size]
