"""Joining the parts of a graph over words by their likeliest edges.

Each edge is scored alone. So where a word's head is in doubt, as a preposition's often is, no
head reaches a chance of a half, and the word's phrase is cut off.
"""

from __future__ import annotations

from collections.abc import Sequence
from heapq import heapify, heappop, heappush
from typing import NamedTuple

import msgspec
import numpy as np

from twinarc.arrays import Floats, Ints
from twinarc.tasks.base import log_softmax
from twinarc.tasks.graphs.edges import EdgeScores, sigmoid
from twinarc.tasks.graphs.well_formed import WellFormedArcs

_CANDIDATES_PER_PART = 4  # labelling a pair costs much more than scoring it


class LeastChances(msgspec.Struct, frozen=True):
    """How likely an edge and its label must be. Export sets both on dev.

    ``joining`` is for an edge that scores below 0 and joins two parts, and ``extra`` for one that
    scores above 0 between words that likelier edges connect. The defaults change no graph.
    """

    joining: float = 1.0
    extra: float = 0.0


class _Candidates(NamedTuple):
    words: Ints
    heads: Ints
    chances: Floats


def join_parts(graphs: Sequence[WellFormedArcs], scores: EdgeScores, least: float) -> None:
    """Add edges between each graph's parts, as in Kruskal's algorithm, down to the ``least``.

    Each round labels a few candidates of every graph that is still in parts, all in one run.
    """
    packing = scores.packing
    parted = [index for index, graph in enumerate(graphs) if not graph.is_connected]
    while parted:
        found = [_candidates(graphs[i], packing.matrix(scores.arcs, i), least) for i in parted]
        words = [packing.offsets[i] + own.words - 1 for i, own in zip(parted, found, strict=True)]
        heads = np.concatenate([own.heads for own in found])
        labels = np.exp(log_softmax(scores.label_scores(np.concatenate(words), heads)))
        by_graph = np.split(labels, np.cumsum([len(own) for own in words])[:-1])
        parted = [
            index
            for index, own, own_labels in zip(parted, found, by_graph, strict=True)
            if _join(graphs[index], own, own_labels, least) and not graphs[index].is_connected
        ]


def _candidates(graph: WellFormedArcs, arcs: Floats, least: float) -> _Candidates:
    """The likeliest pairs of words that lie in different parts."""
    nodes = np.array(sorted(graph.parts))
    parts = np.array([graph.parts[node][0] for node in nodes.tolist()])
    rows, columns = (parts[:, None] != parts).nonzero()
    words, heads = nodes[rows], nodes[columns]
    chances = sigmoid(arcs[words, heads])
    likely = np.flatnonzero(chances > least)
    count = _CANDIDATES_PER_PART * int((parts == nodes).sum())
    best = likely[np.argsort(-chances[likely], kind="stable")[:count]]
    return _Candidates(words[best], heads[best], chances[best])


def _join(graph: WellFormedArcs, found: _Candidates, labels: Floats, least: float) -> bool:
    """Add the candidates that still join two parts, likeliest first. Returns whether any did."""
    words, heads, chances = (column.tolist() for column in found)
    waiting = [(-best, n) for n, best in enumerate((found.chances * labels.max(axis=1)).tolist())]
    heapify(waiting)
    before = len(graph.arcs)
    while waiting and not graph.is_connected:
        _, n = heappop(waiting)
        if graph.links(words[n], heads[n]):
            continue
        label, of_label = graph.free_label(words[n], heads[n], labels[n])
        chance = chances[n] * of_label
        if waiting and chance < -waiting[0][0]:  # its best role is taken, so another may beat it
            heappush(waiting, (-chance, n))
        elif chance > least:
            graph.add((words[n], heads[n], label, chance))
    return len(graph.arcs) > before
