"""How a treebank spells its lemmas: joints of compounds, marks before a suffix, and acronyms."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Container, Iterable

from twinarc.tasks.quotes import plain_quotes

_STRESS = re.compile("(?<=[\u0400-\u04ff])[\u0300\u0301]")
_VOWEL_SIGN = re.compile("[\u064b-\u0652\u0670]")
_JOINTS = "#_"
_JOINTED_SHARE = 0.03  # of the distinct lemmas
_SUFFIXED = re.compile(r"(\w.*?)([':])[^\W\d_]+")
_FEWEST_SUFFIXED = 3
_SUFFIXED_SHARE = 0.6
_LONGEST_ACRONYM = 6
_FEWEST_ACRONYMS = 20
_ACRONYM_SHARE = 0.85


def without_stress(form: str) -> str:
    """The form without the accents that show stress in Cyrillic, which are no part of a word."""
    return _STRESS.sub("", form)


def bare(lemma: str, joints: Collection[str] = ()) -> str:
    """The lemma as any word list has it: in lower case, without joints or Arabic vowel signs."""
    for joint in joints:
        lemma = lemma.replace(joint, "")
    return _VOWEL_SIGN.sub("", lemma).replace("\u0671", "\u0627").lower()


def learn_joints(pairs: Collection[tuple[str, str]]) -> tuple[str, ...]:
    """The marks that lemmas have between the parts of a compound, as in ``kirja#kauppa``."""
    counts = Counter(j for form, lemma in pairs for j in _JOINTS if j in lemma and j not in form)
    return tuple(joint for joint, count in counts.items() if count > _JOINTED_SHARE * len(pairs))


def learn_suffix_marks(pairs: Collection[tuple[str, str]]) -> tuple[str, ...]:
    """The marks at which a lemma usually stops, as in ``İzmir'den`` and ``EU:ssa``."""
    counts: Counter[tuple[str, bool]] = Counter()
    for form, lemma in pairs:
        if parts := _SUFFIXED.fullmatch(plain_quotes(form)):
            counts[parts[2], bare(parts[1]) == bare(lemma)] += 1
    return tuple(
        mark
        for (mark, stops), count in sorted(counts.items())
        if stops and count >= max(_FEWEST_SUFFIXED, _SUFFIXED_SHARE * (count + counts[mark, False]))
    )


def before_suffix(form: str, marks: Collection[str]) -> str | None:
    """What stands before one of the marks and a suffix, if the form has them."""
    parts = _SUFFIXED.fullmatch(plain_quotes(form)) if marks else None
    return parts[1] if parts and parts[2] in marks else None


def is_acronym(form: str) -> bool:
    """Whether its capitals are more than a first letter's, as in ``MRI``, ``PhD`` and ``B12``."""
    if form.isupper():
        return len(form) > 1 and not (form.isalpha() and len(form) > _LONGEST_ACRONYM)
    if form[:1].isupper() and form[1:2].isdigit():
        return True
    return any(part[1:] != part[1:].lower() for part in form.split("-"))


def learn_acronym_tags(
    words: Iterable[tuple[str, str, str]], ordinary: Container[str]
) -> tuple[str, ...]:
    """The UPOS tags under which the lemma of an acronym keeps its capitals.

    ``words`` has forms, lemmas and tags. An ``ordinary`` lemma in capitals is no acronym.
    """
    counts = Counter(
        (upos, form.startswith(lemma))
        for form, lemma, upos in words
        if is_acronym(form) and form.lower().startswith(lemma.lower())
        if lemma.lower() not in ordinary
    )
    return tuple(
        upos
        for (upos, keeps), count in sorted(counts.items())
        if keeps and count >= max(_FEWEST_ACRONYMS, _ACRONYM_SHARE * (count + counts[upos, False]))
    )


def capitals(form: str) -> str:
    """The form's kind of capitals."""
    if form == form.lower():
        return "lower"
    return "title" if form == form.capitalize() else "upper" if form == form.upper() else "mixed"
