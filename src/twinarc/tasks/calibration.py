"""From the networks' probabilities, which are too sure, to ones that hold on dev data."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from twinarc.arrays import Bools, Floats, Ints
from twinarc.tasks.base import check_label_count

_TINY = 1e-12
_NEWTON_STEPS = 30
_PULL = 2.0  # towards no change, which keeps a tiny or flawless dev set from running to extremes


class Ranked(NamedTuple):
    """A row for each of a sentence's trees, the best first, with chances that are only tempered."""

    heads: Ints  # [tree, word]
    relations: Ints  # [tree, word]
    tree_chances: Floats
    head_chances: Floats  # [tree, word]
    label_chances: Floats  # [tree, word]: without the subtype, and given the head

    @property
    def sentence_chances(self) -> Floats:
        return np.asarray(self.tree_chances * self.label_chances.prod(axis=1))

    def word_evidence(self, relations: int) -> Floats:
        """``[tree, word, feature]``. Saved models depend on these exact features."""
        ids, is_root = np.arange(1, self.heads.shape[1] + 1), self.heads == 0
        both = self.head_chances * self.label_chances
        padded = np.pad(both, ((0, 0), (1, 1)), constant_values=1)
        features = np.broadcast_arrays(
            np.ones(1),
            _logit(self.head_chances),
            np.where(is_root, 0, _logit(self.label_chances)),
            np.log(np.where(is_root, 1, np.abs(self.heads - ids))),
            np.log(ids[-1]),
            1 - both.mean(axis=1, keepdims=True),
            1 - np.take_along_axis(padded, self.heads, axis=1),
            1 - np.minimum(padded[:, :-2], padded[:, 2:]),
        )
        return np.concatenate([np.stack(features, axis=2), np.eye(relations)[self.relations]], 2)

    def sentence_evidence(self) -> Floats:
        length = np.log(self.heads.shape[1])
        return np.stack(np.broadcast_arrays(1.0, _logit(self.sentence_chances), length), axis=1)


class Correction(Struct, frozen=True):
    """Logistic regression that starts from a chance: σ(logit(chance) + evidence · weights)."""

    weights: tuple[float, ...] = ()

    def __call__(self, chances: Floats, evidence: Floats) -> Floats:
        if not self.weights:
            return chances
        return _sigmoid(
            _logit(chances)
            + (check_label_count(evidence, self.weights) * self.weights).sum(axis=-1)
        )

    @classmethod
    def fit(cls, chances: Floats, evidence: Floats, right: Bools) -> Correction:
        start, weights = _logit(chances), np.zeros(evidence.shape[1])

        def loss(weights: Floats) -> float:
            logits = start + evidence @ weights
            surprise = np.logaddexp(0, np.where(right, -logits, logits)).sum()
            return float(surprise + _PULL / 2 * weights @ weights)

        for _ in range(_NEWTON_STEPS):
            fitted = _sigmoid(start + evidence @ weights)
            gradient = evidence.T @ (fitted - right) + _PULL * weights
            curvature = (evidence.T * fitted * (1 - fitted)) @ evidence
            step = np.linalg.solve(curvature + _PULL * np.eye(len(weights)), gradient)
            weights = min((weights - step / 4**shrunk for shrunk in range(8)), key=loss)
        return cls(tuple(weights.round(4).tolist()))


class Calibration(Struct, frozen=True):
    """The temperatures divide the scores. A word's confidence is ``head`` times ``label``."""

    arc_temperature: float = 1.0
    label_temperature: float = 1.0
    head: Correction = Correction()
    label: Correction = Correction()
    sentence: Correction = Correction()

    @property
    def is_fitted(self) -> bool:
        return bool(self.head.weights)

    def widened(self, added_relations: int) -> Calibration:
        more = (0.0,) * added_relations if self.is_fitted else ()
        head, label = (Correction(own.weights + more) for own in (self.head, self.label))
        return replace(self, head=head, label=label)

    def narrowed(self, kept: Sequence[int], relations: int) -> Calibration:
        """For some of the relations, whose weights come last in each word's correction."""
        if not self.is_fitted:
            return self
        head, label = (
            Correction((*own[:-relations], *(own[row - relations] for row in kept)))
            for own in (self.head.weights, self.label.weights)
        )
        return replace(self, head=head, label=label)


def _logit(chances: Floats) -> Floats:
    inside = chances.clip(_TINY, 1 - _TINY)
    return np.asarray(np.log(inside) - np.log1p(-inside))


def _sigmoid(logits: Floats) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, -logits)))
