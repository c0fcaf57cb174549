"""Choosing each word's UCCA spine together with the labels of the arcs that hang from it.

Chosen apart, they can disagree: an arc names a level that the spine lacks, or puts a participant
into a unit that is no scene.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from twinarc.arrays import Floats, Ints
from twinarc.decode.ucca import BARE_ROOT, NO_SPINE, WordArcs, continues_unit, sibling_categories

_RIVAL_TAGS = 8
_STRAY_SHARE = 5e-5  # of the arcs; so rare a pair is a slip
_MISFIT = 1e-6  # not 0, so that a word whose every tag misfits still gets its best one


def siblings_in(golds: Iterable[WordArcs]) -> tuple[tuple[str, str], ...]:
    """The usual pairs of a unit's head child's category and another child's, commonest first."""
    counts = Counter(
        sibling_categories(tag, label)
        for gold in golds
        for head, label in zip(gold.heads, gold.labels, strict=True)
        if head and label and (tag := gold.tags[head - 1])
    )
    fewest = _STRAY_SHARE * counts.total()
    return tuple(pair for pair, count in counts.most_common() if pair and count > fewest)


class SpineChooser:
    """Prefers tags and labels that make only known ``siblings``."""

    def __init__(
        self, tags: Sequence[str], labels: Sequence[str], siblings: Iterable[tuple[str, str]]
    ) -> None:
        known = set(siblings)
        spines = [*tags, BARE_ROOT]
        fits = [[sibling_categories(t, a) in known for a in labels] for t in spines]
        self._weights = np.where(fits, 1, _MISFIT).astype(np.float32)
        self._bare = np.array([tag == NO_SPINE for tag in tags])
        self._continues = np.array([continues_unit(label) for label in labels])

    def choose(self, tags: Floats, heads: Ints, labels: Floats) -> tuple[Ints, Ints]:
        """Each word's tag and label, from their chances ``[word, option]``.

        Heads count from 1 through all the words, of one sentence or of several. A root is 0.
        """
        words, attached = np.arange(len(tags)), np.flatnonzero(heads)
        parents, chosen = heads[attached] - 1, labels.argmax(axis=1)
        # A further word of a multiword unit has no spine, so its arcs go to that unit's.
        while (further := self._continues[chosen[parents]]).any():
            parents[further] = heads[parents[further]] - 1
        rivals = _best_columns(tags, _RIVAL_TAGS)
        spines = np.where(self._bare[rivals] & (heads == 0)[:, None], len(self._bare), rivals)
        with np.errstate(divide="ignore"):
            totals = np.log(tags[words[:, None], rivals])
        arcs, places = labels[attached], np.arange(len(attached))
        for rival in range(rivals.shape[1]):
            fitted = self._weights[spines[parents, rival]]
            fitted *= arcs
            np.add.at(totals[:, rival], parents, np.log(fitted[places, fitted.argmax(axis=1)]))
        best = totals.argmax(axis=1)
        chosen[attached] = (arcs * self._weights[spines[parents, best[parents]]]).argmax(axis=1)
        return rivals[words, best], chosen


def _best_columns(chances: Floats, count: int) -> Ints:
    """Each row's likeliest columns, in order. For so few, this is far quicker than a sort."""
    left, rows, columns = chances.copy(), np.arange(len(chances)), []
    for _ in range(min(count, chances.shape[1])):
        columns.append(left.argmax(axis=1))
        left[rows, columns[-1]] = -1
    return np.stack(columns, axis=1)
