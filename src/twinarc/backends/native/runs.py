"""Cutting a network's rows into runs whose activations stay in the cache."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping

import numpy as np

from twinarc.arrays import Array, Ints

Arrays = Mapping[str, Array]


def in_row_runs(
    forward: Callable[[Arrays], Arrays], inputs: Arrays, size: int, reach: int = 0
) -> Arrays:
    """Runs overlap by ``reach`` rows on each side, so that their size changes nothing."""
    rows = _row_count(inputs)
    if rows <= size + 2 * reach:
        return forward(inputs)

    def run(start: int) -> Arrays:
        first = max(0, start - reach)
        outputs = forward(_cut(inputs, first, start + size + reach))
        return _cut(outputs, start - first, start - first + size)

    return _join(map(run, range(0, rows, size)), rows)


def in_sentence_runs(
    forward: Callable[[Arrays, Ints], Arrays], inputs: Arrays, offsets: Ints, size: int
) -> Arrays:
    """A run has as many whole sentences as fit in ``size`` rows, and at least one."""
    rows = _row_count(inputs)
    if rows <= size or len(offsets) <= 2:
        return forward(inputs, offsets)

    def runs(bounds: list[int]) -> Iterator[Arrays]:
        first = 0
        while first < len(bounds) - 1:
            last = max(first + 1, bisect_right(bounds, bounds[first] + size) - 1)
            own = offsets[first : last + 1] - bounds[first]
            yield forward(_cut(inputs, bounds[first], bounds[last]), own)
            first = last

    if offsets[0] != 0 or offsets[-1] != rows:
        raise ValueError("the offsets do not span the rows")
    sizes = np.diff(offsets)
    return _join(runs(offsets.tolist()), rows, pairs=sizes.dot(sizes))


def _row_count(inputs: Arrays) -> int:
    return len(next(iter(inputs.values())))


def _cut(arrays: Arrays, start: int, stop: int) -> Arrays:
    return {name: array[start:stop] for name, array in arrays.items()}


def _join(runs: Iterable[Arrays], rows: int, pairs: int = 0) -> Arrays:
    """A matrix has a row for each row, and a flat output a number for each pair of rows."""
    joined: dict[str, Array] = {}
    filled: dict[str, int] = {}
    for outputs in runs:
        for name, part in outputs.items():
            if name not in joined:
                shape = (rows, part.shape[1]) if part.ndim == 2 else (pairs,)
                joined[name], filled[name] = np.empty(shape, np.float32), 0
            joined[name][filled[name] : filled[name] + len(part)] = part
            filled[name] += len(part)
    return joined
