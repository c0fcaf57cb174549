"""A predicate's dependents beyond its subject and object: recipient, complement and modifiers."""

from __future__ import annotations

from collections.abc import Iterator

from twinarc.phrases import extents, roles
from twinarc.phrases.clauses import MODIFIER_RELATIONS, Clause, antecedent, governed_clause
from twinarc.phrases.negation import (
    conjunct_negators,
    is_denied,
    is_negative_circumstance,
    is_negator,
)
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
# With these, "to" is as likely to mark a place, unless someone is named: "shipped it to Peru".
_CARRYING = ("ship", "bring", "transfer")
# With these, it marks a place if the noun is one. In "sold arms to Peru" it does not.
_SENDING = (*_CARRYING, "send", "mail", "post", "deliver", "return", "forward")
_NAMING_AS = frozenset(
    "regard see view describe know name appoint elect choose select define identify classify "
    "treat recognize recognise list count serve act work use refer cite hail portray".split()
)
_RELATIVE_ADVERBS: dict[str, Role] = {"where": "place", "when": "time", "why": "cause"}
# These link or stress, and say nothing of the event.
_PARTICLES = frozenset(
    "also just even so too however therefore thus please either though furthermore moreover "
    "indeed hereby likewise nevertheless nonetheless anyway besides".split()
)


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
        and not _is_destination(tree, noun, verb)
    ]


def _is_destination(tree: TreeIndex, noun: Word, verb: Word) -> bool:
    if key(verb) in _SENDING and roles.is_place(tree, noun):
        return True
    is_named = tree.entity_label(noun) in (roles.PERSON, roles.ORGANISATION)
    return key(verb) in _CARRYING and not (is_named or noun.upos == "PRON")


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
    own = tree.children(clause.predicate, *MODIFIER_RELATIONS)
    for word in sorted([*own, *clause.shared], key=lambda word: word.id):
        if word.id in taken or is_negative_circumstance(tree, word):
            continue
        if is_a(word, "obl"):
            yield from _obliques(tree, word, clause.predicate, english=english)
        elif is_a(word, "advcl"):
            marks = extents.conjunction(tree, word)
            conjunction = " ".join(mark.form.lower() for mark in marks) or None
            role = roles.clause_role(conjunction) if english else "other"
            head = governed_clause(tree, word) or word
            yield Modifier(role, conjunction, extents.subtree(tree, head, without=marks))
        elif (noun := antecedent(tree, word)) is not word:  # "the town where he was born"
            role = _RELATIVE_ADVERBS.get(key(word), "other")
            yield Modifier(role, None, extents.nominal(tree, noun))
        elif _describes_event(tree, word, clause.predicate):
            role = roles.adverb_role(word) if english else "other"
            yield Modifier(role, None, extents.subtree(tree, word))


def _describes_event(tree: TreeIndex, adverb: Word, verb: Word) -> bool:
    is_limit = bool(tree.children(adverb, "obl"))  # "no later than Friday"
    if is_negator(adverb) or (any(map(is_negator, tree.children(adverb))) and not is_limit):
        return False
    if key(adverb) == "only" and adverb.id > 1 and key(tree.words[adverb.id - 2]) == "not":
        return False
    is_inverted = any(is_a(word, "aux") for word in tree.words[adverb.id : adverb.id + 1])
    if key(adverb) in ("once", "little") and is_inverted and is_denied(tree, verb):
        return False  # "not once did they"
    return key(adverb) not in _PARTICLES and not has(adverb, "PronType", "Rel", "Int")


def _obliques(tree: TreeIndex, first: Word, verb: Word, *, english: bool) -> Iterator[Modifier]:
    """A modifier for each conjunct of an oblique. "In Warsaw in 1867" is two, however it hangs."""
    if first.upos == "ADP":  # "the house that I live in"
        return
    if (meant := antecedent(tree, first)) is not first:  # "the house in which I live"
        preposition = extents.preposition(tree, first)
        role = _nominal_role(tree, meant, preposition, verb, english=english)
        yield Modifier(role, preposition, extents.nominal(tree, meant))
        return
    if has(first, "PronType", "Rel"):
        return
    others = [w for w in tree.children(first, "nmod") if _modifies_event(tree, w, first)]
    conjuncts = extents.conjuncts(tree, first)
    for noun in [*conjuncts, *others]:
        preposition = extents.preposition(tree, noun) or extents.preposition(tree, first)
        role = _nominal_role(tree, noun, preposition, verb, english=english)
        ids = extents.nominal_ids(tree, noun, without=others)
        if len(conjuncts) > 1 and (negators := conjunct_negators(tree, noun)):
            opening = [word.form.lower() for word in negators if word.id not in ids]
            preposition = " ".join(filter(None, [*opening, preposition])) or None
        yield Modifier(role, preposition, tree.phrase(noun, ids))


def _nominal_role(
    tree: TreeIndex, noun: Word, preposition: str | None, verb: Word, *, english: bool
) -> Role:
    if english:
        return roles.nominal_role(tree, noun, preposition, verb)
    if roles.is_time(tree, noun):
        return "time"
    return "place" if tree.entity_label(noun) == roles.PLACE else "other"


def _modifies_event(tree: TreeIndex, word: Word, noun: Word) -> bool:
    """Whether a phrase that hangs on an oblique ``noun`` is a circumstance of its own."""
    own = extents.preposition(tree, word)
    if word.id in tree.entity_ids(noun):
        return False
    if own in ("to", "until", "till") and extents.preposition(tree, noun) == "from":
        return roles.is_time(tree, noun) or noun.upos == word.upos == "PROPN"
    if roles.is_time(tree, noun):  # "in 1867 in Warsaw", but not "on his first day in Warsaw"
        is_date = noun.upos in ("NUM", "PROPN")
        return (
            is_date
            and own in ("in", "at")
            and word.upos == "PROPN"
            and not roles.is_time(tree, word)
        )
    return own in ("in", "on") and roles.is_time(tree, word) and noun.upos == "PROPN"
