"""Fitting a tree's calibration to dev data, on the networks that will ship."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

import msgspec
import numpy as np

from twinarc.arrays import Backend, Bools, Floats
from twinarc.batch import NOWHERE, Batch
from twinarc.decode import tree_marginals
from twinarc.document import Document, Sentence
from twinarc.model.spec import ModelSpec
from twinarc.parser import Parser
from twinarc.relations import universal
from twinarc.tasks.base import Encoded, log_softmax
from twinarc.tasks.calibration import Calibration, Correction
from twinarc.tasks.graphs.edges import EdgeScores
from twinarc.tasks.tree.confidence import tree_chances
from twinarc.tasks.tree.task import TreeTask

_TEMPERATURES = [round(2 ** (quarter / 4), 2) for quarter in range(1, 13)]
_MOST_WORDS = 40_000  # plenty for a hundred numbers, and all their scores stay in memory
_FEWEST_TO_REFIT = 2000  # words; on fewer, a fine-tuned model does better with what it inherited
_UNLIKELIEST = 1e-9  # so that one slip in the annotation cannot choose the temperature


def calibrated(parser: Parser, tree: TreeTask, dev: Mapping[str, Sequence[Sentence]]) -> TreeTask:
    """Temperatures by the likelihood of gold, then corrections by which predictions were right.

    ``dev`` goes by treebank. They all share one calibration, since each may be small.
    """
    words = [word for own in dev.values() for sentence in own for word in sentence.words]
    annotated = sum(word.head is not None for word in words)
    if annotated < (_FEWEST_TO_REFIT if tree.calibration.is_fitted else 1):
        return tree
    step = 1 + len(words) // _MOST_WORDS
    golds = [g for name, own in dev.items() for g in _golds(parser.of_treebank(name), own[::step])]
    temperatures = Calibration(
        _likeliest(lambda t: sum(gold.head_likelihood(t) for gold in golds)),
        _likeliest(lambda t: sum(gold.label_likelihood(t) for gold in golds)),
    )
    tempered = msgspec.structs.replace(tree, calibration=temperatures)
    outcomes = zip(*(each for gold in golds for each in gold.outcomes(tempered)), strict=True)
    head, label, sentence = (
        Correction.fit(*map(np.concatenate, zip(*pairs, strict=True))) for pairs in outcomes
    )
    fitted = msgspec.structs.replace(temperatures, head=head, label=label, sentence=sentence)
    return msgspec.structs.replace(tree, calibration=fitted)


def _golds(parser: Parser, dev: Sequence[Sentence]) -> Iterator[_Gold]:
    if (tree := parser.spec.tree) is None:
        return

    def gold(spec: ModelSpec, encoded: Encoded, backend: Backend) -> _Gold:
        return _Gold(tree.scores(encoded, backend), encoded.batch, tree)

    yield from parser.inspect(_as_fed(parser, tree, dev), gold)


def _likeliest(likelihood: Callable[[float], float]) -> float:
    """Up from 1 while it helps. None is lower: a flawless dev set would ask for 0."""
    best, temperature = likelihood(1.0), 1.0
    for warmer in _TEMPERATURES:
        if (own := likelihood(warmer)) <= best:
            break
        best, temperature = own, warmer
    return temperature


def _as_fed(parser: Parser, tree: TreeTask, dev: Sequence[Sentence]) -> Sequence[Sentence]:
    """A tree that reads the model's own tags must be calibrated on those."""
    if tree.pos_input and "tags" in parser.tasks:
        return parser(Document(list(dev)), tasks="tags").sentences
    return dev


Outcomes = tuple[Floats, Floats, Bools]  # what ``Correction.fit`` takes


class _Gold:
    """A batch's annotation as arrays of words, beside its scores."""

    def __init__(self, scores: EdgeScores, batch: Batch, tree: TreeTask) -> None:
        self._scores, self._batch, self._tree = scores, batch, tree
        heads = batch.heads()
        self._has_head, self._heads = heads != NOWHERE, heads.clip(min=0)
        self._labels = np.array(batch["deprel"].map(lambda own: universal(own or "")).values())
        self._has_label = (heads > 0) & (self._labels != "")
        self._universal = np.array([universal(relation) for relation in tree.relations])
        words = np.flatnonzero(self._has_label)
        self._label_scores = log_softmax(
            scores.tree_label_scores(words, heads[words]).astype(float)
        )

    def head_likelihood(self, temperature: float) -> float:
        total = 0.0
        for _, sentences, arcs in self._scores:
            words = self._batch.packing.words_of(sentences)
            marginals = tree_marginals(arcs / temperature)[0][:, 1:].reshape(len(words), -1)
            own = marginals[np.arange(len(words)), self._heads[words]]
            total += _log_likelihood(own[self._has_head[words]])
        return total

    def label_likelihood(self, temperature: float) -> float:
        weights = np.exp(self._label_scores / temperature)
        right = self._universal == self._labels[self._has_label][:, None]
        return _log_likelihood((weights * right).sum(axis=1) / weights.sum(axis=1))

    def outcomes(self, shared: TreeTask) -> Iterator[tuple[Outcomes, Outcomes, Outcomes]]:
        """Each sentence's: for its heads, for its labels on right heads, and for the whole."""
        trees = self._tree.within(shared).rank(self._scores, self._batch)
        rows = np.array([shared.relations.index(relation) for relation in self._tree.relations])
        for index, ranked in tree_chances(trees, shared.calibration.arc_temperature):
            own = None, self._batch.packing.slices[index]
            renumbered = ranked._replace(relations=rows[ranked.relations])
            evidence = renumbered.word_evidence(len(shared.relations))
            right_head = ranked.heads == self._heads[own]
            right_label = self._universal[ranked.relations] == self._labels[own]
            headed, labelled = self._has_head[own], right_head & self._has_label[own]
            is_root = headed & (self._heads[own] == 0)
            whole = (self._has_label[own] | is_root).all(axis=1)
            right = (right_head & (right_label | is_root)).all(axis=1)
            yield (
                (ranked.head_chances[headed], evidence[headed], right_head[headed]),
                (ranked.label_chances[labelled], evidence[labelled], right_label[labelled]),
                (ranked.sentence_chances[whole], ranked.sentence_evidence()[whole], right[whole]),
            )


def _log_likelihood(chances: Floats) -> float:
    return float(np.log(chances.clip(min=_UNLIKELIEST)).sum())
