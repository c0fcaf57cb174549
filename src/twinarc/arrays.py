"""The NumPy arrays that pass between the layers, and what runs networks on them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]


class Backend(Protocol):
    """Runs a model's networks on packed rows. It may be called from several threads at once."""

    def run(
        self, network: str, inputs: Mapping[str, Array], offsets: Ints | None = None
    ) -> Mapping[str, Array]:
        """A network's outputs for one row or more.

        ``offsets`` bounds the sequences, for a network that works within each. Its output
        ``arcs`` has each sequence's matrix ``[dependent, head]``, flat and one after another.
        """


def offsets_of(sizes: Ints | Sequence[int]) -> Ints:
    """Where each of some consecutive runs starts, and where the last one ends."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, out=offsets[1:], dtype=np.int64)
    return offsets


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """So many consecutive numbers from each start, end to end."""
    offsets = offsets_of(sizes)
    return np.asarray((starts - offsets[:-1]).repeat(sizes) + np.arange(offsets[-1]))


def row_runs(rows: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, rows, size))
