"""Multiword tokens that follow from their spelling alone, even if the lexicon lacks them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from twinarc.document import Token
from twinarc.tasks.base import merged
from twinarc.tasks.quotes import lookup_form
from twinarc.tasks.segmentation.enclitics import Enclitics

ANY_START = "*"
_FEWEST_FORMS = 3  # for an ending to be learned
_VERBS = ("VERB", "AUX")


class Contractions(Struct, frozen=True, dict=True, omit_defaults=True):
    """``certain`` has the forms of the lexicon that are never one word.

    ``endings`` gives the words for which an ending stands, the first of which continues the stem:
    ``-lhe`` has "" and "lhe", and ``ándose`` has "ando" and "se". An ending of letters alone counts
    only where the first word is among the ``verbs``, or lacks just the last letter of one.
    ``look_alikes`` are single words that an ending or the ``enclitics`` would cut, as Italian
    ``porti``.
    """

    certain: tuple[str, ...] = ()
    endings: dict[str, tuple[str, ...]] = {}
    verbs: tuple[str, ...] = ()
    look_alikes: tuple[str, ...] = ()
    enclitics: Enclitics | None = None

    @classmethod
    def learn(
        cls,
        tokens: Sequence[Token],
        lexicon: Mapping[str, tuple[str, ...]],
        given: Mapping[str, tuple[str, ...]],
        enclitics: Enclitics | None = None,
    ) -> Contractions | None:
        """``given`` has whole forms, which the lexicon must hold too, and endings after a ``*``."""
        single = {lookup_form(token.form) for token in tokens if len(token.words) == 1}
        certain = {form for form, words in lexicon.items() if "".join(words) != form} - single
        certain |= {form for form in given if not form.startswith(ANY_START)}
        endings = _marked_endings(lexicon, single) | {
            form.removeprefix(ANY_START): (words[0].removeprefix(ANY_START), *words[1:])
            for form, words in given.items()
            if form.startswith(ANY_START)
        }
        verbs = _verbs(tokens) if any(map(str.isalpha, endings)) else ()
        found = cls(tuple(sorted(certain)), endings, verbs, enclitics=enclitics)
        alike = sorted(form for form in single - lexicon.keys() if found.words(form))
        return replace(found, look_alikes=tuple(alike)) if certain or endings or enclitics else None

    def extended(self, new: Contractions | None) -> Contractions:
        both = merged(self, new or Contractions())
        return replace(both, endings=self.endings | (new.endings if new else {}))

    @cached_property
    def _certain(self) -> frozenset[str]:
        return frozenset(self.certain)

    @cached_property
    def _verbs(self) -> frozenset[str]:
        return frozenset(self.verbs)

    @cached_property
    def _longest_first(self) -> tuple[str, ...]:
        return tuple(sorted(self.endings, key=len, reverse=True))

    def has(self, form: str) -> bool:
        key = lookup_form(form)
        may_split = self.enclitics or key.endswith(self._longest_first)
        return key in self._certain or bool(may_split and self.words(key))

    def words(self, key: str) -> tuple[str, ...] | None:
        """The words of a form in lower case, by its ending."""
        for ending in filter(key.endswith, self._longest_first):
            stem, (rest, *others) = key.removesuffix(ending), self.endings[ending]
            if stem + rest in self._verbs if ending.isalpha() else stem.isalpha():
                return None if key in self.look_alikes else (stem + rest, *others)
        words = self.enclitics.words(key) if self.enclitics else None
        return None if words and key in self.look_alikes else words


def _marked_endings(
    lexicon: Mapping[str, tuple[str, ...]], single: set[str]
) -> dict[str, tuple[str, ...]]:
    """Endings after a hyphen that their words leave out, as in Portuguese ``disse-lhe``."""
    seen: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for form, (first, *others) in lexicon.items():
        if form.startswith(f"{first}-") and not others[0].startswith("-"):
            seen[form.removeprefix(first)]["", *others] += 1
    whole = Counter(f"-{form.partition('-')[2]}" for form in single)
    return {
        ending: own.most_common(1)[0][0]
        for ending, own in sorted(seen.items())
        if own.total() >= _FEWEST_FORMS * (1 + whole[ending])
    }


def _verbs(tokens: Iterable[Token]) -> tuple[str, ...]:
    words = [word for token in tokens for word in token.words if word.upos in _VERBS]
    lemmas = {lookup_form(word.lemma) for word in words if word.lemma}
    clipped = (lemma[:-1] for lemma in lemmas)
    return tuple(sorted({*lemmas, *clipped, *(lookup_form(word.form) for word in words)}))
