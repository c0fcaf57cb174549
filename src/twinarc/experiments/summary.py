"""Means, deviations and significance over the seeds of a grid."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

import numpy as np

from twinarc.arrays import Floats
from twinarc.experiments.grid import Cell
from twinarc.experiments.runner import Result

MEAN = "Mean"
_SAMPLES, _AT_ONCE = 10_000, 20


@dataclass(frozen=True)
class Figure:
    """One metric of one variant. The baseline has no ``p_value``, and one seed no deviation."""

    data: str
    variant: str
    metric: str
    scores: list[float]
    difference: float
    p_value: float | None

    @property
    def mean(self) -> float:
        return fmean(self.scores)

    @property
    def deviation(self) -> float | None:
        return stdev(self.scores) if len(self.scores) > 1 else None


def summarise(
    cells: Sequence[Cell], results: Sequence[Result], baseline: str, *, mean: bool = False
) -> list[Figure]:
    """A figure for each data set, variant and metric. ``mean`` adds the mean over data sets."""
    rows: dict[tuple[str, str, str], list[object]] = defaultdict(list)
    for cell, result in zip(cells, results, strict=True):
        for metric, own in result.counts.items():
            rows[cell.data, cell.variant, metric].append(own)
    counts = {key: np.array(own, dtype=float) for key, own in rows.items()}
    scores = {key: _f1(own.sum(axis=1)) for key, own in counts.items()}
    data, variants = (list(dict.fromkeys(key[axis] for key in counts)) for axis in (0, 1))
    # All variants of a data set meet the same sentences, and each draws its own seeds.
    samples = {
        key: _resampled_means(own, data.index(key[0]), variants.index(key[1]))
        for key, own in counts.items()
    }
    if mean and len(data) > 1 and len(counts) == len(data) * len({key[1:] for key in counts}):
        for _, variant, metric in [key for key in counts if key[0] == data[0]]:
            for table in (scores, samples):
                each = [table[name, variant, metric] for name in data]
                table[MEAN, variant, metric] = np.mean(each, axis=0)
    return list(_figures(scores, samples, baseline))


def _figures(
    scores: dict[tuple[str, str, str], Floats],
    samples: dict[tuple[str, str, str], Floats],
    baseline: str,
) -> Iterator[Figure]:
    for key, own in scores.items():
        against = key[0], baseline, key[2]
        differences = samples[key] - samples[against]
        rarer = min((differences <= 0).sum(), (differences >= 0).sum())
        p_value = None if key == against else min(2 * (int(rarer) + 1) / (_SAMPLES + 1), 1.0)
        yield Figure(*key, own.tolist(), float(own.mean() - scores[against].mean()), p_value)


def _f1(totals: Floats) -> Floats:
    return np.asarray(200 * totals[..., 0] / np.maximum(totals[..., 1] + totals[..., 2], 1))


def _resampled_means(counts: Floats, data: int, variant: int) -> Floats:
    """The mean F1 of ``[seed, sentence, count]`` with both resampled (Sellam et al. 2022)."""
    seeds, sentences, _ = counts.shape
    by_sentence = counts.swapaxes(0, 1).reshape(sentences, -1)
    random = np.random.default_rng([data])
    offsets = sentences * np.arange(_AT_ONCE)[:, None]  # so that one count serves all the rows
    size = _AT_ONCE, sentences
    draws = (random.integers(sentences, size=size) + offsets for _ in range(_SAMPLES // _AT_ONCE))
    times = (np.bincount(draw.ravel(), minlength=draw.size).reshape(size) for draw in draws)
    totals = np.array([each.astype(float) @ by_sentence for each in times])
    chosen = np.random.default_rng([data, variant + 1]).integers(seeds, size=(_SAMPLES, seeds))
    scores = _f1(totals.reshape(_SAMPLES, seeds, 3))
    return np.asarray(np.take_along_axis(scores, chosen, axis=1).mean(axis=1))
