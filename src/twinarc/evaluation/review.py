"""Finding the annotations that a model most confidently disagrees with."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from twinarc.arrays import Backend, Floats
from twinarc.batch import Batch, batches_of
from twinarc.document import Sentence, Word
from twinarc.errors import UsageError
from twinarc.model.spec import TREE, ModelSpec
from twinarc.parser import Parser
from twinarc.relations import universal
from twinarc.tasks.base import Encoded, log_softmax
from twinarc.tasks.graphs.edges import EdgeScores
from twinarc.tasks.tags import TagTask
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
    request = parser.job(None, {}).request
    tasks = [task for name, task in parser.spec.tasks.items() if name in parser.tasks]
    if not tasks or not all(isinstance(task, TreeTask | TagTask) for task in tasks):
        raise UsageError("review checks the tasks tree and tags.")

    def accepted() -> Iterator[Sentence]:
        for batch in batches_of(sentences):
            if problems := request.problems(batch):
                raise problems[min(problems)]
            yield from batch.sentences()

    chunks = parser.inspect(accepted(), partial(_doubts, parser.tasks))
    found = [doubt for chunk in chunks for doubt in chunk]
    return sorted(found, key=lambda doubt: (-doubt.strength, doubt.source or "", doubt.line or 0))


def _doubts(
    names: Sequence[str], spec: ModelSpec, encoded: Encoded, backend: Backend
) -> list[Doubt]:
    batch, tags, doubts = encoded.batch, spec.tasks.get("tags"), list[Doubt]()
    words = [word for sentence in batch.sentences() for word in sentence.words]
    if isinstance(tags, TagTask):
        scores = tags.scores(encoded, backend)
        if "tags" in names:
            doubts += _tag_doubts(tags, scores, words)
        batch = tags.decode(scores, batch)  # under a wrong tag, the right label may be ruled out
    if spec.tree and TREE in names:
        doubts += _arc_doubts(spec.tree, spec.tree.scores(encoded, backend), batch, words)
    return doubts


def _doubt(
    word: Word, margin: float, given: dict[str, object], suggested: dict[str, object]
) -> Doubt:
    sentence = word.sentence
    assert sentence is not None
    strength = round(float(margin / np.log(10)), 2)
    return Doubt(
        strength, sentence.source, word.line, sentence.id, word.id, word.form, given, suggested
    )


def _arc_doubts(
    task: TreeTask, scores: EdgeScores, batch: Batch, words: Sequence[Word]
) -> Iterator[Doubt]:
    """The doubtful arcs, by their own scores: marginals cannot tell unlikely from absurd."""
    trees, temperatures, pairs = (
        task.rank(scores, batch),
        task.calibration,
        batch.packing.word_pairs,
    )
    given = batch.heads().clip(min=0)
    margins = (scores.arcs[pairs + trees.heads] - scores.arcs[pairs + given]).astype(float)
    theirs = scores.tree_label_scores(np.arange(len(words)), given).astype(float)
    theirs, ours = log_softmax(theirs / temperatures.label_temperature), log_softmax(trees.labels)
    for index, word in enumerate(words):
        head, relation = int(trees.heads[index]), trees.relations[index]
        deprel = task.relations[relation]
        if word.head is None or (word.head == head and word.deprel in (None, deprel)):
            continue
        margin = margins[index] / temperatures.arc_temperature
        if word.deprel:
            margin = max(
                margin, ours[index, relation] - _relation(task, theirs[index], word.deprel)
            )
        if margin > 0:
            yield _doubt(word, margin, _arc(word, word.head, word.deprel), _arc(word, head, deprel))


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


def _tag_doubts(task: TagTask, scores: Sequence[Floats], words: Sequence[Word]) -> Iterator[Doubt]:
    for (column, labels), chances in zip(task.columns.items(), scores, strict=True):
        numbers = {frozenset(label.split("|")): number for number, label in enumerate(labels)}
        for word, own in zip(words, log_softmax(chances), strict=True):
            if given := getattr(word, column):
                number = numbers.get(frozenset(given.split("|")))  # features, in any order
                if margin := own.max() - (_IMPOSSIBLE if number is None else own[number]):
                    yield _doubt(word, margin, {column: given}, {column: labels[own.argmax()]})
