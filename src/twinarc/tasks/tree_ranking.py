"""Trees under constraints, their alternatives, and how sure the model is of each."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from twinarc.arrays import Floats, Ints
from twinarc.decode import Decoder, best_trees, ranked_trees, tree_marginals, tree_scores
from twinarc.document import Tree
from twinarc.tasks.base import Options
from twinarc.tasks.calibration import Calibration
from twinarc.tasks.given_heads import agreeing
from twinarc.tasks.tree_scores import TreeScores, same_universal


class Ranked(NamedTuple):
    """A row for each tree, a sentence's best first. The chances have not passed a ``Curve``."""

    owners: Ints
    heads: Ints  # [tree, word]
    relations: Ints  # [tree, word]
    tree_chances: Floats
    head_chances: Floats  # [tree, word]
    label_chances: Floats  # [tree, word]: without the subtype, and given the head


@dataclass(frozen=True)
class Ranker:
    """``summed`` turns log A into what the decoder sums."""

    relations: tuple[str, ...]
    decoder: Decoder
    summed: Callable[[Floats], Floats]
    calibration: Calibration
    options: Options

    def rank(self, scores: TreeScores) -> Ranked:
        arcs, calibration = scores.arcs, self.calibration
        if self.options.keep:
            arcs = np.stack(list(map(agreeing, arcs, scores.sentences)))
        owners, heads = self._trees(np.where(np.isneginf(arcs), -np.inf, self.summed(arcs)))
        labels, rows = scores.labels(owners, heads, calibration.label_temperature)
        relations = labels.argmax(axis=1)
        label_chances = (np.exp(labels) * same_universal(self.relations)[relations]).sum(axis=1)

        tempered = arcs.astype(np.float64) / calibration.arc_temperature
        chosen = owners[:, None], np.arange(1, arcs.shape[1]), heads
        tree_chances, head_chances = np.ones(len(heads)), np.ones(heads.shape)
        if self.options.confidence or self.options.k_best:
            marginals, log_totals = tree_marginals(tempered)
            tree_chances = np.exp(tempered[chosen].sum(axis=1) - log_totals[owners]).clip(max=1)
            head_chances = marginals[chosen]
        return Ranked(
            owners, heads, relations[rows], tree_chances, head_chances, label_chances[rows]
        )

    def _trees(self, summed: Floats) -> tuple[Ints, Ints]:
        best = best_trees(summed, self.decoder)
        owners: list[int] = []
        trees: list[Ints] = []
        for index, total in enumerate(tree_scores(summed, best)):
            found = [best[index]]
            if total == -np.inf or self.options.k_best:
                # Given heads may cross, and then no projective tree has them.
                decoder = self.decoder if total > -np.inf else "chu-liu-edmonds"
                found = list(islice(ranked_trees(summed[index], decoder), self.options.k_best or 1))
            owners += [index] * len(found)
            trees += found
        return np.array(owners), np.stack(trees)

    def annotate(self, scores: TreeScores) -> None:
        ranked = self.rank(scores)
        for index, sentence in enumerate(scores.sentences):
            given = [word.deprel if self.options.keep else None for word in sentence.words]
            rows = np.flatnonzero(ranked.owners == index).tolist()
            trees = []
            for rank, row in enumerate(rows, 1):
                predicted = (self.relations[number] for number in ranked.relations[row].tolist())
                trees.append(
                    Tree(
                        rank,
                        float(ranked.tree_chances[row]),
                        tuple(ranked.heads[row].tolist()),
                        tuple(own or other for own, other in zip(given, predicted, strict=True)),
                        *(
                            self._confidences(ranked, row, scores)
                            if self.options.confidence
                            else ()
                        ),
                    )
                )
            sentence.adopt(trees[0])
            sentence.trees = tuple(trees) if self.options.k_best else ()

    def _confidences(
        self, ranked: Ranked, row: int, scores: TreeScores
    ) -> tuple[tuple[float, ...], float]:
        """Each word's and the sentence's. What the user gave counts as right."""
        curves, keep = self.calibration, self.options.keep
        words = scores.sentences[ranked.owners[row]].words
        known_heads = np.array([keep and word.head is not None for word in words])
        known_labels = np.array([keep and bool(word.deprel) for word in words])
        known_labels |= ranked.heads[row] == 0
        heads = np.where(known_heads, 1, curves.head(ranked.head_chances[row]))
        labels = np.where(known_labels, 1, curves.label(ranked.label_chances[row]))
        whole = ranked.tree_chances[row] * ranked.label_chances[row][~known_labels].prod()
        sure = (known_heads & known_labels).all()
        # A sentence cannot be likelier than its least likely word.
        own = 1.0 if sure else min(curves.sentence(np.asarray(whole)), (heads * labels).min())
        return tuple((heads * labels).round(3).tolist()), round(float(own), 3)
