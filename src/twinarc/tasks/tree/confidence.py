"""How sure the model is of each tree, and of each of its arcs."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from twinarc.arrays import Floats
from twinarc.batch import Batch
from twinarc.decode import tree_marginals
from twinarc.document import Tree, Word
from twinarc.relations import universal
from twinarc.tasks.base import Options, log_softmax
from twinarc.tasks.calibration import Calibration, Ranked
from twinarc.tasks.tree.ranking import Trees


def tree_chances(trees: Trees, arc_temperature: float) -> Iterator[tuple[int, Ranked]]:
    """Each sentence that has words, by its place, with its trees and their tempered chances."""
    names = np.array([universal(relation) for relation in trees.scores.labels])
    same = (names[:, None] == names)[trees.relations]  # LAS does not tell subtypes apart
    label_chances = (np.exp(log_softmax(trees.labels)) * same).sum(axis=1)
    bounds = trees.packing.offsets[trees.owners.searchsorted(np.arange(trees.owners[-1] + 2))]
    for _, sentences, arcs in trees.scores:
        tempered, ids = arcs.astype(np.float64) / arc_temperature, np.arange(1, arcs.shape[1])
        for index, own, marginals, log_total in zip(
            sentences.tolist(), tempered, *tree_marginals(tempered), strict=True
        ):
            words = np.arange(bounds[index], bounds[index + 1]).reshape(-1, len(ids))
            heads, relations, labels = (
                trees.heads[words],
                trees.relations[words],
                label_chances[words],
            )
            whole = np.exp(own[ids, heads].sum(axis=1) - log_total).clip(max=1)
            yield index, Ranked(heads, relations, whole, marginals[ids, heads], labels)


def adopt_trees(trees: Trees, batch: Batch, calibration: Calibration, options: Options) -> Batch:
    """The batch with each sentence's best tree, its confidence and its alternatives."""
    sentences, names = batch.sentences(), np.array(trees.scores.labels, object)
    for index, ranked in tree_chances(trees, calibration.arc_temperature):
        sentence, deprels = sentences[index], names[ranked.relations]
        for place, word in enumerate(sentence.words if options.keep else ()):
            if word.deprel:
                deprels[:, place] = word.deprel
        heads = map(tuple, ranked.heads.tolist())
        columns = [ranked.tree_chances.tolist(), heads, map(tuple, deprels)]
        if options.confidence or index in options.renewed:
            each, whole = _confidences(
                ranked, sentence.words, calibration, len(names), options.keep
            )
            columns += [map(tuple, each.round(3).tolist()), whole.round(3).tolist()]
        found = [Tree(rank, *row) for rank, row in enumerate(zip(*columns, strict=True), 1)]
        sentence.adopt(found[0])
        sentence.trees = tuple(found) if options.k_best else ()
    return Batch.of(sentences)


def _confidences(
    ranked: Ranked, words: list[Word], fitted: Calibration, relations: int, keep: bool
) -> tuple[Floats, Floats]:
    """For one sentence's trees, each word's and the whole's. What was given counts as right."""
    known_heads = np.array([keep and word.head is not None for word in words])
    known_labels = np.array([keep and bool(word.deprel) for word in words]) | (ranked.heads == 0)
    ranked = ranked._replace(label_chances=np.where(known_labels, 1, ranked.label_chances))
    evidence = ranked.word_evidence(relations)
    heads = np.where(known_heads, 1, fitted.head(ranked.head_chances, evidence))
    # The correction was fitted on best trees. Rival heads share what the best one leaves.
    shares = ranked.head_chances / (1 - ranked.head_chances[0]).clip(min=1e-12)
    rivals = (1 - heads[0]) * shares.clip(max=1)
    heads = np.where(ranked.heads == ranked.heads[0], heads[0], rivals)
    each = heads * np.where(known_labels, 1, fitted.label(ranked.label_chances, evidence))
    if keep:  # an arc that is merely left in place is no surer than it was
        earlier = np.array([1 if word.confidence is None else word.confidence for word in words])
        each = np.where(known_heads & known_labels, earlier, each)
    whole = fitted.sentence(ranked.sentence_chances, ranked.sentence_evidence())
    # The chance that all are right lies within these bounds, whatever their dependence.
    return each, whole.clip(1 - (1 - each).sum(axis=1), each.min(axis=1))
