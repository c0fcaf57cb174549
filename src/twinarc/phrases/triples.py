"""Triples: the clauses of a sentence, spelled out as phrases."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import TypeAlias

from twinarc.phrases import dependents, extents
from twinarc.phrases.clauses import Clause, find_clauses
from twinarc.phrases.names import index_with_whole_names
from twinarc.phrases.naming import with_named_objects
from twinarc.phrases.negation import is_disjunction, is_negative_argument
from twinarc.phrases.tree import TreeIndex, is_a
from twinarc.phrases.triple import Triple
from twinarc.words import Phrase, Word

_VERB_PARTS = ("compound", "expl:pv", "goeswith")
_MOST_TRIPLES = 1000  # of one clause, whose lists multiply
_Argument: TypeAlias = tuple[Phrase | None, bool]  # and whether it is negated
_ABSENT: list[_Argument] = [(None, False)]


def triples(words: list[Word], language: str | None = None) -> list[Triple]:
    """A triple for each predicate, and for each of its coordinated arguments.

    The roles of modifiers follow English words, unless ``language`` is the code of another.
    """
    tree = with_named_objects(index_with_whole_names(words))
    english = language is None or language.replace("_", "-").partition("-")[0] == "en"
    return [each for clause in find_clauses(tree) for each in _triples(tree, clause, english)]


def _triples(tree: TreeIndex, clause: Clause, english: bool) -> Iterator[Triple]:
    word = clause.predicate
    passive = clause.is_verbal and clause.passive
    subjects = _arguments(tree, clause.agents if passive else clause.subjects, word)
    recipients = dependents.recipients(tree, clause)
    taken = {each.id for each in (*clause.agents, *clause.objects, *recipients)}
    verb = complement = None
    if clause.is_verbal:
        verb = tree.phrase(word, (each.id for each in [word, *tree.children(word, *_VERB_PARTS)]))
        objects = _arguments(tree, _undergoers(tree, clause), word)
        if head := dependents.complement(tree, clause):
            complement = extents.subtree(tree, head, without=_as_marks(tree, head))
            taken.add(head.id)
    else:
        verb = tree.phrase(clause.copula, [clause.copula.id]) if clause.copula else None
        predicate = extents.predicate(tree, clause)
        objects = [(predicate, False)]
        taken.update(each.id for each in predicate.words)
    if not (subjects or objects):
        return
    modifiers = list(dependents.modifiers(tree, clause, taken, english=english))
    receivers = [] if clause.outer else _arguments(tree, recipients, word)
    if len(subjects) * max(len(objects), 1) * max(len(receivers), 1) > _MOST_TRIPLES:
        subjects, objects, receivers = (
            _as_one(tree, own) for own in (subjects, objects, receivers)
        )
    if any(each in recipients for each in _undergoers(tree, clause)):
        pairs = [(each, each) for each in objects]  # "told Bob and Ann"
    else:
        pairs = list(product(objects or _ABSENT, receivers or _ABSENT))
    for subject, (thing, recipient) in product(subjects or _ABSENT, pairs):
        yield Triple(
            subject[0],
            verb,
            thing[0],
            negated=clause.negated or subject[1] or thing[1] or recipient[1],
            passive=passive,
            modal=clause.modal,
            recipient=recipient[0],
            complement=complement,
            modifiers=modifiers,
        )


def _as_one(tree: TreeIndex, arguments: list[_Argument]) -> list[_Argument]:
    """A coordination as one phrase, from its first conjunct to its last."""
    phrases = [phrase for phrase, _ in arguments if phrase]
    if not phrases:
        return []
    ids = [word.id for phrase in phrases for word in phrase.words]
    return [(tree.phrase(phrases[0].root, range(min(ids), max(ids) + 1)), arguments[0][1])]


def _as_marks(tree: TreeIndex, complement: Word) -> list[Word]:
    """The "as" of "see it as a threat"."""
    return tree.children(complement, "case") if is_a(complement, "obl") else []


def _undergoers(tree: TreeIndex, clause: Clause) -> list[Word]:
    """The object or, without one, the nearest thing to it: "told me", "became a doctor"."""
    verb = clause.predicate
    states = [
        word
        for word in tree.children(verb, "xcomp")
        if word.upos not in (None, "VERB", "AUX") and not tree.children(word, "cop")
    ]
    patients = clause.subjects if clause.passive else []
    return clause.objects or patients or tree.children(verb, "iobj") or states


def _arguments(tree: TreeIndex, heads: list[Word], predicate: Word) -> list[_Argument]:
    """A phrase for each conjunct of each head, and whether it is negated."""
    found: list[_Argument] = []
    for head in heads:
        if is_a(head, "csubj"):
            found.append((extents.subtree(tree, head), False))
            continue
        conjuncts = extents.conjuncts(tree, head)
        if head.id < predicate.id:  # in "the man who left and the woman", she stayed
            conjuncts = [word for word in conjuncts if word.id < predicate.id]
        if is_a(head, "nsubj") and predicate.head == head.id:
            # "No one who cheated passed" denies the passing alone.
            found += [(extents.nominal(tree, word), False) for word in conjuncts]
            continue
        negated = is_negative_argument(tree, head)
        for word in conjuncts:
            shared = negated and word is not head and is_disjunction(tree, head)
            found.append((extents.nominal(tree, word), shared or is_negative_argument(tree, word)))
    return found
