"""The metrics of the CoNLL 2018 shared task (Zeman et al. 2018), from Tokens to BLEX,
and those of IWPT 2020 (Bouma et al. 2020) for enhanced graphs."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from twinarc.document import Sentence
from twinarc.relations import universal
from twinarc.scoring.alignment import Layout, align
from twinarc.scoring.score import Score

# What must agree on an aligned word for each metric to count it.
_WORD_METRICS = {
    "Words": (),
    "UPOS": ("upos",),
    "XPOS": ("xpos",),
    "UFeats": ("feats",),
    "AllTags": ("upos", "xpos", "feats"),
    "Lemmas": ("lemma",),
    "UAS": ("head",),
    "LAS": ("head", "relation"),
}
_CONTENT_WORD_METRICS = {
    "CLAS": ("head", "relation"),
    "MLAS": ("head", "relation", "upos", "feats", "function words"),
    "BLEX": ("head", "relation", "lemma"),
}
METRICS = ("Tokens", "Sentences", *_WORD_METRICS, *_CONTENT_WORD_METRICS)
ENHANCED_METRICS = ("ELAS", "EULAS")

_FUNCTION_RELATIONS = frozenset("aux case cc clf cop det mark".split())
_CONTENT_RELATIONS = frozenset(
    "acl advcl advmod amod appos ccomp compound conj csubj dep discourse dislocated expl fixed "
    "flat goeswith iobj list nmod nsubj nummod obj obl orphan parataxis reparandum root "
    "vocative xcomp".split()
)
_UNIVERSAL_FEATURES = frozenset(
    "Abbr Animacy Aspect Case Definite Degree Evident Foreign Gender Mood NumType Number Person "
    "Polarity Polite Poss PronType Reflex Tense VerbForm Voice".split()
)
_ROOT, _UNALIGNED = -1, -2


def evaluate(gold: Iterable[Sentence], system: Iterable[Sentence]) -> dict[str, Score]:
    """Score one analysis against another of the same text. Their segmentation may differ."""
    expected, found = Layout(gold), Layout(system)
    pairs = align(expected, found)
    itself = {index: index for index in range(len(expected.words))}
    gold_words = _describe(expected, itself)
    system_words = _describe(found, pairs)

    scores = {
        name: Score.of(set(theirs), set(ours))
        for name, theirs, ours in (
            ("Tokens", expected.tokens, found.tokens),
            ("Sentences", expected.sentences, found.sentences),
        )
    }
    agreements = [_agreement(gold_words[g], system_words[s]) for s, g in pairs.items()]
    for name, needed in _WORD_METRICS.items():
        correct = sum(agreed.issuperset(needed) for agreed in agreements)
        scores[name] = Score(correct, len(gold_words), len(system_words))
    totals = [
        sum(word["relation"] in _CONTENT_RELATIONS for word in words)
        for words in (gold_words, system_words)
    ]
    for name, needed in _CONTENT_WORD_METRICS.items():
        correct = sum("content" in agreed and agreed.issuperset(needed) for agreed in agreements)
        scores[name] = Score(correct, *totals)
    if any(placed.word.deps for placed in expected.words):
        for name, subtypes in zip(ENHANCED_METRICS, (True, False), strict=True):
            theirs, ours = _edges(expected, itself, subtypes), _edges(found, pairs, subtypes)
            # The official scorer counts every matching pair, even of edges made equal by EULAS.
            correct = sum(count * ours[edge] for edge, count in theirs.items())
            scores[name] = Score(correct, theirs.total(), ours.total())
    return scores


def _edges(layout: Layout, gold_index: dict[int, int], subtypes: bool) -> Counter[object]:
    """Enhanced edges between words. Those of empty nodes are not scored."""
    edges: Counter[object] = Counter()
    for index, placed in enumerate(layout.words):
        for head, label in placed.word.enhanced:
            if isinstance(head, int):
                parent = gold_index.get(placed.offset + head - 1, _UNALIGNED) if head else _ROOT
                steps = label if subtypes else re.sub(":[^>]*", "", label)
                edges[gold_index.get(index, _UNALIGNED), parent, steps] += 1
    return edges


def _describe(layout: Layout, gold_index: dict[int, int]) -> list[dict[str, object]]:
    """Each word's comparable properties. Other words are named by their gold index."""
    described: list[dict[str, object]] = []
    function_words: list[list[object]] = [[] for _ in layout.words]
    for index, placed in enumerate(layout.words):
        word = placed.word
        relation = universal(word.deprel or "_")
        features = (word.feats or "").split("|")
        feats = sorted(f for f in features if f.partition("=")[0] in _UNIVERSAL_FEATURES)
        head = None if word.head is None else _ROOT
        if word.head:
            parent = placed.offset + word.head - 1
            head = gold_index.get(parent, _UNALIGNED)
            if relation in _FUNCTION_RELATIONS:
                child = (gold_index.get(index, _UNALIGNED), relation, word.upos, feats)
                function_words[parent].append(child)
        described.append(
            {
                "upos": word.upos,
                "xpos": word.xpos,
                "feats": feats,
                "lemma": word.lemma,
                "head": head,
                "relation": relation,
                "function words": function_words[index],
            }
        )
    return described


def _agreement(gold: dict[str, object], system: dict[str, object]) -> set[str]:
    agreed = {name for name, value in gold.items() if system[name] == value}
    if gold["lemma"] is None:  # the shared task accepts any lemma where gold has none
        agreed.add("lemma")
    if gold["head"] is None:  # two missing heads are not a correct attachment
        agreed.discard("head")
    if gold["relation"] in _CONTENT_RELATIONS:
        agreed.add("content")
    return agreed
