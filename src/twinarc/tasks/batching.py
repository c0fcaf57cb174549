"""Batches without padding, so that a sentence's result cannot depend on its neighbours."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

# Larger batches are no faster, and their intermediate arrays fall out of the cache.
_POSITIONS_PER_BATCH = 768


def equal_length_batches(lengths: Iterable[int], batch_size: int) -> Iterator[list[int]]:
    """Indices of items that have the same length, at most ``batch_size`` at a time."""
    by_length = defaultdict(list)
    for index, length in enumerate(lengths):
        by_length[length].append(index)
    for length, indices in by_length.items():
        size = max(1, min(batch_size, _POSITIONS_PER_BATCH // length))
        for start in range(0, len(indices), size):
            yield indices[start : start + size]
