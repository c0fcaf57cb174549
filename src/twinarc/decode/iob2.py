"""The best well-formed sequence of IOB2 tags.

Tag 0 is ``O``. Each type then has ``B``, an odd number, and ``I``, the even one after it.
"""

from __future__ import annotations

import math

from twinarc.arrays import Floats, Ints
from twinarc.packing import Packing


def best_tags(scores: Floats, packing: Packing) -> Ints:
    """The tags with the highest total of ``[word, tag]``, where each ``I`` continues its type.

    Only the sentences whose greedy tags break that rule are searched.
    """
    tags: Ints = scores.argmax(axis=1)
    if not len(named := tags.nonzero()[0]):
        return tags
    # Few words are in names, so Python's loop costs less than more calls to NumPy would.
    columns = (own.tolist() for own in (named, tags[named], tags[named - 1], packing.ids[named]))
    strays = [
        word
        for word, tag, before, id in zip(*columns, strict=True)
        if tag % 2 == 0 and (id == 1 or before not in (tag - 1, tag))
    ]
    for sentence in {packing.owners[word] for word in strays}:
        words = packing.slices[sentence]
        tags[words] = _viterbi(scores[words].tolist())
    return tags


def _viterbi(scores: list[list[float]]) -> list[int]:
    """One sentence's best path. A few tags make a step cheaper in Python than in NumPy."""
    insides = range(2, len(scores[0]), 2)
    totals = [[0.0] + [-math.inf] * (len(scores[0]) - 1)]
    for own in scores:
        before = totals[-1]
        best = max(before)
        row = [best + score for score in own]
        for tag in insides:
            row[tag] = max(before[tag - 1], before[tag]) + own[tag]
        totals.append(row)
    path = [0]
    for row in reversed(totals[1:]):
        following = path[-1]
        allowed = (following - 1, following) if following in insides else range(len(row))
        path.append(max(allowed, key=row.__getitem__))
    return path[:0:-1]
