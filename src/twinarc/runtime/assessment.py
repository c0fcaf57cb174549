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
    hidden = {"lemma", "upos", "xpos", "feats", "head", "deprel", "deps"}
    if parser.spec.needs_given_tags(parser.tasks):
        hidden.discard("upos")
    if (reader := parser.spec.reader) and reader.pos and reader.trusts_given_pos:
        hidden.discard(reader.pos_column)
    bare = Document([sentence.copy() for sentence in gold])
    for word in bare.words:
        for cell in hidden:
            setattr(word, cell, None)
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
