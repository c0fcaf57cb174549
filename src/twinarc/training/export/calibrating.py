"""Fitting a tree's calibration to dev data, on the networks that will ship."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

import msgspec
import numpy as np

from twinarc.arrays import Backend, Bools, Floats, Ints
from twinarc.decode import tree_marginals
from twinarc.document import Document, Sentence
from twinarc.model.spec import ModelSpec
from twinarc.relations import universal
from twinarc.runtime.parser import Parser
from twinarc.tasks.base import NO_TARGET, Encoded, Options
from twinarc.tasks.calibration import Calibration, Correction
from twinarc.tasks.tree.scores import TreeScores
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
    outcomes = zip(*(gold.outcomes(tempered) for gold in golds), strict=True)
    head, label, sentence = (
        Correction.fit(*map(np.concatenate, zip(*pairs, strict=True))) for pairs in outcomes
    )
    fitted = msgspec.structs.replace(temperatures, head=head, label=label, sentence=sentence)
    return msgspec.structs.replace(tree, calibration=fitted)


def _golds(parser: Parser, dev: Sequence[Sentence]) -> Iterator[_Gold]:
    if (tree := parser.spec.tree) is None:
        return

    def golds(spec: ModelSpec, encoded: Encoded, backend: Backend) -> list[_Gold]:
        own = spec.tree
        return [_Gold(batch, own) for batch in own.scores(encoded, backend)] if own else []

    for chunk in parser.inspect(_as_fed(parser, tree, dev), golds):
        yield from chunk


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


class _Gold:
    """A batch's annotation as arrays ``[sentence, word]``, beside its scores."""

    def __init__(self, scores: TreeScores, tree: TreeTask) -> None:
        self._scores, self._tree = scores, tree
        heads = np.stack([tree.targets(sentence)["heads"][1:] for sentence in scores.sentences])
        self.has_head: Bools = heads != NO_TARGET
        self._heads: Ints = heads.clip(min=0)
        self._labels = np.array(
            [[universal(word.deprel or "") for word in s.words] for s in scores.sentences]
        )
        self._has_label = self.has_head & (self._labels != "") & (heads != 0)
        self._universal = np.array([universal(relation) for relation in tree.relations])
        labels, rows = scores.labels(np.arange(len(heads)), self._heads, temperature=1)
        self._label_scores = labels[rows[self._has_label]]

    def head_likelihood(self, temperature: float) -> float:
        marginals, _ = tree_marginals(self._scores.arcs / temperature)
        own = np.take_along_axis(marginals[:, 1:], self._heads[:, :, None], axis=2)
        return _log_likelihood(own[self.has_head])

    def label_likelihood(self, temperature: float) -> float:
        weights = np.exp(self._label_scores / temperature)
        right = self._universal == self._labels[self._has_label][:, None]
        return _log_likelihood((weights * right).sum(axis=1) / weights.sum(axis=1))

    def outcomes(self, shared: TreeTask) -> Iterator[tuple[Floats, Floats, Bools]]:
        """What ``Correction.fit`` takes: for heads, for labels on right heads, for sentences."""
        ranked = self._tree.within(shared).ranker(Options(confidence=True)).rank(self._scores)
        rows = np.array([shared.relations.index(relation) for relation in self._tree.relations])
        renumbered = ranked._replace(relations=rows[ranked.relations])
        evidence = renumbered.word_evidence(len(shared.relations))
        right_head = ranked.heads == self._heads
        right_label = self._universal[ranked.relations] == self._labels
        headed, labelled = self.has_head, right_head & self._has_label
        yield ranked.head_chances[headed], evidence[headed], right_head[headed]
        yield ranked.label_chances[labelled], evidence[labelled], right_label[labelled]
        is_root = headed & (self._heads == 0)
        whole = (self._has_label | is_root).all(axis=1)
        right = (right_head & (right_label | is_root)).all(axis=1)
        yield ranked.sentence_chances[whole], ranked.sentence_evidence()[whole], right[whole]


def _log_likelihood(chances: Floats) -> float:
    return float(np.log(chances.clip(min=_UNLIKELIEST)).sum())
