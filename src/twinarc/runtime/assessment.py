"""Scoring a parser against gold annotation, of which it sees no more than a user's input has."""

from __future__ import annotations

from collections.abc import Sequence

from twinarc.document import Document, Sentence
from twinarc.formats.graph_words import without_answer
from twinarc.formats.text import running_text
from twinarc.graph import Graph
from twinarc.runtime.parser import Parser
from twinarc.scoring import Score, evaluate, evaluate_graphs


def assess(parser: Parser, gold: Sequence[Sentence], *, raw: bool) -> dict[str, Score]:
    """Parse a treebank's running text or its bare words, and score the result."""
    tasks = [name for name in parser.tasks if name not in parser.spec.graph_tasks] or None
    if raw:
        return evaluate(gold, parser(running_text(gold), tasks=tasks).sentences)
    reads_upos = parser.spec.needs_given_tags(parser.tasks)
    bare = Document([sentence.copy() for sentence in gold])
    for word in bare.words:
        word.lemma = word.xpos = word.feats = word.head = word.deprel = word.deps = None
        word.upos = word.upos if reads_upos else None
    return evaluate(gold, parser(bare, tasks=tasks).sentences)


def assess_graphs(
    parser: Parser, name: str, gold: Sequence[Graph], *, raw: bool = False, mrp: bool = True
) -> dict[str, Score]:
    """Parse the graphs' words or, if ``raw`` or if they have none, their text."""
    parsed = parser.pipe((without_answer(graph, raw=raw) for graph in gold), tasks=[name])
    found = [document.sentences[0].graphs[name] for document in parsed]
    for expected, graph in zip(gold, found, strict=True):
        graph.id = expected.id
    return evaluate_graphs(gold, found, mrp=mrp)
