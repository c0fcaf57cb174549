"""Changing training sentences into kinds that treebanks lack: capitals, headlines and orders.

The changes read only universal tags, features and relations, so they serve any language.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from twinarc.document import Sentence, Token, Word
from twinarc.entities import EntitySpan, entity_spans, set_entity_spans
from twinarc.relations import universal
from twinarc.settings.training import AugmentationSettings
from twinarc.training.data.inflection import Inflector

_MINOR_WORDS = ("ADP", "CCONJ", "DET", "PART")  # which many titles leave in lower case
_NOUNS = ("NOUN", "PROPN")
# What a clause or a phrase keeps when it is cut down.
_IN_CLAUSE = ("obj", "iobj", "obl", "xcomp", "compound", "advmod")
_IN_PHRASE = ("amod", "case", "compound", "det", "fixed", "flat", "mark", "nmod", "nummod")
_NEEDED = ("ccomp", "expl", "goeswith")  # without which the rest would not stand
_LONGEST_CLAUSE = 12


class Augmenter:
    """Makes changed copies of sentences. ``treebank`` shows how verbs are inflected."""

    def __init__(self, treebank: Sequence[Sentence], seed: int) -> None:
        words = [word for sentence in treebank for word in sentence.words]
        present = {"Mood": "Ind", "Tense": "Pres", "Person": "3"}
        self._present = {n: Inflector(words, present | {"Number": n}) for n in ("Sing", "Plur")}
        self._imperative = Inflector(words, {"Mood": "Imp"})
        self._random = random.Random(seed)

    def copies(
        self, sentences: Iterable[Sentence], shares: AugmentationSettings
    ) -> Iterator[Sentence]:
        changes: list[tuple[float, Callable[[Sentence], Iterable[Sentence]]]] = [
            (shares.title_case, lambda sentence: [self._in_title_case(sentence)]),
            (shares.upper_case, lambda sentence: [_recased(sentence, str.upper)]),
            (shares.lower_case, lambda sentence: [_recased(sentence, str.lower)]),
            (shares.headlines, self.headlines),
            (shares.imperatives, self.imperatives),
        ]
        for sentence in sentences:
            for share, change in changes:
                if self._chance(share):
                    yield from change(sentence)

    def headlines(self, sentence: Sentence) -> Iterator[Sentence]:
        """Each clause with a noun as its subject, cut down and in the present tense.

        Most lose their articles and gain capitals, and some stay plain sentences. A noun phrase
        goes with some, so that the model does not learn to find a verb in every title.
        """
        for verb, rest in _clauses(sentence):
            subject = next((w for w in verb.children if w.deprel == "nsubj"), None)
            if subject is None or subject.upos not in _NOUNS or not rest:
                continue
            inflector = self._present.get(subject.features.get("Number", ""))
            if not inflector or not (present := inflector(verb)):
                continue
            words = [present, *_phrase(subject), *rest]
            if self._chance(0.3):
                yield from _excerpt(words, _full_stop(sentence))
            else:
                yield from map(self._as_title, _excerpt(_without_articles(words)))
                nouns = [
                    _without_articles(_phrase(w))
                    for w in words
                    if w.upos == "NOUN" and w.head == verb.id
                ]
                longest = max(nouns, key=len, default=[])
                bare = [w for w in longest if (w.head, w.deprel) != (longest[0].id, "case")]
                if len(bare) > 2 and self._chance(0.5):
                    yield from map(self._as_title, _excerpt(bare))

    def imperatives(self, sentence: Sentence) -> Iterator[Sentence]:
        """Each clause with a noun as its object, as an order. Half lose their articles."""
        for verb, rest in _clauses(sentence):
            has_object = any(w.deprel == "obj" and w.upos == "NOUN" for w in verb.children)
            if has_object and (order := self._imperative(verb)):
                words = [order, *(_without_articles(rest) if self._chance(0.6) else rest)]
                yield from _excerpt(words, _full_stop(sentence) if self._chance(0.7) else None)

    def _chance(self, share: float) -> bool:
        return self._random.random() < share

    def _as_title(self, sentence: Sentence) -> Sentence:
        if self._chance(0.55):
            return self._in_title_case(sentence)
        return _recased(sentence, str.upper) if self._chance(0.45) else sentence

    def _in_title_case(self, sentence: Sentence) -> Sentence:
        minor, copy = _MINOR_WORDS if self._chance(0.6) else (), sentence.copy()
        for word, *_ in (token.words for token in copy.tokens):
            if word.id == 1 or word.upos not in minor:
                word.form = _with_capital(word.form)
        return copy


def _recased(sentence: Sentence, recase: Callable[[str], str]) -> Sentence:
    copy = sentence.copy()
    for word in copy.words:
        word.form = recase(word.form)
    return copy


def _with_capital(form: str) -> str:
    return form[0].upper() + form[1:]


def _clauses(sentence: Sentence) -> Iterator[tuple[Word, list[Word]]]:
    """Each verb that can stand alone, with the words of its complements and modifiers."""
    for verb in sentence.words:
        relations = {word.deprel or "" for word in verb.children}
        if (
            verb.upos == "VERB"
            and universal(verb.deprel or "")
            in ("root", "conj", "ccomp", "advcl", "xcomp", "parataxis")
            and verb.features.get("Voice") != "Pass"
            and not any(r in _NEEDED or r.endswith(":pass") for r in relations)
            and not any("Polarity=Neg" in (word.feats or "") for word in verb.children)
        ):
            # An adverb before the verb mostly ties the clause to others.
            kept = [w for w in verb.children if universal(w.deprel or "") in _IN_CLAUSE]
            kept = [w for w in kept if w.id > verb.id or w.deprel in ("obj", "iobj")]
            if not any(
                "PronType=Int" in (w.feats or "") or "PronType=Rel" in (w.feats or "") for w in kept
            ):
                yield verb, [word for child in kept for word in _phrase(child)]


def _phrase(head: Word) -> list[Word]:
    """The word, then what it keeps of its subtree: no clause, conjunct or mark but a hyphen."""
    wanted = (*_IN_PHRASE, *(_IN_CLAUSE if head.upos == "VERB" else ("advmod",)))
    kept = [
        word
        for word in head.children
        if universal(word.deprel or "") in (*wanted, "cop")
        or (word.form == "-" and word.token and not word.token.space_after)
    ]
    return [head, *(word for child in kept for word in _phrase(child))]


def _without_articles(words: Sequence[Word]) -> list[Word]:
    return [word for word in words if "PronType=Art" not in (word.feats or "")]


def _full_stop(sentence: Sentence) -> Word | None:
    last = sentence.words[-1]
    return last if last.form in (".", "。") else None


def _excerpt(words: Sequence[Word], stop: Word | None = None) -> Iterator[Sentence]:
    """A sentence of these words under the first, unless it is long or a word lacks its head.

    It teaches no enhanced graph, whose labels would need the words that are gone.
    """
    ordered = sorted(words, key=lambda word: word.id)
    ordered += [replace(stop, head=words[0].id)] if stop else []
    ids: dict[int | None, int] = {word.id: place for place, word in enumerate(ordered, 1)}
    if len(words) > _LONGEST_CLAUSE or any(word.head not in ids for word in words[1:]):
        return
    copies = [
        replace(word, id=ids[word.id], head=ids.get(word.head, 0), deps=None, misc=None)
        for word in ordered
    ]
    for word, old in zip(copies, ordered, strict=True):
        if old is words[0]:
            word.head, word.deprel = 0, "root"
        if old.id == 1 and (word.lemma or "").islower():
            word.form = word.form.lower()
    copies[0].form = _with_capital(copies[0].form)
    excerpt = Sentence([Token(word.form, [word]) for word in copies])
    if isinstance(whole := words[-1].sentence, Sentence) and whole.entities_sought:
        _carry_entities(whole, excerpt, ids)
    yield excerpt


def _carry_entities(whole: Sentence, excerpt: Sentence, ids: Mapping[int | None, int]) -> None:
    """Mark the entities that an excerpt keeps. If it has cut one, it teaches none."""
    spans = []
    for start, stop, label in entity_spans(whole.tokens):
        kept = [ids[id] for id in range(start + 1, stop + 1) if id in ids]
        if 0 < len(kept) < stop - start:
            return
        if kept:
            spans.append(EntitySpan(kept[0] - 1, kept[-1], label))
    set_entity_spans(excerpt.tokens, spans)
    excerpt.entities_sought = True
