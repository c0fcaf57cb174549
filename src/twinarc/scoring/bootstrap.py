"""Whether two systems differ by more than the choice of test sentences explains.

The paired bootstrap (Koehn 2004) scores both on the same resampled sentences.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import TypeAlias

import numpy as np

from twinarc.document import Sentence
from twinarc.graph import Graph
from twinarc.scoring.graphs import GRAPH_METRICS, pair_scores, paired_graphs
from twinarc.scoring.published import attachment_scores
from twinarc.scoring.score import Score
from twinarc.scoring.verdicts import Verdict, tree_verdicts

Counts: TypeAlias = Mapping[int | str, Score]  # one metric's, by sentence

SAMPLES = 10_000


@dataclass(frozen=True)
class Comparison:
    """F1 in percent. ``interval`` holds 95% of the resampled differences, which are b − a."""

    a: float
    b: float
    difference: float
    interval: tuple[float, float]
    p_value: float


def tree_counts(
    gold: Sequence[Sentence], system: Iterable[Sentence], *, no_punct: bool = False
) -> dict[str, Counts]:
    """``UAS`` and ``LAS`` for each gold sentence, by its index."""
    shares: list[list[Verdict]] = [[] for _ in gold]
    for verdict in tree_verdicts(gold, system, no_punct=no_punct):
        shares[verdict.sentence].append(verdict)
    return _by_metric(enumerate(map(attachment_scores, shares)))


def graph_counts(
    gold: Iterable[Graph], system: Iterable[Graph], *, mrp: bool = True
) -> dict[str, Counts]:
    """The ``GRAPH_METRICS`` that apply, for each id. A sentence's frameworks are pooled."""
    pairs = paired_graphs(gold, system)
    counts = _by_metric((theirs.id, pair_scores(theirs, ours, mrp=mrp)) for theirs, ours in pairs)
    return {name: counts[name] for name in GRAPH_METRICS if name in counts}


def _by_metric(sentences: Iterable[tuple[int | str, dict[str, Score]]]) -> dict[str, Counts]:
    counts: dict[str, dict[int | str, Score]] = defaultdict(dict)
    for key, scores in sentences:
        for name, score in scores.items():
            counts[name][key] = counts[name].get(key, Score()) + score
    return dict(counts)


def paired_bootstrap(a: Counts, b: Counts, *, samples: int = SAMPLES, seed: int = 0) -> Comparison:
    """The p-value is two-sided: twice the share of samples on the rarer side of no difference."""
    # Sorted, so that neither the order of the files nor that of their graphs changes the samples.
    keys = sorted({*a, *b}, key=str)
    rows = np.array([astuple(a.get(k, Score())) + astuple(b.get(k, Score())) for k in keys], float)
    random, size = np.random.default_rng(seed), len(keys)
    draws = (np.bincount(random.integers(size, size=size), minlength=size) for _ in range(samples))
    totals = np.array([times @ rows for times in draws]).reshape(samples, 2, 3)
    f1 = 200 * totals[..., 0] / np.maximum(totals[..., 1] + totals[..., 2], 1)
    differences = f1[:, 1] - f1[:, 0]

    low, high = map(float, np.percentile(differences, [2.5, 97.5]))
    rarer = min(int((differences <= 0).sum()), int((differences >= 0).sum()))
    first, second = (sum(counts.values(), Score()).f1 for counts in (a, b))
    p_value = min(2 * (rarer + 1) / (samples + 1), 1.0)
    return Comparison(first, second, second - first, (low, high), p_value)
