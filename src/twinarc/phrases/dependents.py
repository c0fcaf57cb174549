"""A predicate's dependents beyond its subject and object: recipient, complement and modifiers."""

from __future__ import annotations

from collections.abc import Iterator

from twinarc.phrases import extents, roles
from twinarc.phrases.clauses import Clause
from twinarc.phrases.negation import is_negative_circumstance, is_negator
from twinarc.phrases.tree import TreeIndex, has, is_a, key
from twinarc.phrases.triple import Modifier, Role
from twinarc.words import Word

# With these verbs, "to" marks the one who gets the object.
_GIVING = frozenset(
    "give send hand pass lend sell pay offer grant award donate deliver present show tell teach "
    "write mail email post forward submit issue assign allocate distribute provide supply promise "
    "owe report explain recommend suggest announce disclose reveal describe say read serve feed "
    "return transfer refund leave bequeath rent lease license introduce administer prescribe "
    "bring ship dedicate".split()
)
# With these, "to" is as likely to mark a place, unless a pronoun follows: "shipped it to Peru".
_CARRYING = ("ship", "bring", "transfer")
_NAMING_AS = frozenset(
    "regard see view describe know name appoint elect choose select define identify classify "
    "treat recognize recognise list count serve act work use refer cite hail portray".split()
)
# These link or stress, and say nothing of the event.
_PARTICLES = frozenset("also just even so too however therefore thus please either though".split())


def recipients(tree: TreeIndex, clause: Clause) -> list[Word]:
    """The indirect object, the subject of "he was given it", or the noun of "gave it to him"."""
    verb = clause.predicate
    if indirect := tree.children(verb, "iobj"):
        return indirect
    if clause.passive and clause.objects and key(verb) in _GIVING:
        return clause.subjects
    has_gift = clause.objects or clause.passive or tree.children(verb, "ccomp")
    if key(verb) not in _GIVING or not has_gift:
        return []
    return [
        noun
        for noun in tree.children(verb, "obl")
        if extents.preposition(tree, noun) == "to"
        and not roles.is_time(tree, noun)
        and (key(verb) not in _CARRYING or noun.upos == "PRON")
    ]


def complement(tree: TreeIndex, clause: Clause) -> Word | None:
    """What completes a verb: "elected her mayor", "see it as a threat", "said that he left"."""
    verb = clause.predicate
    found = tree.children(verb, "xcomp", "ccomp")
    if key(verb) in _NAMING_AS:
        found += [w for w in tree.children(verb, "obl") if extents.preposition(tree, w) == "as"]
    return found[0] if found else None


def modifiers(
    tree: TreeIndex, clause: Clause, taken: set[int], *, english: bool
) -> Iterator[Modifier]:
    """The clause's modifiers in order, but for those whose heads' ids are ``taken``."""
    for word in tree.children(clause.predicate, "obl", "advmod", "advcl"):
        if word.id in taken or is_negative_circumstance(tree, word):
            continue
        if is_a(word, "obl"):
            yield from _obliques(tree, word, clause.predicate, english=english)
        elif is_a(word, "advcl"):
            marks = extents.conjunction(tree, word)
            conjunction = " ".join(mark.form.lower() for mark in marks) or None
            role = roles.clause_role(conjunction) if english else "other"
            yield Modifier(role, conjunction, extents.subtree(tree, word, without=marks))
        elif _describes_event(tree, word):
            role = roles.adverb_role(word) if english else "other"
            yield Modifier(role, None, extents.subtree(tree, word))


def _describes_event(tree: TreeIndex, adverb: Word) -> bool:
    if any(map(is_negator, [adverb, *tree.children(adverb)])):
        return False
    return key(adverb) not in _PARTICLES and not has(adverb, "PronType", "Rel", "Int")


def _obliques(tree: TreeIndex, first: Word, verb: Word, *, english: bool) -> Iterator[Modifier]:
    """A modifier for each conjunct of an oblique. "In Warsaw in 1867" is two, however it hangs."""
    if first.upos == "ADP" or has(first, "PronType", "Rel"):  # "the house that I live in"
        return
    dates = [w for w in tree.children(first, "nmod") if _is_date_of_event(tree, w, first)]
    for noun in [*extents.conjuncts(tree, first), *dates]:
        preposition = extents.preposition(tree, noun) or extents.preposition(tree, first)
        role: Role = "time" if roles.is_time(tree, noun) else "other"
        if english:
            role = roles.nominal_role(tree, noun, preposition, verb)
        ids = extents.nominal_ids(tree, noun, without=dates)
        yield Modifier(role, preposition, tree.phrase(noun, ids))


def _is_date_of_event(tree: TreeIndex, date: Word, noun: Word) -> bool:
    is_dated = extents.preposition(tree, date) in ("in", "on") and roles.is_time(tree, date)
    return is_dated and noun.upos == "PROPN" and not roles.is_time(tree, noun)
