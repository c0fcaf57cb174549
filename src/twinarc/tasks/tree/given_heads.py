"""What a sentence's own annotation demands of its tree."""

from __future__ import annotations

import numpy as np

from twinarc.arrays import Floats
from twinarc.batch import Batch
from twinarc.decode.constraints import constrained, first_cycle
from twinarc.document import Sentence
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
    refuse_cycles(sentence)
    roots = [word for word in sentence.words if _given_head(word.head, word.deprel) == 0]
    if len(roots) > 1:
        message = (
            f"words {roots[0].id} and {roots[1].id} are both given as the root, and a tree has "
            "one. Correct one, or write _ for its HEAD and DEPREL."
        )
        raise InputError(message, sentence.source, roots[1].line)


def agreeing(scores: Floats, batch: Batch) -> Floats:
    """The score of each pair, with the arcs that contradict the batch's own cells forbidden."""
    narrowed, deprels = scores.copy(), batch["deprel"].values()
    given = list(map(_given_head, batch["head"].values(), deprels))
    for index, words in enumerate(batch.packing.slices):
        matrix, heads, labels = batch.packing.matrix(narrowed, index), given[words], deprels[words]
        matrix[:] = constrained(matrix, heads)
        free = [word for word, head in enumerate(heads, 1) if head is None]
        labelled = [word for word in free if labels[word - 1]]
        # A word that is labelled as a dependent is the root only if no other word can be.
        if 0 in heads or labelled != free:
            matrix[labelled, 0] = -np.inf
    return narrowed


def _given_head(head: int | None, deprel: str | None) -> int | None:
    return 0 if head is None and (deprel or "").lower() == ROOT else head
