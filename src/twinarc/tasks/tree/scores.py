"""The scores of the tree's networks: every arc's, and on demand the labels' of some."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from twinarc.arrays import Backend, Bools, Floats, Ints
from twinarc.document import Sentence
from twinarc.relations import universal
from twinarc.tasks.base import log_softmax
from twinarc.tasks.batching import DEFAULT_BATCH_SIZE
from twinarc.tasks.graphs.edges import label_scores

ARC_NETWORK, LABEL_NETWORK = "arcs", "labels"


@cache
def same_universal(relations: tuple[str, ...]) -> Bools:
    """``[relation, relation]``: whether LAS counts the two as one."""
    names = np.array([universal(relation) for relation in relations])
    return np.asarray(names[:, None] == names)


@dataclass(frozen=True)
class TreeScores:
    """For sentences of one length. ``arcs`` is log A, as ``[sentence, dependent, head]``."""

    sentences: Sequence[Sentence]
    arcs: Floats
    as_dependent: Floats
    as_head: Floats
    backend: Backend
    batch_size: int = DEFAULT_BATCH_SIZE

    def labels(self, owners: Ints, heads: Ints, temperature: float) -> tuple[Floats, Ints]:
        """As ``logits``, but with log-probabilities."""
        logits, rows = self.logits(owners, heads, temperature)
        return log_softmax(logits), rows

    def logits(self, owners: Ints, heads: Ints, temperature: float) -> tuple[Floats, Ints]:
        """For trees ``[tree, word]`` of the sentences ``owners``, score each distinct arc once.

        Returns logits ``[arc, relation]``, and each word's row in them. Relation 0,
        ``root``, is certain on the root's arc and impossible elsewhere.
        """
        nodes = self.arcs.shape[1]
        dependents = owners[:, None] * nodes + np.arange(1, nodes)  # among all the batch's nodes
        places = (dependents * nodes + heads).ravel()
        if (owners[1:] > owners[:-1]).all():  # one tree a sentence, so no arc comes twice
            rows = np.arange(len(places))
        else:
            places, rows = np.unique(places, return_inverse=True)
        sentence, dependent, head = np.unravel_index(places, self.arcs.shape)
        roles = self.as_dependent[sentence, dependent], self.as_head[sentence, head]
        logits = label_scores(self.backend, LABEL_NETWORK, *roles, self.batch_size)
        logits[head > 0, 0] = logits[head == 0, 1:] = -np.inf
        return np.divide(logits, temperature, dtype=np.float64), rows.reshape(heads.shape)
