"""The maximum spanning tree (Chu and Liu 1965; Edmonds 1967), in O(n²) as in Tarjan (1977)."""

from __future__ import annotations

import numpy as np

from twinarc.arrays import Floats, Ints
from twinarc.decode.scores import finite_scores, outweighing


def chu_liu_edmonds(scores: Floats, *, single_root: bool) -> Ints:
    """The heads of the best tree, crossing arcs allowed."""
    work = finite_scores(scores)
    heads = _arborescence(work.copy())
    if single_root and np.count_nonzero(heads == 0) > 1:
        # Every tree pays once for a root arc, and none can afford to pay twice
        # (Stanojević and Cohen 2021).
        work[:, 0] -= outweighing(work, len(work))
        heads = _arborescence(work)
    return heads


def _arborescence(incoming: Floats) -> Ints:
    """Follow best heads from each word, contracting every cycle met, then expand them.

    A group is a word or a contracted cycle. It lives in the row of one of its words, which
    holds the best score for entering the group from each word outside it.
    """
    size = len(incoming)
    np.fill_diagonal(incoming, -np.inf)
    columns = np.arange(size)
    entered_word = np.repeat(columns[:, None].astype(np.int32), size, axis=1)
    row_of_word = list(range(size))
    words_in_row = [[word] for word in range(size)]
    group_in_row = list(range(size))
    parent = [-1] * size  # the cycle that each group was contracted into
    arc = [(0, 0)] * size  # each group's best incoming arc, as (dependent, head)
    rooted = [True] + [False] * (size - 1)
    best_head = incoming.argmax(axis=1).tolist()  # by row

    for start in range(1, size):
        path: list[int] = []
        row = row_of_word[start]
        while not rooted[row]:
            if row in path:
                cycle = path[path.index(row) :]
                del path[-len(cycle) :]
                gains = incoming[cycle]
                gains -= gains.max(axis=1, keepdims=True)
                entered_word[row] = entered_word[cycle][gains.argmax(axis=0), columns]
                incoming[row] = gains.max(axis=0)
                for member in cycle:
                    parent[group_in_row[member]] = len(parent)
                words_in_row[row] = [word for member in cycle for word in words_in_row[member]]
                for word in words_in_row[row]:
                    row_of_word[word] = row
                incoming[row, words_in_row[row]] = -np.inf
                best_head[row] = int(incoming[row].argmax())
                group_in_row[row] = len(parent)
                parent.append(-1)
                arc.append((0, 0))
            head = best_head[row]
            arc[group_in_row[row]] = (entered_word.item(row, head), head)
            path.append(row)
            row = row_of_word[head]
        for row in path:
            rooted[row] = True

    # Outermost first: a group's arc displaces those of the groups it passes through.
    heads = np.zeros(size, dtype=np.int64)
    displaced = [False] * len(parent)
    for group in range(len(parent) - 1, 0, -1):
        if not displaced[group]:
            inner, heads[arc[group][0]] = arc[group]
            while inner != group:
                displaced[inner] = True
                inner = parent[inner]
    return heads[1:]
