"""Choosing each word's UCCA spine together with the labels of the arcs that hang from it.

Chosen apart, they can disagree: an arc names a level that the spine lacks, or puts a participant
into a unit that is no scene.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from twinarc.arrays import Floats, Ints
from twinarc.decode.ucca import WordArcs, sibling_categories

_RIVAL_TAGS = 8
_MISFIT = 1e-6  # not 0, so that a word whose every tag misfits still gets its best one


def siblings_in(golds: Iterable[WordArcs]) -> Iterator[tuple[str, str] | None]:
    """For each arc between words, the category of its unit's head child, and its own."""
    for gold in golds:
        for head, label in zip(gold.heads, gold.labels, strict=True):
            if head and label and (tag := gold.tags[head - 1]):
                yield sibling_categories(tag, label)


class SpineChooser:
    """Prefers tags and labels that make only known ``siblings``. With none, any will do."""

    def __init__(
        self, tags: Sequence[str], labels: Sequence[str], siblings: Iterable[tuple[str, str]]
    ) -> None:
        known = set(siblings)
        fits = [[not known or sibling_categories(t, a) in known for a in labels] for t in tags]
        self._weights = np.where(fits, 1, _MISFIT).astype(np.float32)

    def choose(self, tags: Floats, heads: Ints, labels: Floats) -> tuple[Ints, Ints]:
        """Each word's tag and label, from their chances ``[word, option]``. Heads count from 1."""
        words, attached = np.arange(len(tags)), np.flatnonzero(heads)
        parents = heads[attached] - 1
        rivals = np.argsort(-tags, axis=1, kind="stable")[:, :_RIVAL_TAGS]
        fitted = labels[attached, None] * self._weights[rivals[parents]]  # [arc, rival, label]
        with np.errstate(divide="ignore"):
            totals = np.log(tags[words[:, None], rivals])
        np.add.at(totals, parents, np.log(fitted.max(axis=2)))
        best, chosen = totals.argmax(axis=1), labels.argmax(axis=1)
        chosen[attached] = fitted[np.arange(len(attached)), best[parents]].argmax(axis=1)
        return rivals[words, best], chosen
