"""Edit scripts: recipes that turn a form into its lemma and carry over to unseen words."""

from __future__ import annotations

from collections.abc import Callable
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

from twinarc.tasks.quotes import lookup_form, plain_quotes

CACHED_FORMS = 1 << 15
LONGEST_EDITED = 100  # anything longer is an address or data, and is its own lemma

Casing: TypeAlias = Literal["lower", "keep", "title", "upper"]

# In order of preference, so that one kind of change always gets the same script.
CASINGS: dict[Casing, Callable[[str], str]] = {
    "lower": str.lower,
    "keep": str,
    "title": str.capitalize,
    "upper": str.upper,
}


class EditScript(NamedTuple):
    """Recase the form, then swap its ends. The old ends match in any case and quotes."""

    casing: Casing
    old_prefix: str = ""
    new_prefix: str = ""
    old_suffix: str = ""
    new_suffix: str = ""

    def apply(self, form: str) -> str | None:
        """The lemma, or ``None`` if the script does not fit this form."""
        casing, old_prefix, new_prefix, old_suffix, new_suffix = self
        cased = CASINGS[casing](form)
        start, end = len(old_prefix), len(cased) - len(old_suffix)
        if start > end or (start and not _matches(cased[:start], old_prefix)):
            return None
        if old_suffix and not _matches(cased[end:], old_suffix):
            return None
        lemma = new_prefix + cased[start:end] + new_suffix
        # CoNLL-U allows neither an empty cell nor space at its ends.
        return lemma if lemma and lemma == lemma.strip() else None

    def __str__(self) -> str:
        parts: list[str] = [self.casing]
        if self.old_prefix or self.new_prefix:
            parts.append(f"{self.old_prefix}->{self.new_prefix}-")
        if self.old_suffix or self.new_suffix:
            parts.append(f"-{self.old_suffix}>-{self.new_suffix}")
        return " ".join(parts)


def _matches(end: str, old: str) -> bool:
    return end == old or lookup_form(end) == plain_quotes(old)


def _has_ends(form: str, prefix: str, suffix: str) -> bool:
    """Scripts are looked up by the form's own ends, which recasing may respell: ß, SS, ss."""
    key = lookup_form(form)
    return key.startswith(plain_quotes(prefix)) and key.endswith(plain_quotes(suffix), len(prefix))


IDENTITY = EditScript("keep")


@lru_cache(CACHED_FORMS)
def edit_script(form: str, lemma: str) -> EditScript:
    """The script that keeps the longest stretch of the form."""
    best, kept = EditScript("lower", "", "", form.lower(), lemma), 0
    for casing, recase in CASINGS.items():
        cased = recase(form)
        start, target, size = SequenceMatcher(None, cased, lemma, False).find_longest_match()
        # One shared letter in mid-word is chance, not a stem.
        if size > kept and (size > 1 or start == target == 0):
            old_prefix, old_suffix = cased[:start].lower(), cased[start + size :].lower()
            script = EditScript(
                casing, old_prefix, lemma[:target], old_suffix, lemma[target + size :]
            )
            if script.apply(form) == lemma and _has_ends(form, old_prefix, old_suffix):
                best, kept = script, size
    return best
