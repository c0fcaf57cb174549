"""Finding the annotations that a model most confidently disagrees with."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from twinarc.arrays import Backend, Floats
from twinarc.document import Sentence, Word
from twinarc.errors import UsageError
from twinarc.model.spec import ModelSpec
from twinarc.relations import universal
from twinarc.runtime.parser import Parser
from twinarc.runtime.request import Request
from twinarc.tasks.base import Encoded, Options, log_softmax
from twinarc.tasks.tags import TagTask
from twinarc.tasks.tree.scores import TreeScores
from twinarc.tasks.tree.task import TreeTask

_IMPOSSIBLE = -40.0  # the log-probability of a label that the model has never seen, or forbids


@dataclass(frozen=True, slots=True)
class Doubt:
    """``given`` and ``suggested`` hold the same cells, such as ``head`` and ``deprel``.

    ``strength`` is log₁₀ of how many times likelier the model finds its own suggestion: for an
    arc, its head or its label, whichever it is surer of.
    """

    strength: float
    source: str | None
    line: int | None
    sentence: str | None
    word: int
    form: str
    given: dict[str, object]
    suggested: dict[str, object]


def review(parser: Parser, sentences: Iterable[Sentence]) -> list[Doubt]:
    """Every disagreement on the parser's tasks, the strongest first."""
    request = Request(parser.spec, parser.tasks, {})
    tasks = [task for name, task in parser.spec.tasks.items() if name in parser.tasks]
    if not tasks or not all(isinstance(task, TreeTask | TagTask) for task in tasks):
        raise UsageError("review checks the tasks tree and tags.")
    chunks = parser.inspect(map(request.check, sentences), partial(_doubts, parser.tasks))
    found = [doubt for chunk in chunks for doubt in chunk]
    return sorted(found, key=lambda doubt: (-doubt.strength, doubt.source or "", doubt.line or 0))


def _doubts(
    names: Sequence[str], spec: ModelSpec, encoded: Encoded, backend: Backend
) -> list[Doubt]:
    doubts: list[Doubt] = []
    for task in map(spec.tasks.get, names):
        if isinstance(task, TreeTask):
            retagged = _with_own_tags(spec, encoded, backend)
            for scores in task.scores(encoded, backend):
                doubts += _arc_doubts(task, scores, [retagged[id(s)] for s in scores.sentences])
        elif isinstance(task, TagTask):
            doubts += _tag_doubts(task, encoded, backend)
    return doubts


def _with_own_tags(spec: ModelSpec, encoded: Encoded, backend: Backend) -> dict[int, Sentence]:
    """Copies, by each sentence's ``id()``. Under a wrong tag, the right label may be ruled out."""
    copies = [sentence.copy() for sentence in encoded.sentences]
    if tags := spec.tasks.get("tags"):
        tags.annotate(replace(encoded, sentences=copies), backend)
    return dict(zip(map(id, encoded.sentences), copies, strict=True))


def _doubt(
    word: Word, margin: float, given: dict[str, object], suggested: dict[str, object]
) -> Doubt:
    sentence = word.sentence
    assert sentence is not None
    strength = round(float(margin / np.log(10)), 2)
    return Doubt(
        strength, sentence.source, word.line, sentence.id, word.id, word.form, given, suggested
    )


def _arc_doubts(task: TreeTask, scores: TreeScores, retagged: list[Sentence]) -> Iterator[Doubt]:
    """Arcs are compared by their own scores: marginals cannot tell the unlikely from the absurd."""
    ranked = task.ranker(Options()).rank(replace(scores, sentences=retagged))
    temperatures = task.calibration
    arcs = log_softmax(scores.arcs / temperatures.arc_temperature)
    given = np.array([[word.head or 0 for word in s.words] for s in scores.sentences])
    both = np.tile(ranked.owners, 2), np.concatenate([ranked.heads, given])
    labels, rows = scores.labels(*both, temperatures.label_temperature)
    for index, sentence in enumerate(scores.sentences):
        for place, word in enumerate(sentence.words):
            head, relation = int(ranked.heads[index, place]), ranked.relations[index, place]
            deprel = task.relations[relation]
            if word.head is None or (word.head == head and word.deprel in (None, deprel)):
                continue
            margin = arcs[index, word.id, head] - arcs[index, word.id, word.head]
            if word.deprel:
                theirs = labels[rows[len(given) + index, place]]
                ours = labels[rows[index, place], relation]
                margin = max(margin, ours - _relation(task, theirs, word.deprel))
            if margin > 0:
                yield _doubt(
                    word, margin, _arc(word, word.head, word.deprel), _arc(word, head, deprel)
                )


def _relation(task: TreeTask, scores: Floats, deprel: str) -> float:
    """An unknown subtype, which may be a slip, gets a tenth of its whole relation's chance."""
    known = deprel in task.relations
    fitting = [r == deprel if known else universal(r) == universal(deprel) for r in task.relations]
    return max(
        float(np.logaddexp.reduce(scores[fitting]) - np.log(1 if known else 10)), _IMPOSSIBLE
    )


def _arc(word: Word, head: int, deprel: str | None) -> dict[str, object]:
    form = word.sentence.words[head - 1].form if head and word.sentence else None
    return {"head": head, "head_form": form, "deprel": deprel}


def _tag_doubts(task: TagTask, encoded: Encoded, backend: Backend) -> Iterator[Doubt]:
    for words, vectors in encoded.word_runs():
        scores = backend.run("tags", {"vectors": vectors})
        for column, labels in task.columns.items():
            numbers = {frozenset(label.split("|")): number for number, label in enumerate(labels)}
            for word, own in zip(words, log_softmax(scores[column]), strict=True):
                if given := getattr(word, column):
                    number = numbers.get(frozenset(given.split("|")))  # features, in any order
                    if margin := own.max() - (_IMPOSSIBLE if number is None else own[number]):
                        yield _doubt(word, margin, {column: given}, {column: labels[own.argmax()]})
