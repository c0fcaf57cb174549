"""Arc marginals over all single-rooted trees, by the matrix-tree theorem (Koo et al. 2007).

The determinant comes from eliminating one word at a time, with each pivot taken as a sum of
weights (Grassmann, Taksar and Heyman 1985). Nothing is subtracted, so it stays accurate where the
best heads form a cycle, and a plain inverse of the Laplacian would return noise.
"""

from __future__ import annotations

import numpy as np

from twinarc.arrays import Floats

_LOWEST = -150.0  # against a word's best head: keeps products of weights above zero
_ROOT_COST = 200.0  # every tree pays it once, and those that pay twice vanish from the sum


def tree_marginals(scores: Floats) -> tuple[Floats, Floats]:
    """For ``[batch, dependent, head]``: each arc's probability, and log Σ exp(a tree's total)."""
    weights, shifts = _weights(scores)
    work, size = weights.copy(), weights.shape[1]
    pivots = np.ones(weights.shape[:2])
    for word in range(size - 1, 0, -1):
        pivots[:, word] = work[:, word, :word].sum(axis=1)
        work[:, word, :word] /= pivots[:, word, None]
        work[:, :word, :word] += work[:, :word, word, None] * work[:, None, word, :word]

    # An arc's marginal is its weight times the derivative of the log-determinant.
    slopes = np.zeros_like(work)
    for word in range(1, size):
        known, onward = slopes[:, :word, :word], work[:, word, :word]
        slopes[:, :word, word] = np.einsum("bij,bj->bi", known, onward)
        by_head = np.einsum("bi,bij->bj", work[:, :word, word], known)
        mean = (by_head * onward).sum(axis=1, keepdims=True)
        slopes[:, word, :word] = (1 + by_head - mean) / pivots[:, word, None]
    return (slopes * weights).clip(0, 1), np.log(pivots).sum(axis=1) + shifts + _ROOT_COST


def _weights(scores: Floats) -> tuple[Floats, Floats]:
    """exp(scores) scaled word by word, and the log of the factor that each tree lost."""
    logs = np.where(np.eye(scores.shape[1], dtype=bool), -np.inf, scores.astype(np.float64))[:, 1:]
    tops = logs.max(axis=2, keepdims=True)
    weights = np.zeros(scores.shape)
    weights[:, 1:] = np.exp((logs - tops).clip(min=_LOWEST)) * np.isfinite(logs)
    weights[:, :, 0] *= np.exp(-_ROOT_COST)
    return weights, tops.sum(axis=(1, 2))
