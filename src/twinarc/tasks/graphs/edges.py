"""What trees and graphs share: score every pair of words, choose edges, label only those."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from twinarc.arrays import Array, Backend, Bools, Floats, Ints
from twinarc.decode import Decoder, best_trees
from twinarc.document import Sentence
from twinarc.tasks.base import NO_TARGET, Encoded, best_labels, inventory, log_softmax, row_runs
from twinarc.tasks.batching import enlargement

ROOT = "root"
NO_EDGE = -1
_EDGES_PER_RUN = 48  # each takes a matrix of labels by width, and all should stay in the cache

Arc: TypeAlias = tuple[int, int, str]  # dependent, head, label
WeighedArc: TypeAlias = tuple[int, int, str, float]  # and the chance of both edge and label


class ScoredEdges(NamedTuple):
    """One sentence's chosen edges, sorted by dependent and then head."""

    dependents: Ints
    heads: Ints
    chances: Floats
    labels: Floats  # [edge, label]: each label's chance, given the edge

    def best(self, names: Sequence[str]) -> list[WeighedArc]:
        """Each edge with its likeliest label."""
        chances = self.chances * self.labels.max(axis=1)
        columns = self.dependents.tolist(), self.heads.tolist(), best_labels(self.labels, names)
        return list(zip(*columns, chances.tolist(), strict=True))


@dataclass(frozen=True)
class EdgeDecoder:
    """``choose`` marks the edges among scores ``[batch, dependent, head]``.

    Where ``rooted``, a word's heads compete, and the first label goes to just the root's edges.
    """

    name: str
    labels: Sequence[str]
    choose: Callable[[Floats], Bools]
    rooted: bool

    def predict(self, encoded: Encoded, backend: Backend) -> list[list[WeighedArc]]:
        return [edges.best(self.labels) for edges in self.scored(encoded, backend)]

    def scored(self, encoded: Encoded, backend: Backend) -> list[ScoredEdges]:
        found: dict[int, ScoredEdges] = {}
        edge_network, label_network = network_names(self.name)
        for batch, scored in scored_batches(encoded, backend, edge_network):
            arcs = scored["arcs"]
            which, dependent, head = edges = np.nonzero(self.choose(arcs))
            logs = log_softmax(arcs)[edges] if self.rooted else -np.logaddexp(0, -arcs[edges])
            labels: Floats = np.zeros((0, len(self.labels)), np.float32)
            if len(which):
                ends = scored["as_dependent"][which, dependent], scored["as_head"][which, head]
                scores = label_scores(backend, label_network, *ends, encoded.batch_size)
                labels = self._label_chances(scores, head)
            columns = dependent, head, np.exp(logs), labels
            cuts = np.searchsorted(which, np.arange(len(batch) + 1)).tolist()
            for index, (start, end) in zip(batch, pairwise(cuts), strict=True):
                found[index] = ScoredEdges._make(column[start:end] for column in columns)
        return [found[index] for index in range(len(found))]

    def _label_chances(self, scores: Floats, heads: Ints) -> Floats:
        if self.rooted:
            is_first = np.arange(scores.shape[1]) == 0
            scores = np.where(is_first == (heads == 0)[:, None], scores, -np.inf)
        return np.exp(log_softmax(scores))


def label_scores(
    backend: Backend, network: str, dependents: Array, heads: Array, batch_size: int
) -> Floats:
    """``[edge, label]``, from the vectors of each edge's dependent and head."""
    slices = row_runs(len(heads), _EDGES_PER_RUN * enlargement(batch_size))
    runs = ({"as_dependent": dependents[own], "as_head": heads[own]} for own in slices)
    return np.concatenate([backend.run(network, run)["relations"] for run in runs])


def scored_batches(
    encoded: Encoded, backend: Backend, network: str, pos: Callable[[Sentence], Ints] | None = None
) -> Iterator[tuple[list[int], Mapping[str, Array]]]:
    """Indices of sentences of one length, and an edge network's output for them."""
    for batch, rows in encoded.batches():
        inputs: dict[str, Array] = {"vectors": encoded.batch_vectors(rows)}
        if pos:
            inputs["pos"] = np.stack([pos(encoded.sentences[index]) for index in batch])
        yield batch, backend.run(network, inputs)


def network_names(decoder: str) -> tuple[str, str]:
    return f"{decoder}.edges", f"{decoder}.labels"


def tree_edges(scores: Floats, decoder: Decoder = "chu-liu-edmonds") -> Bools:
    chosen = np.zeros(scores.shape, dtype=bool)
    np.put_along_axis(chosen[:, 1:], best_trees(scores, decoder)[:, :, None], True, axis=2)
    return chosen


def word_edges(scores: Floats, *, loops: bool) -> Bools:
    """The edges between words that score above 0."""
    chosen: Bools = scores > 0
    chosen[:, 0] = chosen[:, :, 0] = False
    return chosen if loops else chosen & ~np.eye(scores.shape[1], dtype=bool)


def rooted_inventory(labels: Iterable[str | None], root: str = ROOT) -> tuple[str, ...]:
    """The root's label first, and at least one for the other edges."""
    return (root, *(inventory(label for label in labels if label != root) or ["dep"]))


def edge_targets(
    arcs: Iterable[Arc], words: int, numbers: Mapping[str | None, int], *, root: bool, loops: bool
) -> Ints:
    """``[dependent, head]``: a label's number, ``NO_EDGE``, or ``NO_TARGET`` where none can be."""
    targets = np.full((words + 1, words + 1), NO_EDGE, dtype=np.int16)
    for dependent, head, label in arcs:
        targets[dependent, head] = numbers.get(label, NO_TARGET)
    targets[0] = NO_TARGET
    if not root:
        targets[:, 0] = NO_TARGET
    if not loops:
        np.fill_diagonal(targets, NO_TARGET)
    return targets


def joined_arcs(arcs: Iterable[Arc]) -> list[Arc]:
    """One arc for each pair of words, with the labels of parallel edges joined by ``|``."""
    labels: dict[tuple[int, int], set[str]] = {}
    for dependent, head, label in arcs:
        labels.setdefault((dependent, head), set()).add(label)
    return [(*pair, "|".join(sorted(each))) for pair, each in labels.items()]


def parted_arcs(arcs: Iterable[Arc]) -> list[Arc]:
    return [(word, head, label) for word, head, joined in arcs for label in joined.split("|")]
