"""The checked, finite copy of a score matrix that both decoders work on."""

from __future__ import annotations

import numpy as np

from twinarc.arrays import Floats


def finite_scores(scores: Floats) -> Floats:
    """Copy to float64, making each forbidden arc cost more than any tree can gain by it."""
    work = np.array(scores, dtype=np.float64)
    if work.ndim != 2 or work.shape[0] != work.shape[1] or not work.size:
        raise ValueError(f"scores must be a square matrix with a root row, got {work.shape}.")
    work[0] = -np.inf
    np.fill_diagonal(work, -np.inf)
    allowed = np.isfinite(work)
    finite = work[allowed] if allowed.any() else np.zeros(1)
    work[~allowed] = finite.min() - outweighing(finite, len(work))
    return work


def outweighing(scores: Floats, nodes: int) -> float:
    """More than the difference between the totals of any two trees."""
    return float(nodes * (scores.max() - scores.min()) + 1)
