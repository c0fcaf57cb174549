"""Scoring a parser against a treebank."""

from __future__ import annotations

from collections.abc import Sequence

from twinarc.document import Document, Sentence
from twinarc.formats.text import running_text
from twinarc.runtime.parser import Parser
from twinarc.scoring import Score, evaluate


def assess(parser: Parser, gold: Sequence[Sentence], *, raw: bool) -> dict[str, Score]:
    """Parse the treebank's running text or its bare words, and score the result."""
    if raw:
        return evaluate(gold, parser(running_text(gold)).sentences)
    reads_upos = parser.spec.needs_given_tags(parser.tasks)
    bare = Document([sentence.copy() for sentence in gold])
    for word in bare.words:
        word.lemma = word.xpos = word.feats = word.head = word.deprel = word.deps = None
        word.upos = word.upos if reads_upos else None
    return evaluate(gold, parser(bare).sentences)
