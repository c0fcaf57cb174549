"""Guessing how a word is inflected from its last letters."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from typing import TypeAlias

from twinarc.tasks.lemmas.edit_scripts import EditScript, edit_script

# An edit is the four ends of a script, joined by tabs, or one mark to take out, as from "1,000".
# For each ending, how many words take each edit.
Endings: TypeAlias = dict[str, dict[str, int]]

NO_EDIT = "\t\t\t"
_ONE_DIGIT = str.maketrans("123456789", "0" * 9)
_LONGEST_ENDING = 6
_FEWEST_LEMMAS = 4  # an edit that fewer lemmas take, as "is" to "be", is theirs alone


def edit_between(form: str, lemma: str) -> str:
    if form.isalnum() and form.lower() == lemma.lower():
        return NO_EDIT
    for mark in {c for c in form[1:-1] if not c.isalnum()}:
        if form.replace(mark, "").lower() == lemma.lower():
            return mark
    return "\t".join(edit_script(form.lower(), lemma.lower())[1:])


def takes_out_mark(edit: str) -> bool:
    return len(edit) == 1


def edited(form: str, edit: str) -> str | None:
    """The form with the edit made and its case kept, or ``None`` if the edit does not fit."""
    if edit == NO_EDIT:
        return form
    if takes_out_mark(edit):
        return form.replace(edit, "") if edit in form.strip(edit) else None
    return EditScript("keep", *edit.split("\t")).apply(form)


def learn_endings(pairs: Collection[tuple[str, str]]) -> Endings:
    """Count the edits of distinct (form, lemma) pairs. An ending that adds nothing is left out."""
    edits = {pair: edit_between(*pair) for pair in sorted(pairs)}
    lemmas = Counter(edit for _, edit in {(lemma, edit) for (_, lemma), edit in edits.items()})
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for (form, _), edit in edits.items():
        if edit == NO_EDIT or lemmas[edit] >= _FEWEST_LEMMAS:
            for length in range(min(_LONGEST_ENDING, len(form)) + 1):
                counts[_ending(form, length)][edit] += 1
    return {
        ending: dict(own)
        for ending, own in counts.items()
        if not ending or (_is_mixed(counts[ending[1:]]) and own.total() > 1)
    }


def _ending(form: str, length: int) -> str:
    return form[len(form) - length :].translate(_ONE_DIGIT)


def _is_mixed(edits: Counter[str]) -> bool:
    return max(edits.values()) < 0.995 * edits.total()


def ending_of(form: str) -> str:
    """As much of a form's end as is ever counted."""
    return form[-_LONGEST_ENDING:].translate(_ONE_DIGIT)


def longest_ending(endings: Mapping[str, object], form: str) -> str:
    """The form's longest ending that was counted. Forms that share it have the same chances."""
    tail = ending_of(form)
    start = len(tail)
    while start and tail[start - 1 :] in endings:
        start -= 1
    return tail[start:]


def edit_chances(endings: Mapping[str, Mapping[str, int]], form: str) -> dict[str, float]:
    """P(edit | the form's ending), with longer endings mixed in as by Witten and Bell (1991)."""
    chances = {NO_EDIT: 1.0}
    for length in range(len(form) + 1):
        if not (counts := endings.get(_ending(form, length))):
            break
        total = sum(counts.values()) + len(counts)
        chances = {edit: chance * len(counts) / total for edit, chance in chances.items()}
        for edit, count in counts.items():
            chances[edit] = chances.get(edit, 0) + count / total
    return chances
