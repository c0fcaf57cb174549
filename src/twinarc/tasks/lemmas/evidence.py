"""The lemma of a form that the treebank lacks, from known words and from the treebank's guesses.

A list of known words gives one lemma for a form, whatever its tag, and in its own conventions. So
each candidate is described by its evidence, and each treebank learns what that is worth.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from math import log
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from twinarc.tasks.known_words import known_words
from twinarc.tasks.lemmas.spelling import bare, capitals
from twinarc.tasks.quotes import lookup_form

if TYPE_CHECKING:
    from twinarc.tasks.lemmas.dictionary import Dictionary, Tag

Evidence: TypeAlias = dict[str, float]

# In log odds. A treebank's own weights are drawn towards these.
USUAL_WEIGHTS = {
    "guess": 0.5,  # the odds by the form's ending, behind the best guess
    "not guessed": -1.0,
    "listed": 4.0,  # the known words give it for the form
    "listed as written": 0.0,  # in these very capitals
    "listed for the last part": 2.0,
    "listed without a particle": 3.0,
    "listed, and no guess is a word": 3.0,
    "listed, unchanged": 0.0,
    "listed, unchanged, inflected": -1.5,
    "listed for a name": -1.5,
    "unchanged name": 0.5,
    "word": 1.0,  # it is a known word's lemma
    "lemma of the tag": 1.0,
    "lemma of another tag": 0.0,
    "ending": 0.5,  # log P(tag | the lemma's last letters)
    "form under another tag": 2.0,
    "casing": 0.7,
    "respelled": 1.0,  # as the treebank spells it
    "compound": -2.0,
    "compound, seen first part": 1.5,
    "compound, seen last part": 1.5,
    "compound, last part is a lemma": 0.5,
    "compound, first part is a word": 0.5,
    "compound, shortest part": 0.3,
}
_MOST_GUESSES = 5
_WORST_GUESS = -6.0
_SHORTEST_PART = 3
_SHORTEST_LAST_FORM = 4
_LONGEST_PARTICLE = 5
_FEWEST_WITH_PARTICLE = 4
_ENDING = 3  # letters
_IRREGULAR_LEAD, _FITTING_ENDING = 2.0, -1.0
_PULL = 1.5  # of the usual weights, as a Gaussian's precision
_NEWTON_STEPS = 25
_LONGEST_STEP = 0.4  # far from the best weights, a whole step would overshoot and diverge


class Witness:
    """Gathers the evidence for a form's possible lemmas."""

    def __init__(self, dictionary: Dictionary) -> None:
        self._dictionary = dictionary
        self._known = known_words(dictionary.language)
        self._bare = partial(bare, joints=dictionary.joints)

    def evidence(self, form: str, tag: Tag, guesses: Mapping[str, float]) -> dict[str, Evidence]:
        """Each candidate's. ``guesses`` has the log odds that the treebank alone gives."""
        best = sorted(guesses, key=guesses.__getitem__, reverse=True)[:_MOST_GUESSES]
        found = {lemma: {"guess": guesses[lemma] - guesses[best[0]]} for lemma in best}
        for lemma, evidence in self._proposals(form, tag):
            unguessed = {"guess": _WORST_GUESS, "not guessed": 1}
            for cased in dict.fromkeys((lemma, lemma.lower(), _cased_like(form, lemma))):
                found[cased] = found.get(cased, unguessed) | evidence
        for lemma, evidence in found.items():
            evidence |= self._of_lemma(form, tag, lemma)
        # An irregular form, such as "drank", gives only guesses that are no words.
        if not any(found[lemma]["word"] and lemma.lower() != form.lower() for lemma in best):
            for lemma, evidence in found.items():
                if "listed" in evidence and lemma.lower() != form.lower() and tag.upos != "PROPN":
                    evidence["listed, and no guess is a word"] = self._dictionary.inflects(tag)
        for lemma, evidence in list(found.items()):
            for spelled, more in self._respellings(lemma):
                found[spelled] = evidence | found.get(spelled, {}) | more
        return found

    def _proposals(self, form: str, tag: Tag) -> Iterator[tuple[str, Evidence]]:
        key = lookup_form(form)
        for cells, times in self._dictionary.forms.get(key, {}).items():
            if times:
                yield cells.rpartition("\t")[2], {"form under another tag": 1}
        spellings = dict.fromkeys((form, key, key.capitalize()))
        listed = {own: lemma for own in spellings if (lemma := self._known.get(own))}
        for spelling, lemma in listed.items():
            is_unchanged = lemma.lower() == key
            evidence = {
                "listed": 1,
                "listed as written": spelling == form,
                "listed, unchanged": is_unchanged,
                "listed, unchanged, inflected": is_unchanged and self._dictionary.inflects(tag),
                "listed for a name": tag.upos == "PROPN" and not is_unchanged,
            }
            yield lemma, {name: 1 for name, holds in evidence.items() if holds}
        if listed:
            return
        for particle in filter(key.endswith, self._dictionary.particles):
            if shorter := self._known.get(key.removesuffix(particle)):
                yield shorter, {"listed without a particle": 1}
        if compound := self._by_last_part(form):
            yield compound, {"listed for the last part": 1}

    def _by_last_part(self, form: str) -> str | None:
        """The lemma of a compound, which inflects as its longest known last part does."""
        for cut in range(_SHORTEST_PART, len(form) - _SHORTEST_LAST_FORM + 1):
            last = form[cut:]
            if lemma := self._known.get(last) or self._known.get(last.capitalize()):
                return form[:cut] + (lemma if last[0].isupper() else lemma.lower())
        return None

    def _of_lemma(self, form: str, tag: Tag, lemma: str) -> Evidence:
        key = self._bare(lemma)
        tags, by_ending = self._tags.get(key, ()), self._tags_by_ending.get(key[-_ENDING:], {})
        return {
            "word": self._known.get(lemma) == lemma,
            "lemma of the tag": tag.upos in tags,
            "lemma of another tag": bool(tags) and tag.upos not in tags,
            "ending": log((by_ending.get(tag.upos, 0) + 0.3) / (sum(by_ending.values()) + 1)),
            "casing": self._dictionary.casing_odds(form, tag, lemma),
            "unchanged name": tag.upos == "PROPN" and lemma == form,
        }

    def _respellings(self, lemma: str) -> Iterator[tuple[str, Evidence]]:
        """The lemma with the treebank's joints or vowel signs."""
        if spelled := self._spellings.get(lemma.lower()):
            if spelled.lower() != lemma.lower():
                yield _cased_like(lemma, spelled), {"respelled": 1}
        elif self._dictionary.joints and lemma.isalpha():
            yield from self._compounds(lemma, self._dictionary.joints[0])

    def _compounds(self, lemma: str, joint: str) -> Iterator[tuple[str, Evidence]]:
        (firsts, lasts), spellings = self._parts, self._spellings
        for cut in range(2, len(lemma) - _SHORTEST_PART + 1):
            first, last = lemma[:cut].lower(), lemma[cut:]
            if first not in firsts and (cut < _SHORTEST_PART or first not in self._known):
                continue
            if last in lasts or last in spellings or self._known.get(last) == last:
                evidence: Evidence = {
                    "compound": 1,
                    "compound, seen first part": first in firsts,
                    "compound, seen last part": last in lasts,
                    "compound, last part is a lemma": last in spellings,
                    "compound, first part is a word": self._known.get(first) == first,
                    "compound, shortest part": min(cut, len(last), 6),
                }
                parts = firsts.get(first, first), spellings.get(last, last).lower()
                yield _cased_like(lemma, joint.join(parts)), evidence

    @cached_property
    def _tags(self) -> dict[str, set[str]]:
        """The UPOS tags of each bare lemma."""
        tags = defaultdict(set)
        for upos, lemmas in self._dictionary.lemmas.items():
            for lemma in lemmas:
                tags[self._bare(lemma)].add(upos)
        return dict(tags)

    @cached_property
    def _tags_by_ending(self) -> dict[str, dict[str, int]]:
        counts: dict[str, dict[str, int]] = defaultdict(Counter)
        for lemma, tags in self._tags.items():
            for upos in tags:
                counts[lemma[-_ENDING:]][upos] += 1
        return dict(counts)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """The commonest spelling of each bare lemma."""
        counted = (pair[::-1] for own in self._dictionary.lemmas.values() for pair in own.items())
        return {self._bare(lemma): lemma for _, lemma in sorted(counted)}

    @cached_property
    def _parts(self) -> tuple[dict[str, str], set[str]]:
        """What compounds start with, each bare with its spelling, and what they end with."""
        joint, firsts, lasts = self._dictionary.joints[0], dict[str, str](), set[str]()
        for lemma in map(str.lower, self._spellings.values()):
            *others, last = lemma.split(joint)
            if others:
                lasts.add(last)
                starts = (*others, joint.join(others), lemma)
                firsts |= {start.replace(joint, ""): start for start in starts}
        return firsts, lasts


def _cased_like(model: str, lemma: str) -> str:
    return lemma[0].upper() + lemma[1:] if capitals(model) == "title" else lemma


def weighed(evidence: Evidence, weights: Mapping[str, float]) -> float:
    """A candidate's log odds."""
    return sum(value * weights.get(name, USUAL_WEIGHTS[name]) for name, value in evidence.items())


def irregular_verb_lead(evidence: Evidence, tag: Tag) -> float:
    """More log odds for a verb's listed lemma that looks like a verb, if no guess is a word.

    This is not learned, since some treebanks have automatic lemmas that are no words either.
    """
    is_only_word = evidence.get("listed, and no guess is a word") and tag.upos in ("VERB", "AUX")
    return _IRREGULAR_LEAD if is_only_word and evidence["ending"] > _FITTING_ENDING else 0


def learn_particles(language: str, pairs: Iterable[tuple[str, str]]) -> tuple[str, ...]:
    """Endings without which an unlisted form is listed, with its lemma: Finnish ``-kin``."""
    known, counts = known_words(language), Counter[str]()
    for form, lemma in pairs:
        if (key := lookup_form(form)) not in known:
            cuts = range(max(_SHORTEST_PART, len(key) - _LONGEST_PARTICLE), len(key))
            counts.update([key[cut:] for cut in cuts if known.get(key[:cut]) == lemma][-1:])
    return tuple(ending for ending, count in counts.items() if count >= _FEWEST_WITH_PARTICLE)


def learn_weights(cases: Sequence[tuple[Mapping[str, Evidence], str]]) -> dict[str, float]:
    """The weights under which each case's right lemma is likeliest among its candidates."""
    cases = [(own, lemma) for own, lemma in cases if lemma in own and len(own) > 1]
    if not cases:
        return {}
    rows = [each for own, _ in cases for each in own.values()]
    x = np.array([[row.get(name, 0) for name in USUAL_WEIGHTS] for row in rows], float)
    is_right = np.array([each == lemma for own, lemma in cases for each in own])
    sizes = np.array([len(own) for own, _ in cases])
    starts = sizes.cumsum() - sizes
    weights = usual = np.array(list(USUAL_WEIGHTS.values()))
    for _ in range(_NEWTON_STEPS):
        odds = x @ weights
        chances = np.exp(odds - np.maximum.reduceat(odds, starts).repeat(sizes))
        chances /= np.add.reduceat(chances, starts).repeat(sizes)
        centred = x - np.add.reduceat(x * chances[:, None], starts).repeat(sizes, axis=0)
        gradient = centred[is_right].sum(axis=0) - _PULL * (weights - usual)
        curvature = centred.T @ (centred * chances[:, None]) + _PULL * np.eye(len(usual))
        step = np.linalg.solve(curvature, gradient)
        weights = weights + step / max(1, np.abs(step).max() / _LONGEST_STEP)
    return dict(zip(USUAL_WEIGHTS, weights.round(2).tolist(), strict=True))
