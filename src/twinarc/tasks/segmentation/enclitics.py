"""Pronouns that are written onto a verb, as in Spanish ``escríbeme`` and Italian ``aiutami``."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, lru_cache

from msgspec import Struct

from twinarc.tasks.known_words import known_words

_WITHOUT_STRESS = str.maketrans("áéíóú", "aeiou")
_CACHED_FORMS = 1 << 14
_SHORTEST_VERB = 2
_LONGEST_MONOSYLLABLE = 3
_NON_FINITE = ("r", "ndo")


class Enclitics(Struct, frozen=True, dict=True, forbid_unknown_fields=True):
    """``pronouns`` has each run of them, such as ``me lo``.

    ``verbs`` has the endings of the forms that take them, each with the endings of its possible
    infinitives: ``iendo`` has ``er ir``. With ``marks_stress``, a verb that is not stressed on its
    last syllable has an accent before pronouns. ``language`` names the dictionary of known words.
    """

    pronouns: tuple[str, ...]
    verbs: dict[str, str]
    marks_stress: bool = False
    language: str = ""

    @cached_property
    def words(self) -> Callable[[str], tuple[str, ...] | None]:
        """The words of a form in lower case, if it is a known verb with pronouns."""
        return lru_cache(_CACHED_FORMS)(self._words)

    def may_follow(self, start: str, whole: str) -> bool:
        """Whether a form that is no known word itself begins with one that takes pronouns."""
        known = known_words(self.language)
        return start.endswith(tuple(self.verbs)) and start in known and whole not in known

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        runs = sorted(self.pronouns, key=len, reverse=True)
        return {run.replace(" ", ""): run.split() for run in runs}

    def _words(self, form: str) -> tuple[str, ...] | None:
        for ending in filter(form.endswith, self._spellings):
            written = form.removesuffix(ending)
            verb = written if self._is_verb(written) else written.translate(_WITHOUT_STRESS)
            if self._is_host(verb, form, has_accent=not written.isascii()):
                return (verb, *self._spellings[ending])
        return None

    def _is_host(self, verb: str, whole: str, *, has_accent: bool) -> bool:
        """Whether a form is this verb with pronouns, and no other word, as ``tomate`` is."""
        known, is_stressed = known_words(self.language), self.marks_stress and has_accent
        if lemma := known.get(whole) or known.get(whole.capitalize()):
            is_verb = lemma != whole and self._is_verb(lemma.removesuffix("se"))
            return is_verb and self._is_verb(verb) and (is_stressed or verb.endswith(_NON_FINITE))
        if is_stressed:  # which shows a verb even where the dictionary has a noun: "cuéntame"
            return self._is_verb(verb) or self.may_follow(verb, whole)
        needs_accent = len(verb) > _LONGEST_MONOSYLLABLE and not verb.endswith(("r", "d"))
        return self._is_verb(verb) and not (self.marks_stress and needs_accent)

    def _is_verb(self, form: str) -> bool:
        known = known_words(self.language)
        if len(form) < _SHORTEST_VERB or not form.endswith(tuple(self.verbs)):
            return False
        lemma = known.get(form, "")
        for ending, infinitives in self.verbs.items():
            for infinitive in infinitives.split() if form.endswith(ending) else ():
                regular = form.removesuffix(ending) + infinitive
                is_regular = lemma and known.get(regular) == regular
                if is_regular or lemma.removesuffix("se").endswith(infinitive):
                    return True
        return False
