"""What a sentence's own annotation demands of its tree."""

from __future__ import annotations

import numpy as np

from twinarc.arrays import Floats
from twinarc.columns import column
from twinarc.decode.constraints import constrained, first_cycle
from twinarc.document import Sentence, Word
from twinarc.errors import InputError
from twinarc.tasks.graphs.edges import ROOT


def refuse_cycles(sentence: Sentence) -> None:
    for word in sentence.words:
        if word.head is not None and not 0 <= word.head <= len(sentence.words):
            message = f"HEAD {word.head} of word {word.id} is not in its sentence."
            raise InputError(message, sentence.source, word.line)
    if cycle := first_cycle([word.head for word in sentence.words]):
        word = sentence.words[cycle[0] - 1]
        path = " → ".join(map(str, [*cycle, word.id]))
        message = f"word {word.id} is its own ancestor ({path:.80}). Correct one of these heads."
        raise InputError(message, sentence.source, word.line)


def refuse_unsatisfiable(sentence: Sentence) -> None:
    """With no cycle and at most one root, some tree has all the given heads."""
    if {*column(sentence, "head"), *column(sentence, "deprel")} == {None}:
        return
    refuse_cycles(sentence)
    roots = [word for word in sentence.words if _given_head(word) == 0]
    if len(roots) > 1:
        message = (
            f"words {roots[0].id} and {roots[1].id} are both given as the root, and a tree has "
            "one. Correct one, or write _ for its HEAD and DEPREL."
        )
        raise InputError(message, sentence.source, roots[1].line)


def agreeing(scores: Floats, sentence: Sentence) -> Floats:
    """``[dependent, head]``, with the arcs that contradict the sentence forbidden."""
    heads = [_given_head(word) for word in sentence.words]
    narrowed = constrained(scores, heads)
    free = [word for word, head in zip(sentence.words, heads, strict=True) if head is None]
    # A word that is labelled as a dependent is the root only if no other word can be.
    if 0 in heads or not all(word.deprel for word in free):
        narrowed[[word.id for word in free if word.deprel], 0] = -np.inf
    return narrowed


def _given_head(word: Word) -> int | None:
    return 0 if word.head is None and (word.deprel or "").lower() == ROOT else word.head
