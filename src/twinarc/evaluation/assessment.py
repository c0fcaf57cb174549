"""Scoring a parser against gold annotation, of which it sees no more than a user's input has."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from twinarc.decode.constraints import first_cycle
from twinarc.document import PREDICTED_CELLS, Document, Sentence
from twinarc.entities import set_entity_spans
from twinarc.formats.graph_words import without_answer
from twinarc.formats.text import running_text
from twinarc.graph import Graph
from twinarc.parser import Parser
from twinarc.scoring import Score, evaluate, evaluate_graphs
from twinarc.scoring.entities import evaluate_entities
from twinarc.scoring.published import label_accuracy
from twinarc.tasks.entities import ENTITIES


def assess(parser: Parser, gold: Sequence[Sentence], *, raw: bool) -> dict[str, Score]:
    """Parse a treebank's running text or its bare words, and score the result."""
    system = predicted_trees(parser, gold, raw=raw)
    entities = evaluate_entities(gold, system) if ENTITIES in parser.tasks else {}
    return evaluate(gold, system) | entities


def assess_entities(parser: Parser, gold: Sequence[Sentence], *, raw: bool) -> dict[str, Score]:
    """The same for a corpus that marks entities and nothing else."""
    given = running_text(gold) if raw else bare_copies(parser, gold)
    return evaluate_entities(gold, parser(given, tasks=[ENTITIES]).sentences)


def assess_labels(parser: Parser, gold: Sequence[Sentence]) -> Score:
    """Label accuracy, without punctuation, when the parser is given gold's heads."""
    return label_accuracy(gold, predicted_labels(parser, gold))


def predicted_labels(parser: Parser, gold: Sequence[Sentence]) -> list[Sentence]:
    bare = bare_copies(parser, gold)
    for sentence, answer in zip(bare.sentences, gold, strict=True):
        for word, head in zip(sentence.words, possible_heads(answer), strict=True):
            word.head = head
    return parser(bare, tasks=treebank_tasks(parser), keep=True).sentences


def assess_graphs(
    parser: Parser, name: str, gold: Sequence[Graph], *, raw: bool = False, mrp: bool = True
) -> dict[str, Score]:
    return evaluate_graphs(gold, predicted_graphs(parser, name, gold, raw=raw), mrp=mrp)


def predicted_trees(
    parser: Parser, gold: Sequence[Sentence], *, raw: bool = False, confidence: bool = False
) -> list[Sentence]:
    given = running_text(gold) if raw else bare_copies(parser, gold)
    return parser(given, tasks=treebank_tasks(parser), confidence=confidence).sentences


def predicted_graphs(
    parser: Parser, name: str, gold: Sequence[Graph], *, raw: bool = False, confidence: bool = False
) -> list[Graph]:
    """Parse the graphs' words or, if ``raw`` or if they have none, their text."""
    given = (without_answer(graph, raw=raw) for graph in gold)
    parsed = parser.pipe(given, tasks=[name], confidence=confidence)
    found = [document.sentences[0].graphs[name] for document in parsed]
    for expected, graph in zip(gold, found, strict=True):
        graph.id = expected.id
    return found


def treebank_tasks(parser: Parser) -> list[str] | None:
    """The parser's tasks that fill CoNLL-U cells, or ``None`` if it predicts only graphs."""
    return [name for name in parser.tasks if name not in parser.spec.graph_tasks] or None


def bare_copies(parser: Parser, sentences: Iterable[Sentence]) -> Document:
    """Copies with no annotation or confidence, except for POS tags that the model reads."""
    hidden = set(PREDICTED_CELLS)
    if parser.spec.needs_given_tags(parser.tasks):
        hidden.discard("upos")
    if (reader := parser.spec.reader) and reader.pos and reader.trusts_given_pos:
        hidden.discard(reader.pos_column)
    bare = Document([sentence.copy() for sentence in sentences])
    for sentence in bare.sentences:
        for key in ("confidence", "rank", "probability"):
            sentence.set_comment(key, None)
        set_entity_spans(sentence.tokens, ())
        sentence.entities_sought = None
    for word in bare.words:
        word.confidence = None
        for cell in hidden:
            setattr(word, cell, None)
    return bare


def possible_heads(sentence: Sentence) -> list[int | None]:
    """The heads that a tree can keep. Treebanks have the odd second root or cycle."""
    heads = [None if w.head == 0 and w is not sentence.root else w.head for w in sentence.words]
    while cycle := first_cycle(heads):
        heads[cycle[0] - 1] = None
    return heads
