"""The lemmas that a form may have under its tag: looked up if known, and otherwise guessed."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from math import log
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from twinarc.document import Word
from twinarc.formats.lexicon import LexiconEntry
from twinarc.tasks.known_words import known_words
from twinarc.tasks.lemmas.edit_scripts import CACHED_FORMS, CASINGS, LONGEST_EDITED, Casing
from twinarc.tasks.lemmas.endings import (
    NO_EDIT,
    Endings,
    edit_between,
    edit_chances,
    edited,
    learn_endings,
    longest_ending,
    takes_out_mark,
)
from twinarc.tasks.lemmas.evidence import (
    Witness,
    irregular_verb_lead,
    learn_particles,
    learn_weights,
    weighed,
)
from twinarc.tasks.lemmas.spelling import (
    before_suffix,
    capitals,
    is_acronym,
    learn_acronym_tags,
    learn_joints,
    learn_suffix_marks,
    without_stress,
)
from twinarc.tasks.quotes import lookup_form, plain_letters, plain_quotes

_INFLECTED_SHARE = 0.3  # of a tag's distinct forms differ from their lemma, or the tag is a base
# In log odds, chosen on English dev data.
_KNOWN_LEMMA = 5.0  # the lead of a lemma that exists
_KNOWN_CASE = 2.0  # and more if it has these capitals
_KNOWN_FORM = 3.0  # and more again if this very spelling had it
_KNOWN_ELSEWHERE = 2.5  # the lead of one that exists under another tag
_BLOCKED = -3.0  # "fined" is hardly from "fin", which is known to give "finned"
_RIVALS_WITHIN = 5.0  # no context makes up for more
_FREQUENCY_WEIGHT = 0.6
_FAR_RARER = 3  # times
_CERTAIN, _LIKELY = 0.9, 0.5
_UNLIKELIEST = 1e-4
_RARE_COUNT = 0.02  # stands for a count of 0
_HELD_OUT_OF = 3  # one in so many of the forms that were seen once
_FEWEST_HELD_OUT, _MOST_HELD_OUT = 200, 2000
_MOST_FOR_PARTICLES = 20_000
_MISTAGGED_OF = 10
_SHARPNESS = 6.0  # of weighed evidence, against a classifier that cannot see the known words


class Tag(NamedTuple):
    upos: str
    xpos: str
    feats: str

    @classmethod
    def of(cls, word: Word) -> Tag:
        return cls(word.upos or "", word.xpos or "", word.feats or "")

    @property
    def key(self) -> str:
        return " ".join(self)


_NO_TAG = Tag("", "", "")


class Dictionary(Struct, frozen=True, dict=True, omit_defaults=True):
    """What the treebank and a lexicon say about lemmas, as counts.

    A *slot* is a UPOS tag, with ``+`` where the whole tag marks an inflected form: "saw" is "see"
    in ``VERB+`` and "saw" in ``VERB``. ``forms`` counts, by lookup form, each slot, spelling and
    lemma that were seen together, with tabs between. ``lemmas`` goes by UPOS tag, ``endings`` by
    slot, ``edits`` by whole tag, and ``casings`` by that and the form's kind of capitals. Without
    ``tagged``, every word has the empty tag.

    ``language`` names the known words that are asked about any other form, and ``weights`` says
    what their evidence is worth. Without one, an acronym keeps its capitals under ``acronym_tags``.
    """

    tagged: bool
    forms: dict[str, dict[str, int]]
    lemmas: dict[str, dict[str, int]]
    endings: dict[str, Endings]
    edits: dict[str, dict[str, int]]
    casings: dict[str, dict[Casing, int]]
    suffix_marks: tuple[str, ...] = ()
    joints: tuple[str, ...] = ()
    language: str = ""
    particles: tuple[str, ...] = ()
    weights: dict[str, float] = {}
    acronym_tags: tuple[str, ...] = ()

    @classmethod
    def learn(
        cls,
        words: Sequence[Word],
        lexicon: Iterable[LexiconEntry],
        tagged: bool,
        language: str = "",
    ) -> Dictionary:
        """With a ``language``, its known words are weighed on some words that are held out."""
        plain = (lambda text: without_stress(plain_letters(text))) if language else plain_letters
        seen = Counter(
            (plain(w.form), plain(w.lemma), Tag.of(w) if tagged else _NO_TAG)
            for w in words
            if w.lemma and len(w.form) <= LONGEST_EDITED and not _is_first_part(w)
        )
        entries = list(lexicon)
        learned = cls._of_counts(seen, entries, tagged)
        if not (language and known_words(language)):
            pairs = [*(each[:2] for each in seen), *(entry[:2] for entry in entries)]
            ordinary = {lemma.lower() for form, lemma in pairs if not is_acronym(form)}
            spellings = {(form, lemma, tag.upos) for form, lemma, tag in seen}
            return replace(learned, acronym_tags=learn_acronym_tags(spellings, ordinary))
        forms = Counter(lookup_form(word.form) for word in words)
        rare = [each for each in seen if forms[lookup_form(each[0])] == 1]
        held = rare[:: max(_HELD_OUT_OF, len(rare) // _MOST_HELD_OUT)]
        if len(held) < _FEWEST_HELD_OUT:
            return replace(learned, language=language)
        particles = learn_particles(language, (each[:2] for each in rare[:_MOST_FOR_PARTICLES]))
        rest = cls._of_counts(seen - Counter(held), entries, tagged)
        rest = replace(rest, language=language, particles=particles)
        cases = []
        for number, (form, lemma, tag) in enumerate(held):
            # A tagger errs on such words, and the weights must allow for that.
            given = tag if number % _MISTAGGED_OF else held[number - len(held) // 2][2]
            guesses = rest._treebank_candidates(form, given)
            cases.append((rest._witness.evidence(form, given, guesses), lemma))
        return replace(
            learned, language=language, particles=particles, weights=learn_weights(cases)
        )

    @classmethod
    def _of_counts(
        cls, seen: Counter[tuple[str, str, Tag]], lexicon: Iterable[LexiconEntry], tagged: bool
    ) -> Dictionary:
        spellings = {(form, lemma) for form, lemma, _ in seen}
        marks, joints = learn_suffix_marks(spellings), learn_joints(spellings)
        learned = cls(tagged, {}, {}, {}, {}, {}, suffix_marks=marks, joints=joints)
        pairs: dict[str, set[tuple[str, str]]] = defaultdict(set)

        def add_form(slot: str, form: str, lemma: str, count: int) -> None:
            _add(learned.forms, lookup_form(form), f"{slot}\t{plain_quotes(form)}\t{lemma}", count)
            if count:
                pairs[slot].add((lookup_form(form), lemma.lower()))

        for form, lemma, tag in seen:
            _add(learned.edits, tag.key, edit_between(form, lemma))
            _add(learned.casings, f"{tag.key} {capitals(form)}", _casing(form, lemma))
        for form, lemma, upos, count in lexicon:
            own = learned.lemmas.setdefault(upos * tagged, {})
            own[lemma] = max(own.get(lemma, 0), count)
            if form != lemma:
                add_form(f"{upos * tagged}+", form, lemma, 1)
        for (form, lemma, tag), count in seen.items():
            _add(learned.lemmas, tag.upos, lemma, count)
            # A slip for another word, as "loose" for "lose", must not hide that word's own lemma.
            add_form(learned._slot(tag), form, lemma, 0 if "Typo=Yes" in tag.feats else count)
        learned.endings.update({slot: learn_endings(own) for slot, own in pairs.items()})
        return learned

    @cached_property
    def _base_tags(self) -> set[str]:
        return {
            key
            for key, edits in self.edits.items()
            if self.tagged and edits.get(NO_EDIT, 0) > (1 - _INFLECTED_SHARE) * sum(edits.values())
        }

    def _slot(self, tag: Tag) -> str:
        return tag.upos if tag.key in self._base_tags else f"{tag.upos}+"

    @cached_property
    def _slots(self) -> Callable[[Tag], tuple[str, str]]:
        """A tag's slot, and that of a lexicon which gives no tag."""

        def slots(tag: Tag) -> tuple[str, str]:
            slot = self._slot(tag)
            return slot, slot.removeprefix(tag.upos) or slot

        return lru_cache(CACHED_FORMS)(slots)

    def knows(self, form: str) -> bool:
        """Whether the treebank or the lexicon has this word, in any capitals."""
        key = form.lower()
        return key in self.forms or self._is_lemma(key)

    def candidates(self, form: str, tag: Tag) -> dict[str, float]:
        """The lemmas that are worth weighing in context, each with its log odds so far."""
        tag = tag if self.tagged else _NO_TAG
        found = self._candidates(without_stress(form) if self.language else form, tag)
        if tag.upos in self.acronym_tags and is_acronym(form):
            lemma = self._acronym_lemma(form, max(found, key=found.__getitem__), tag)
            return {lemma: 0} if lemma else found
        return found

    def _acronym_lemma(self, form: str, guess: str, tag: Tag) -> str | None:
        """The guess in the form's own capitals, or ``None`` for an ordinary word in capitals."""
        own, stem = self.lemmas.get(tag.upos, {}), form[: len(guess)]
        if stem.lower() != guess.lower():
            return None
        if form in own:
            return form
        if stem not in own and self._is_lemma(guess.lower(), guess.capitalize()):
            return None
        # An ending is in lower case: "GPUs", but "GPS".
        return form if form.isupper() and form.isalnum() and stem not in own else stem

    def _candidates(self, form: str, tag: Tag) -> dict[str, float]:
        if not (self.language or self.suffix_marks) or self._has_form(form, tag):
            return self._treebank_candidates(form, tag)
        if stem := before_suffix(form, self.suffix_marks):
            return {stem: 0}
        guesses = self._treebank_candidates(form, tag)
        if not self.language:
            return guesses
        evidence = self._witness.evidence(form, tag, guesses)
        return _close_rivals(
            {
                lemma: _SHARPNESS * (weighed(own, self.weights) + irregular_verb_lead(own, tag))
                for lemma, own in evidence.items()
            }
        )

    def inflects(self, tag: Tag) -> bool:
        """Whether the forms of a tag often differ from their lemmas."""
        return tag.key not in self._base_tags

    def casing_odds(self, form: str, tag: Tag, lemma: str) -> float:
        """log P(the lemma's kind of capitals | the tag, the form's kind)"""
        counts = self._casings_by_upos.get((tag.upos, capitals(form)), Counter())
        casing = _casing(form, lemma)
        return log((counts[casing] + (casing in ("keep", "lower")) + 0.1) / (counts.total() + 2))

    @cached_property
    def _casings_by_upos(self) -> dict[tuple[str, str], Counter[Casing]]:
        counts: dict[tuple[str, str], Counter[Casing]] = defaultdict(Counter)
        for key, own in self.casings.items():
            counts[key.partition(" ")[0], key.rpartition(" ")[2]].update(own)
        return dict(counts)

    @cached_property
    def _witness(self) -> Witness:
        return Witness(self)

    def _has_form(self, form: str, tag: Tag) -> bool:
        return any(entry.times for entry in self._entries(lookup_form(form), self._slots(tag)))

    def _treebank_candidates(self, form: str, tag: Tag) -> dict[str, float]:
        key, slots = lookup_form(form), self._slots(tag)
        known = self._entries(key, slots)
        if not (known or form.isupper() or self.lemmas.get(tag.upos, {}).get(key)):
            # The tag misses an inflection, as in "cacti" taken for a singular.
            known = self._entries(key, (f"{slots[0]}+",))
        if not known and form.islower() and (lemma := self._untagged_inflection(key, tag)):
            return {lemma: 0}
        if len(known) > 1 and all(entry.times == 1 for entry in known):
            known = self._of_common_lemmas(known, tag)
        if len(known) == 1 and known[0].times and form == known[0].spelling == form.lower():
            return {known[0].lemma: 0}
        stems = [pair for entry in known for pair in entry.stems(form)]
        if not any(entry.times for entry in known):
            stems += self._guessed(form, key, tag, slots[0])
        spelled = {entry.lemma for entry in known if entry.spelling == plain_quotes(form)}
        own, untagged = self.lemmas.get(tag.upos, {}), self.lemmas.get("", {})
        casings, found = self._casing_odds(tag, capitals(form)), dict[str, float]()
        for stem, odds in stems:
            for recase, casing_odds in casings:
                lemma = recase(stem)
                total = odds + casing_odds + _KNOWN_FORM * (lemma in spelled)
                total += _KNOWN_CASE * (lemma in own or lemma in untagged)
                if lemma not in found or total > found[lemma]:
                    found[lemma] = total
        return _close_rivals(found)

    def _untagged_inflection(self, key: str, tag: Tag) -> str | None:
        """The known lemma of a form that is none itself, and that its tag says is not inflected.

        "empanadas" may be taken for a singular, and "septa" for a name.
        """
        if self.language or self.inflects(tag):
            return None
        if self._is_lemma(key, key.capitalize()):
            return None
        upos = "NOUN" if tag.upos == "PROPN" else tag.upos
        if listed := self._entries(key, (f"{upos}+",)):
            return listed[0].lemma
        chances = edit_chances(self.endings.get(f"{tag.upos}+", {}), key)
        stems = (edited(key, edit) for edit, chance in chances.items() if chance > _LIKELY)
        return next((stem for stem in stems if stem in self.lemmas.get(tag.upos, {})), None)

    def _entries(self, key: str, slots: tuple[str, ...]) -> list[_Entry]:
        entries = []
        for cells, times in self.forms.get(key, {}).items():
            slot, spelling, lemma = cells.split("\t")
            if slot in slots:
                entries.append(_Entry(spelling, lemma, times))
        return entries

    def _of_common_lemmas(self, entries: list[_Entry], tag: Tag) -> list[_Entry]:
        """Of rivals that a lexicon merely lists, as "leaf" and "leave", those not far rarer."""
        own = self.lemmas.get(tag.upos, {})
        counts = {entry: own.get(entry.lemma, 0) + 1 for entry in entries}
        return [entry for entry in entries if _FAR_RARER * counts[entry] > max(counts.values())]

    def _guessed(self, form: str, key: str, tag: Tag, slot: str) -> Iterator[tuple[str, float]]:
        """What each productive edit makes of the form, by its ending and by its whole tag."""
        edits = self._edit_odds(tag, longest_ending(self.endings.get(slot, {}), key))
        guesses = [(stem, edit, odds) for edit, odds in edits if (stem := edited(form, edit))]
        leads = [self._known_lead(stem, tag) for stem, _, _ in guesses]
        # A model with known words weighs other tags' lemmas itself.
        if not (any(leads) or self.language) and self.inflects(tag):
            leads = [
                _KNOWN_ELSEWHERE if edit != NO_EDIT and self._is_lemma(stem.lower()) else 0
                for stem, edit, _ in guesses
            ]
        for (stem, edit, odds), lead in zip(guesses, leads, strict=True):
            blocked = edit != NO_EDIT and (slot, stem.lower(), key[-2:]) in self._filled
            yield stem, odds + lead - _KNOWN_LEMMA + _BLOCKED * blocked

    def _known_lead(self, stem: str, tag: Tag) -> float:
        """More log odds for a lemma of the tag. A compound inflects as its last part does."""
        own, untagged = self.lemmas.get(tag.upos, {}), self.lemmas.get("", {})
        for lemma in (stem, stem.lower(), stem.lower().rpartition("-")[2]):
            if (count := own.get(lemma, untagged.get(lemma))) is not None:
                return _KNOWN_LEMMA + _frequency(count)
        return 0

    def _is_lemma(self, *spellings: str) -> bool:
        """Whether any tag has one of these."""
        return any(each in own for own in self.lemmas.values() for each in spellings)

    @cached_property
    def _edit_odds(self) -> Callable[[Tag, str], list[tuple[str, float]]]:
        def odds(tag: Tag, ending: str) -> list[tuple[str, float]]:
            endings, own = self.endings.get(self._slot(tag), {}), self.edits.get(tag.key, {})
            overall, total = edit_chances(endings, ""), sum(own.values()) + len(own) + 1
            chances = {
                edit: chance * (own.get(edit, 0) / overall.get(edit, 1) + len(own) + 1) / total
                for edit, chance in edit_chances(endings, ending).items()
                # A mark goes only from where it was seen: "3,400" is 3400, but "3,40" is not 340.
                if not takes_out_mark(edit) or edit in ending or chance > _CERTAIN
            }
            return [(e, log(c)) for e, c in chances.items() if c > _UNLIKELIEST or e == NO_EDIT]

        return lru_cache(CACHED_FORMS)(odds)

    @cached_property
    def _filled(self) -> set[tuple[str, str, str]]:
        """Each slot, lemma and pair of last letters that some inflected form has already."""
        return {
            (entry.partition("\t")[0], entry.rpartition("\t")[2], key[-2:])
            for key, entries in self.forms.items()
            for entry, count in entries.items()
            if count and "+\t" in entry
        }

    @cached_property
    def _casing_odds(self) -> Callable[[Tag, str], list[tuple[Callable[[str], str], float]]]:
        """The ways to recase a stem, for a form of that tag and kind of capitals."""

        def odds(tag: Tag, kind: str) -> list[tuple[Callable[[str], str], float]]:
            counts: dict[Casing, int] = {"keep": 1}
            counts |= self.casings.get(f"{tag.key} {kind}", {"lower": 1})
            total = sum(counts.values())
            return [(CASINGS[casing], log(count / total)) for casing, count in counts.items()]

        return lru_cache(CACHED_FORMS)(odds)


class _Entry(NamedTuple):
    spelling: str
    lemma: str
    times: int

    def stems(self, form: str) -> Iterator[tuple[str, float]]:
        """Its lemma, and that in the capitals of a form that has others."""
        odds = _frequency(self.times)
        yield self.lemma, odds
        if form != self.spelling:
            yield edited(form, edit_between(self.spelling, self.lemma)) or self.lemma, odds


def _close_rivals(found: dict[str, float]) -> dict[str, float]:
    least = max(found.values()) - _RIVALS_WITHIN
    return {lemma: odds for lemma, odds in found.items() if odds > least}


def _is_first_part(word: Word) -> bool:
    """Whether a word was wrongly written apart. Its first part then has the whole one's lemma."""
    is_typo = "Typo=Yes" in (word.feats or "")
    return is_typo and any(child.deprel == "goeswith" for child in word.children)


def _frequency(count: int) -> float:
    return _FREQUENCY_WEIGHT * log(count + _RARE_COUNT)


def _casing(form: str, lemma: str) -> Casing:
    """How the form's capitals become the lemma's."""
    if capitals(form) == capitals(lemma):
        return "keep"
    return next((casing for casing, recase in CASINGS.items() if recase(lemma) == lemma), "keep")


def _add(table: dict[str, Any], group: str, item: str, count: int = 1) -> None:
    counts = table.setdefault(group, {})
    counts[item] = counts.get(item, 0) + count
