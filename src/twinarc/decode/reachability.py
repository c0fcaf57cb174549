"""Enhanced graphs, in which every word must be reachable from the root."""

from __future__ import annotations

import numpy as np

from twinarc.arrays import Bools, Floats


def reachable_edges(scores: Floats) -> Bools:
    """The edges ``[dependent, head]`` that score above 0, without loops.

    While some word cannot be reached, the best edge to one from a reached node is added.
    """
    chosen: Bools = scores > 0
    chosen[0] = False
    np.fill_diagonal(chosen, False)
    reached = np.zeros(len(scores), dtype=bool)
    frontier = np.array([0])
    while True:
        while len(frontier):
            reached[frontier] = True
            frontier = np.flatnonzero(chosen[:, frontier].any(axis=1) & ~reached)
        if reached.all():
            return chosen
        dependents, heads = np.flatnonzero(~reached), np.flatnonzero(reached)
        row, column = divmod(int(scores[np.ix_(dependents, heads)].argmax()), len(heads))
        chosen[dependents[row], heads[column]] = True
        frontier = dependents[row : row + 1]
