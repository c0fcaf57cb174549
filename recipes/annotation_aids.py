"""How well confidence, --keep and review work for a model, on a treebank's gold words."""

import argparse
import random

import numpy as np

import twinarc
from twinarc.evaluation.review import review

BINS = 10
CORRUPTED, LISTED = 100, 200


def universal(word: twinarc.Word) -> str:
    return word.deprel.partition(":")[0]


def bare(gold: twinarc.Document) -> twinarc.Document:
    copy = twinarc.Document([sentence.copy() for sentence in gold.sentences])
    for word in copy.words:
        word.head = word.deprel = None
    return copy


def calibration_error(confidence: np.ndarray, right: np.ndarray) -> float:
    bins = (confidence * BINS).astype(int).clip(max=BINS - 1)
    return np.abs(np.bincount(bins, confidence - right)).sum() / len(right)


def confidence_figures(gold: twinarc.Document, parsed: twinarc.Document) -> None:
    by_sentence = [
        [(a.head, universal(a)) == (b.head, universal(b)) for a, b in zip(*pair, strict=True)]
        for pair in zip(*([s.words for s in d.sentences] for d in (gold, parsed)), strict=True)
    ]
    right, confidence = np.concatenate(by_sentence), np.array([w.confidence for w in parsed.words])
    surest = np.argsort(-confidence, kind="stable")[: round(0.8 * len(right))]
    print(f"LAS {right.mean():.2%}, and on the surest 80% of words {right[surest].mean():.2%}")
    print(f"Calibration error of words {calibration_error(confidence, right):.4f}")
    whole = np.array([s.confidence for s in parsed.sentences]), np.array([*map(all, by_sentence)])
    print(f"Calibration error of sentences {calibration_error(*whole):.4f}")


def keep_figures(
    parser: twinarc.Parser, gold: twinarc.Document, free: twinarc.Document, chance: random.Random
) -> None:
    partial, heads = bare(gold), np.array([word.head for word in gold.words])
    given = np.zeros(len(heads), dtype=bool)
    given[chance.sample(range(len(heads)), len(heads) // 2)] = True
    for word, head, is_given in zip(partial.words, heads.tolist(), given, strict=True):
        word.head = head if is_given else None
    before, after = (
        np.array([word.head for word in document.words]) == heads
        for document in (free, parser(partial, keep=True))
    )
    print(f"Given heads kept: {after[given].sum():,} of {given.sum():,}")
    print(f"UAS on the other half: {before[~given].mean():.2%} to {after[~given].mean():.2%}")


def review_figures(parser: twinarc.Parser, dev: twinarc.Document, chance: random.Random) -> None:
    """A head becomes any other word of its sentence or the root, and a label any other label."""
    words = [word for word in dev.words if len(word.sentence.words) > 1]
    labels = sorted({word.deprel for word in words})
    corrupted = chance.sample(words, CORRUPTED)
    for word in corrupted:
        if chance.random() < 0.5:
            nodes = range(len(word.sentence.words) + 1)
            word.head = chance.choice([n for n in nodes if n not in (word.id, word.head)])
        else:
            word.deprel = chance.choice([label for label in labels if label != word.deprel])
    listed = {doubt.line for doubt in review(parser, dev.sentences)[:LISTED]}
    found = sum(word.line in listed for word in corrupted)
    print(f"Corruptions in review's first {LISTED} lines: {found} of {CORRUPTED}")


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("dev", help="CoNLL-U to corrupt and review")
    arguments.add_argument("test", help="CoNLL-U for confidence and --keep")
    arguments.add_argument("--model", default="en")
    arguments.add_argument("--seed", type=int, default=1)
    options = arguments.parse_args()
    parser, chance = twinarc.load(options.model, tasks="tree"), random.Random(options.seed)
    gold = twinarc.read(options.test)
    parsed = parser(bare(gold), confidence=True)
    confidence_figures(gold, parsed)
    keep_figures(parser, gold, parsed, chance)
    review_figures(parser, twinarc.read(options.dev), chance)


if __name__ == "__main__":
    main()
