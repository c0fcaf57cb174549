"""UAS and LAS as papers on the Penn treebanks give them: whole labels, and no punctuation."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from twinarc.document import Sentence
from twinarc.scoring.score import Score
from twinarc.scoring.verdicts import Verdict, labelled_score, tree_verdicts, unlabelled_score

LENGTH_BOUNDARY = 24  # about the mean length in the Penn Treebank


def evaluate_no_punct(
    gold: Sequence[Sentence], system: Iterable[Sentence], *, boundary: int = LENGTH_BOUNDARY
) -> dict[str, Score]:
    """``UAS`` and ``LAS``, then both for sentences under ``boundary`` words and for the rest."""
    verdicts = tree_verdicts(gold, system, no_punct=True)
    shares = {
        "": verdicts,
        f" n<{boundary}": [v for v in verdicts if v.sentence_length < boundary],
        f" n>={boundary}": [v for v in verdicts if v.sentence_length >= boundary],
    }
    return {
        name + suffix: score
        for suffix, share in shares.items()
        if share or not suffix
        for name, score in attachment_scores(share).items()
    }


def attachment_scores(verdicts: Sequence[Verdict]) -> dict[str, Score]:
    return {"UAS": unlabelled_score(verdicts), "LAS": labelled_score(verdicts)}


def label_accuracy(gold: Sequence[Sentence], system: Iterable[Sentence]) -> Score:
    """Of the words with the right head, punctuation apart, those with the right label."""
    return labelled_score([v for v in tree_verdicts(gold, system, no_punct=True) if v.attached])
