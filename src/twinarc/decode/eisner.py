"""The best projective tree (Eisner 1996), with all spans of one width filled at once."""

from __future__ import annotations

import numpy as np

from twinarc.arrays import Floats, Ints
from twinarc.decode.scores import finite_scores


def eisner(scores: Floats, *, single_root: bool) -> Ints:
    """The heads of the best tree in which no arcs cross."""
    work = finite_scores(scores)
    heads = np.zeros(len(work), dtype=np.int64)
    if len(work) == 1:
        return heads[1:]
    if single_root:
        chart = _Chart(work[1:, 1:])
        last = len(work) - 2
        totals = work[1:, 0] + chart.left_from[0] + chart.right_to[last, ::-1]
        top = int(totals.argmax())
        for dependent, head in chart.arcs([(top, 0), (top, last)]):
            heads[dependent + 1] = head + 1
    else:
        for dependent, head in _Chart(work).arcs([(0, len(work) - 1)]):
            heads[dependent] = head
    return heads[1:]


class _Chart:
    """Best scores of spans, indexed ``[start, width]`` (``_from``) or ``[end, width]`` (``_to``).

    A ``right`` span is headed by its first word and a ``left`` span by its last; an ``arc``
    span also holds the arc between its two ends. Keeping both indexings makes every
    combination of two spans a sum of slices.
    """

    def __init__(self, scores: Floats) -> None:
        size = len(scores)
        self.right_from, self.right_to, self.left_from, self.left_to = np.zeros((4, size, size))
        self.right_arc_from, self.left_arc_to = np.zeros((2, size, size))
        for width in range(1, size):
            starts, ends = slice(0, size - width), slice(width, size)
            facing = self._facing(starts, ends, width).max(axis=1)
            self.right_arc_from[starts, width] = facing + scores.diagonal(-width)
            self.left_arc_to[ends, width] = facing + scores.diagonal(width)
            right = self._right(starts, ends, width).max(axis=1)
            left = self._left(starts, ends, width).max(axis=1)
            self.right_from[starts, width] = self.right_to[ends, width] = right
            self.left_from[starts, width] = self.left_to[ends, width] = left

    def _facing(self, start: int | slice, end: int | slice, width: int) -> Floats:
        return self.right_from[start, :width] + self.left_to[end, width - 1 :: -1]

    def _right(self, start: int | slice, end: int | slice, width: int) -> Floats:
        return self.right_arc_from[start, 1 : width + 1] + self.right_to[end, width - 1 :: -1]

    def _left(self, start: int | slice, end: int | slice, width: int) -> Floats:
        return self.left_from[start, :width] + self.left_arc_to[end, width:0:-1]

    def arcs(self, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """The (dependent, head) arcs inside spans that are given as (head, far end)."""
        found = []
        while spans:
            head, far = spans.pop()
            if head == far:
                continue
            if head < far:
                dependent = head + 1 + int(self._right(head, far, far - head).argmax())
            else:
                dependent = far + int(self._left(far, head, head - far).argmax())
            found.append((dependent, head))
            start, end = sorted((head, dependent))
            split = start + int(self._facing(start, end, end - start).argmax())
            spans += [(dependent, far), (start, split), (end, split + 1)]
        return found
