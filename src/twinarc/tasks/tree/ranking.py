"""Trees under constraints, their alternatives, and how sure the model is of each."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from twinarc.arrays import Bools, Floats, Ints
from twinarc.columns import fill
from twinarc.decode import Decoder, best_trees, ranked_trees, tree_marginals, tree_scores
from twinarc.document import Sentence, Tree, Word
from twinarc.tasks.base import PLAIN, Corrections, Options, check_label_count, log_softmax, numbered
from twinarc.tasks.calibration import Calibration, Ranked
from twinarc.tasks.tree.constraints import Constraints
from twinarc.tasks.tree.given_heads import agreeing
from twinarc.tasks.tree.scores import TreeScores, same_universal

_GIVEN = 1000  # a given label's lead, in log odds


@dataclass(frozen=True)
class Ranker:
    """Decodes trees from their scores. ``summed`` turns log A into what the decoder sums."""

    relations: tuple[str, ...]
    decoder: Decoder
    summed: Callable[[Floats], Floats]
    calibration: Calibration
    options: Options
    constraints: Constraints | None
    corrections: Corrections

    def rank(self, scores: TreeScores) -> Ranked:
        arcs, calibration = scores.arcs, self.calibration
        if self.options.keep:
            arcs = np.stack(list(map(agreeing, arcs, scores.sentences)))
        summed = np.where(arcs == -np.inf, -np.inf, self.summed(arcs))
        best = best_trees(summed, self.decoder)
        if self.constraints:
            tags = self.constraints.tags(scores.sentences)
            self.constraints.uncross(summed, best, tags)
        owners, heads = self._trees(summed, best)
        labels, rows = scores.logits(owners, heads, calibration.label_temperature)
        check_label_count(labels, self.relations)
        if self.constraints:
            fixed, retagged = self._given(labels, rows, scores.sentences, owners)
            relations = self.constraints.relations(fixed, rows, heads, tags[owners], retagged)
        else:
            relations = labels.argmax(axis=1)[rows]
        ones = np.ones(heads.shape)
        if not (self.options.confidence or self.options.k_best or self.corrections.renewed):
            return Ranked(owners, heads, relations, ones[:, 0], ones, ones)

        tempered = arcs.astype(np.float64) / calibration.arc_temperature
        chosen = owners[:, None], np.arange(1, arcs.shape[1]), heads
        marginals, log_totals = tree_marginals(tempered)
        tree_chances = np.exp(tempered[chosen].sum(axis=1) - log_totals[owners]).clip(max=1)
        chances = np.exp(log_softmax(labels))
        label_chances = (chances @ same_universal(self.relations))[rows, relations]
        return Ranked(owners, heads, relations, tree_chances, marginals[chosen], label_chances)

    def _given(
        self, labels: Floats, rows: Ints, sentences: Sequence[Sentence], owners: Ints
    ) -> tuple[Floats, Bools | None]:
        """The label scores with those that are given fixed, and which nodes were retagged."""
        if not (self.options.keep or self.corrections.retagged):
            return labels, None
        numbers, fixed = numbered(self.relations if self.options.keep else ()), labels.copy()
        given = np.array([[numbers.get(w.deprel, 0) for w in s.words] for s in sentences])[owners]
        fixed[rows[given > 0], given[given > 0]] += _GIVEN
        retagged = [
            [False, *(id(w) in self.corrections.retagged for w in s.words)] for s in sentences
        ]
        return fixed, np.array(retagged)[owners]

    def _trees(self, summed: Floats, best: Ints) -> tuple[Ints, Ints]:
        if not (self.options.keep or self.options.k_best):
            return np.arange(len(best)), best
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
        ranked, keep = self.rank(scores), self.options.keep
        if self.options == PLAIN and not self.corrections.renewed:
            self._write_best(scores.sentences, ranked)
            return
        bounds = np.searchsorted(ranked.owners, np.arange(len(scores.sentences) + 1)).tolist()
        chances, heads = ranked.tree_chances.tolist(), ranked.heads.tolist()
        deprels = np.array(self.relations, dtype=object)[ranked.relations]
        for sentence, start, stop in zip(scores.sentences, bounds, bounds[1:], strict=False):
            own = slice(start, stop)
            for place, word in enumerate(sentence.words if keep else ()):
                if word.deprel:
                    deprels[own, place] = word.deprel
            columns = [chances[own], map(tuple, heads[own]), map(tuple, deprels[own])]
            if self.options.confidence or id(sentence) in self.corrections.renewed:
                words, whole = self._confidences(
                    Ranked._make(a[own] for a in ranked), sentence.words
                )
                columns += [map(tuple, words.round(3).tolist()), whole.round(3).tolist()]
            trees = [Tree(rank, *row) for rank, row in enumerate(zip(*columns, strict=True), 1)]
            sentence.adopt(trees[0])
            sentence.trees = tuple(trees) if self.options.k_best else ()

    def _write_best(self, sentences: Sequence[Sentence], ranked: Ranked) -> None:
        """The usual case: one tree a sentence, and nothing but its arcs."""
        deprels = np.array(self.relations, object)[ranked.relations].tolist()
        for sentence, heads, own in zip(sentences, ranked.heads.tolist(), deprels, strict=True):
            sentence.trees = ()
            fill(sentence, "head", heads)
            fill(sentence, "deprel", own)

    def _confidences(self, ranked: Ranked, words: list[Word]) -> tuple[Floats, Floats]:
        """For one sentence's trees, each word's and the whole's. What was given counts as right."""
        fitted, keep = self.calibration, self.options.keep
        known_heads = np.array([keep and word.head is not None for word in words])
        known_labels = np.array([keep and bool(word.deprel) for word in words]) | (
            ranked.heads == 0
        )
        ranked = ranked._replace(label_chances=np.where(known_labels, 1, ranked.label_chances))
        evidence = ranked.word_evidence(len(self.relations))
        heads = np.where(known_heads, 1, fitted.head(ranked.head_chances, evidence))
        # The correction was fitted on best trees. Rival heads share what the best one leaves.
        shares = ranked.head_chances / (1 - ranked.head_chances[0]).clip(min=1e-12)
        rivals = (1 - heads[0]) * shares.clip(max=1)
        heads = np.where(ranked.heads == ranked.heads[0], heads[0], rivals)
        each = heads * np.where(known_labels, 1, fitted.label(ranked.label_chances, evidence))
        if keep:  # an arc that is merely left in place is no surer than it was
            earlier = np.array(
                [1 if word.confidence is None else word.confidence for word in words]
            )
            each = np.where(known_heads & known_labels, earlier, each)
        whole = fitted.sentence(ranked.sentence_chances, ranked.sentence_evidence())
        # The chance that all are right lies within these bounds, whatever their dependence.
        return each, whole.clip(1 - (1 - each).sum(axis=1), each.min(axis=1))
