"""Decoding each sentence's best trees, under the treebank's constraints and the user's cells."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from twinarc.arrays import Bools, Floats, Ints, ranges
from twinarc.batch import Batch
from twinarc.decode import Decoder, best_trees, ranked_trees
from twinarc.packing import Packing
from twinarc.tasks.base import Options, numbered
from twinarc.tasks.graphs.edges import EdgeScores
from twinarc.tasks.tags import RETAGGED
from twinarc.tasks.tree.constraints import Constraints
from twinarc.tasks.tree.given_heads import agreeing

_GIVEN = 1000  # a given label's lead, in log odds


@dataclass(frozen=True)
class Trees:
    """One tree or more for each sentence, the best first, with their words end to end.

    ``owners`` has each tree's sentence, and ``labels`` each word's tempered scores for its
    relation. ``scores`` forbids the arcs that contradict the user's cells.
    """

    scores: EdgeScores
    owners: Ints
    packing: Packing
    heads: Ints
    relations: Ints
    labels: Floats


@dataclass(frozen=True)
class Ranker:
    """Decodes trees from their scores. ``summed`` turns log A into what the decoder sums."""

    decoder: Decoder
    summed: Callable[[Floats], Floats]
    label_temperature: float
    constraints: Constraints | None
    options: Options

    def rank(self, scores: EdgeScores, batch: Batch) -> Trees:
        packing, constraints = batch.packing, self.constraints
        if self.options.keep and (batch.has("head") or batch.has("deprel")):
            scores = replace(scores, arcs=agreeing(scores.arcs, batch))
        summed = self.summed(scores.arcs)
        heads = best_trees(summed, packing, self.decoder)
        if constraints:
            tags = constraints.tags(batch)
            constraints.uncross(summed, heads, tags, packing)
        owners: Ints = np.arange(len(batch))
        words: Ints = np.arange(packing.words)
        nodes: Ints | slice = slice(None)
        trees = packing
        if self.options.keep or self.options.k_best:
            owners, heads = self._searched_trees(summed, heads, packing)
            trees, words = Packing(packing.sizes[owners]), packing.words_of(owners)
            nodes = ranges(packing.node_offsets[owners], trees.sizes + 1)
            # Each distinct arc is scored once, since a sentence's trees share most of theirs.
            pairs = packing.word_pairs[words] + heads
            _, distinct, rows = np.unique(pairs, return_index=True, return_inverse=True)
            labels = scores.tree_label_scores(words[distinct], heads[distinct])[rows]
        else:
            labels = scores.tree_label_scores(words, heads)
        labels = np.divide(labels, self.label_temperature, dtype=np.float64)
        if not constraints:
            return Trees(scores, owners, trees, heads, labels.argmax(axis=1), labels)
        fixed = self._with_given_labels(labels, scores, batch, words)
        relations = constraints.relations(fixed, heads, trees, tags[nodes], _retagged(batch, nodes))
        return Trees(scores, owners, trees, heads, relations, labels)

    def _with_given_labels(
        self, labels: Floats, scores: EdgeScores, batch: Batch, words: Ints
    ) -> Floats:
        if not self.options.keep:
            return labels
        given, fixed = batch["deprel"].renumbered(numbered(scores.labels), 0)[words], labels.copy()
        fixed[given > 0, given[given > 0]] += _GIVEN
        return fixed

    def _searched_trees(self, summed: Floats, best: Ints, packing: Packing) -> tuple[Ints, Ints]:
        """Each tree's sentence, and all the trees' heads."""
        forbidden = packing.any_word(summed[packing.word_pairs + best] == -np.inf)
        owners: list[int] = []
        trees: list[Ints] = []
        for index, words in enumerate(packing.slices):
            found = [best[words]]
            if forbidden[index] or (self.options.k_best and packing.sizes[index]):
                # Given heads may cross, and then no projective tree has them.
                decoder = "chu-liu-edmonds" if forbidden[index] else self.decoder
                ranked = ranked_trees(packing.matrix(summed, index), decoder)
                found = list(islice(ranked, self.options.k_best or 1))
            owners += [index] * len(found)
            trees += found
        return np.array(owners), np.concatenate(trees)


def _retagged(batch: Batch, nodes: Ints | slice) -> Bools | None:
    if RETAGGED not in batch.columns:
        return None
    return batch.packing.with_roots(batch[RETAGGED].where(bool).astype(int), 0)[nodes] > 0
