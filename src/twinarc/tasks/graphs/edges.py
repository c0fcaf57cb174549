"""What trees and graphs share: score every pair of words, choose edges, label only those."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from twinarc.arrays import Array, Backend, Floats, Ints, ranges
from twinarc.batch import Batch
from twinarc.decode import best_trees
from twinarc.document import Sentence
from twinarc.packing import Packing
from twinarc.tasks.base import (
    NO_TARGET,
    Encoded,
    check_label_count,
    inventory,
    log_softmax,
)

ROOT = "root"
NO_EDGE = -1

Arc: TypeAlias = tuple[int, int, str]  # dependent, head, label
WeighedArc: TypeAlias = tuple[int, int, str, float]  # and the chance of both edge and label


class ScoredEdges(NamedTuple):
    """Chosen edges, sorted by sentence, dependent and then head."""

    dependents: Ints
    heads: Ints
    chances: Floats
    labels: Floats  # [edge, label]: each label's chance, given the edge

    def best(self, names: Sequence[str]) -> list[WeighedArc]:
        """Each edge with its likeliest label."""
        if not len(self.heads):
            return []
        best = check_label_count(self.labels, names).argmax(axis=1)
        chances = self.chances * self.labels[np.arange(len(best)), best]
        columns = self.dependents.tolist(), self.heads.tolist(), [names[n] for n in best.tolist()]
        return list(zip(*columns, chances.tolist(), strict=True))


class SameLength(NamedTuple):
    """Sentences of one length, at ``places``, with ``arcs[sentence, dependent, head]``."""

    batch: Batch
    places: Ints
    arcs: Floats

    @property
    def sentences(self) -> list[Sentence]:
        return self.batch.take(self.places).sentences()


@dataclass(frozen=True)
class EdgeScores:
    """A score for each pair of nodes in a batch, and on demand the labels' for some.

    Iterating gives the scores in blocks of ``SameLength``. ``as_dependent`` and ``as_head`` have
    each node's vectors for the network that gives a score for each of ``labels``.
    """

    batch: Batch
    arcs: Floats
    as_dependent: Floats
    as_head: Floats
    backend: Backend
    label_network: str
    labels: Sequence[str]

    @classmethod
    def of(
        cls,
        encoded: Encoded,
        backend: Backend,
        networks: tuple[str, str],
        labels: Sequence[str],
        **inputs: Array,
    ) -> EdgeScores:
        packing = encoded.batch.packing
        found = backend.run(
            networks[0], {"vectors": encoded.vectors, **inputs}, packing.node_offsets
        )
        roles = found["as_dependent"], found["as_head"]
        return cls(encoded.batch, found["arcs"], *roles, backend, networks[1], labels)

    @property
    def packing(self) -> Packing:
        return self.batch.packing

    def __iter__(self) -> Iterator[SameLength]:
        sizes = self.packing.sizes
        for size in np.unique(sizes[sizes > 0]):
            own = np.flatnonzero(sizes == size)
            yield SameLength(
                self.batch, own, np.stack([self.packing.matrix(self.arcs, n) for n in own.tolist()])
            )

    def take(self, sentences: Ints) -> EdgeScores:
        sizes, roots = self.packing.sizes[sentences], self.packing.node_offsets[sentences]
        nodes = ranges(roots, sizes + 1)
        return replace(
            self,
            batch=self.batch.take(sentences),
            arcs=self.arcs[ranges(self.packing.row_offsets[roots], (sizes + 1) ** 2)],
            as_dependent=self.as_dependent[nodes],
            as_head=self.as_head[nodes],
        )

    def label_scores(self, words: Ints, heads: Ints) -> Floats:
        """``[edge, label]``, for the edges between these words and these heads of theirs."""
        if not len(words):
            return np.zeros((0, len(self.labels)), np.float32)
        roles = {
            "as_dependent": self.as_dependent[self.packing.word_rows[words]],
            "as_head": self.as_head[self.packing.root_rows[words] + heads],
        }
        scores = self.backend.run(self.label_network, roles)["relations"]
        return check_label_count(scores, self.labels)

    def tree_label_scores(self, words: Ints, heads: Ints) -> Floats:
        """The same, where the first label is certain on a root's arc and impossible elsewhere."""
        scores = self.label_scores(words, heads)
        scores[heads > 0, 0] = scores[heads == 0, 1:] = -np.inf
        return scores

    def tree_edges(self) -> ScoredEdges:
        """The sentences' best trees, in which a word's heads compete."""
        packing, starts = self.packing, self.packing.row_offsets[:-1]
        words, heads = np.arange(packing.words), best_trees(self.arcs, packing, "chu-liu-edmonds")
        best = np.maximum.reduceat(self.arcs, starts).repeat(packing.row_sizes)
        weights = np.exp(self.arcs - best)
        totals = np.add.reduceat(weights, starts)[packing.word_rows]
        chances = weights[packing.word_pairs + heads] / totals
        labels = np.exp(log_softmax(self.tree_label_scores(words, heads)))
        return ScoredEdges(packing.ids, heads, chances, labels)

    def word_edges(self, *, loops: bool) -> list[ScoredEdges]:
        """Each sentence's edges between words that score above 0."""
        words, heads = self.packing.edges(self.arcs > 0)
        kept = (heads > 0) & (loops | (heads != self.packing.ids[words]))
        words, heads = words[kept], heads[kept]
        chances = sigmoid(self.arcs[self.packing.word_pairs[words] + heads])
        labels = self.label_scores(words, heads)
        columns = self.packing.ids[words], heads, chances, np.exp(log_softmax(labels))
        bounds = pairwise(words.searchsorted(self.packing.offsets).tolist())
        return [ScoredEdges._make(own[start:stop] for own in columns) for start, stop in bounds]


def sigmoid(scores: Floats) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, -scores)))


def network_names(decoder: str) -> tuple[str, str]:
    return f"{decoder}.edges", f"{decoder}.labels"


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
    parted = []
    for arc in arcs:
        parted += [(*arc[:2], label) for label in arc[2].split("|")] if "|" in arc[2] else [arc]
    return parted
