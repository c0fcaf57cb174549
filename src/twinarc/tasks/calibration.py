"""From the networks' probabilities, which are too sure, to ones that hold on dev data."""

from __future__ import annotations

import numpy as np
from msgspec import Struct

from twinarc.arrays import Bools, Floats

_TINY = 1e-12
_NEWTON_STEPS = 50
_PULL = 1.0  # towards no change, which keeps a tiny or flawless dev set from running to extremes


def _features(probabilities: Floats) -> Floats:
    inside = probabilities.clip(_TINY, 1 - _TINY)
    return np.stack([np.log(inside) - np.log1p(-inside), np.ones_like(inside)], axis=-1)


def _sigmoid(logits: Floats) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, -logits)))


class Curve(Struct, frozen=True):
    """Platt scaling: σ(slope · logit(p) + bias)."""

    slope: float = 1.0
    bias: float = 0.0

    def __call__(self, probabilities: Floats) -> Floats:
        logits = _features(probabilities) @ np.array([self.slope, self.bias])
        return _sigmoid(logits)

    @classmethod
    def fit(cls, probabilities: Floats, right: Bools) -> Curve:
        features, start = _features(probabilities), np.array([cls().slope, cls().bias])
        fitted = np.zeros(2)  # from here, where the curvature is greatest, no step overshoots
        for _ in range(_NEWTON_STEPS):
            chances = _sigmoid(features @ fitted)
            gradient = features.T @ (chances - right) + _PULL * (fitted - start)
            curvature = (features.T * chances * (1 - chances)) @ features + _PULL * np.eye(2)
            fitted -= np.linalg.solve(curvature, gradient)
        return cls(*fitted.round(4).tolist())


class Calibration(Struct, frozen=True):
    """The temperatures divide the scores. A word's confidence is ``head`` times ``label``."""

    arc_temperature: float = 1.0
    label_temperature: float = 1.0
    head: Curve = Curve()
    label: Curve = Curve()
    sentence: Curve = Curve()
