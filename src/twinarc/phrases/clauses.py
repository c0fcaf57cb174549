"""Clauses: each predicate with its arguments, also those that the tree leaves implicit."""

from __future__ import annotations

from dataclasses import dataclass, field

from twinarc.phrases.modals import is_modal_of, modal
from twinarc.phrases.negation import (
    is_denied,
    is_denied_from_above,
    is_doubted,
    is_ruled_false,
    is_withheld,
    shares_negation,
)
from twinarc.phrases.tree import TreeIndex, has, is_a, key
from twinarc.words import Word

MODIFIER_RELATIONS = ("obl", "advmod", "advcl")
_NOT_PREDICATES = ("amod", "case", "mark", "fixed", "flat", "compound", "goeswith", "reparandum")
_BY = ("af", "av", "oleh", "bởi")  # in treebanks that often do without obl:agent
# The subject of these keeps control beside an object: in "Bob promised Ann to go", Bob goes.
_PROMISE = frozenset(
    "promise versprechen beloven promettre prometer promettere lova love обещать slíbit".split()
)
# In "the day we met" the noun is no argument of the verb, and nothing in the tree says so.
_CIRCUMSTANCES = frozenset("time day night week month year moment minute place way reason".split())
# These have a gerund for an object, whose subject is not theirs: "the method involves cutting it".
_INCLUDING = frozenset("involve include mean entail require recommend suggest".split())
_PERCEIVING = frozenset("see hear watch feel notice observe".split())
_URGING = frozenset("call rely count depend prevail".split())  # "called on him to go"
_CONDITIONS = ("provided", "providing", "assuming", "supposing")
_TOUGH = frozenset("easy hard difficult tough impossible simple fun pleasant safe".split())


@dataclass(slots=True)
class Clause:
    """A predicate and its arguments as the grammar has them: a passive's subject is its patient.

    An argument is the first word of its coordination. ``gap`` is the noun of a relative clause
    that has found no place yet, and may be the object of an infinitive further down. ``outer``
    marks the clause "the problem is…" of "the problem is that he left": both have one predicate.
    ``shared`` has the modifiers that hang on another word, such as the first conjunct.
    """

    predicate: Word
    copula: Word | None
    subjects: list[Word]
    objects: list[Word]
    agents: list[Word]
    passive: bool
    negated: bool
    modal: str | None = None
    gap: list[Word] = field(default_factory=list)
    outer: bool = False
    shared: list[Word] = field(default_factory=list)

    @property
    def is_verbal(self) -> bool:
        """Whether the predicate is a verb in all but its tag, as Czech participles are."""
        if self.copula:
            return False
        return self.predicate.upos in (None, "VERB", "AUX") or self.passive or bool(self.objects)


def find_clauses(tree: TreeIndex) -> list[Clause]:
    """The clauses of a sentence, in the order of their predicates."""
    found: dict[int, Clause] = {}
    outer: list[Clause] = []
    modals: set[int] = set()
    for word in tree.top_down():
        above = found.get(word.head or 0)
        if not _is_predicate(tree, word, above):
            continue
        clause = found[word.id] = _own_clause(tree, word)
        if (copulas := tree.children(word, "cop")) and (subjects := _outer_subjects(tree, word)):
            outer.append(Clause(word, copulas[0], subjects, [], [], False, False, outer=True))
            clause.copula = copulas[1] if len(copulas) > 1 else None
        if above:
            clause.negated ^= is_ruled_false(tree, word, above.predicate, negated=above.negated)
        if is_a(word, "acl") and (noun := tree.parent(word)):
            _fill_gap(tree, clause, noun)
            owner = found.get(noun.id) or found.get(noun.head or 0)
            clause.negated |= is_withheld(tree, word, noun, negated=bool(owner and owner.negated))
        elif (
            above
            and is_a(word, "ccomp")
            and (clause.subjects or key(above.predicate) not in _PERCEIVING)
        ):
            clause.negated ^= is_doubted(tree, above.predicate, negated=above.negated)
        elif above and is_a(word, "conj"):
            _share(tree, clause, above)
        elif above and is_a(word, "xcomp", "advcl", "ccomp", "obj"):  # as Danish infinitives are
            _control(tree, clause, above)
            if is_modal_of(tree, above.predicate, word):  # "has to pay" is one clause
                clause.shared += [
                    *tree.children(above.predicate, *MODIFIER_RELATIONS),
                    *above.shared,
                ]
                modals.add(above.predicate.id)
    own = (clause for id, clause in found.items() if id not in modals)
    return sorted([*outer, *own], key=lambda clause: clause.predicate.id)


def governed_clause(tree: TreeIndex, word: Word) -> Word | None:
    """The clause after a participle that serves as a conjunction, as in "provided that"."""
    if not is_a(word, "advcl") or word.form.lower() not in _CONDITIONS:
        return None
    return None if tree.children(word, "nsubj") else next(iter(tree.children(word, "ccomp")), None)


def _is_predicate(tree: TreeIndex, word: Word, above: Clause | None) -> bool:
    if governed_clause(tree, word):
        return False
    if tree.children(word, "cop", "nsubj", "csubj", "obj"):
        return True
    if is_a(word, "conj") and above and (above.copula or above.predicate.upos != "VERB"):
        return True
    return word.upos == "VERB" and not is_a(word, *_NOT_PREDICATES)


def _outer_subjects(tree: TreeIndex, word: Word) -> list[Word]:
    """Without a copula, there is no outer clause, and the subtype is the parser's mistake."""
    return tree.children(word, "nsubj:outer", "csubj:outer") if tree.children(word, "cop") else []


def _own_clause(tree: TreeIndex, word: Word) -> Clause:
    """The clause as far as the predicate's own dependents tell it."""
    outer = _outer_subjects(tree, word)
    subjects = [each for each in tree.children(word, "nsubj", "csubj") if each not in outer]
    objects = [
        w for w in tree.children(word, "obj", "obl:patient") if w.upos not in ("ADP", "VERB")
    ]
    agents = tree.children(word, "obl:agent")
    passive = _is_passive(tree, word)
    if passive and not agents:
        agents = [each for each in tree.children(word, "obl") if _marks_agent(tree, each)]
    copulas = [] if word.upos == "VERB" else tree.children(word, "cop")
    return Clause(
        word,
        copulas[0] if copulas else None,
        [antecedent(tree, each) for each in subjects],
        [antecedent(tree, each) for each in objects],
        [antecedent(tree, each) for each in agents],
        passive,
        is_denied(tree, word),
        modal(tree, word),
    )


def _is_passive(tree: TreeIndex, verb: Word) -> bool:
    if has(verb, "Voice", "Pass") or tree.children(verb, "aux:pass", "expl:pass", "obl:agent"):
        return True
    # On a finite verb with no sign of its voice, a passive subject is the parser's mistake.
    is_plain = has(verb, "VerbForm", "Fin") and "Voice" not in verb.features
    if is_plain and not tree.children(verb, "expl"):
        return False
    return bool(tree.children(verb, "nsubj:pass", "csubj:pass"))


def _marks_agent(tree: TreeIndex, oblique: Word) -> bool:
    if adpositions := tree.children(oblique, "case"):
        return key(adpositions[0]) in _BY
    return oblique.deprel == "obl:arg" and has(oblique, "Case", "Ins")


def _is_relative(tree: TreeIndex, word: Word) -> bool:
    """Whether this is a word like "who" or "where". Danish has no feature for it."""
    if has(word, "PronType", "Rel"):
        return True
    clause = tree.parent(word)
    return (
        clause is not None
        and clause.deprel == "acl:relcl"
        and word.upos in ("PRON", "ADP")
        and key(word) in ("som", "der", "who", "whom", "which", "that", "che", "que")
        and is_a(word, "nsubj", "obj")
    )


def antecedent(tree: TreeIndex, word: Word) -> Word:
    """The noun that a relative pronoun stands for. Any other word stands for itself."""
    if not _is_relative(tree, word) or tree.children(word, "acl"):  # "what he ate" has none
        return word
    clause = tree.parent(word)
    while clause and is_a(clause, "xcomp", "ccomp", "conj"):
        clause = tree.parent(clause)
    return (tree.parent(clause) if clause and is_a(clause, "acl") else None) or word


def _fill_gap(tree: TreeIndex, clause: Clause, noun: Word) -> None:
    """Give the noun its place in a clause that modifies it and has no relative pronoun."""
    verb = clause.predicate
    inside = tree.below(verb, lambda word: not is_a(word, "acl", "advcl", "conj", "parataxis"))
    if any(_is_relative(tree, word) for word in inside):
        return
    if verb.deprel == "acl:relcl":
        speaker_acts = any(has(w, "Person", "1", "2") for w in _verb_group(tree, verb))
        if not clause.subjects and not speaker_acts and not tree.children(verb, "expl:subj"):
            clause.subjects = [noun]
        elif key(noun) not in _CIRCUMSTANCES:
            _place_gap(tree, clause, [noun])
    elif not (clause.subjects or tree.children(verb, "mark", "case")):
        seer = tree.parent(noun) if is_a(noun, "obj") else None
        if has(verb, "VerbForm", "Inf") and not (seer and key(seer) in _PERCEIVING):
            return
        clause.subjects = [noun]  # "the man eating the cake", "the cake eaten by Bob"
        is_past = has(verb, "VerbForm", "Part") and not has(verb, "Tense", "Pres", "Fut")
        if is_past and verb.id > noun.id and not (clause.objects or "Voice" in verb.features):
            clause.passive = True


def _place_gap(tree: TreeIndex, clause: Clause, nouns: list[Word]) -> None:
    verb = clause.predicate
    if any(word.upos == "ADP" for word in tree.children(verb, "obl", "obj")):
        return  # "the house I live in"
    if any(word.upos == "VERB" for word in tree.children(verb, "xcomp")):
        clause.gap = nouns
    elif not (clause.objects or clause.passive or tree.children(verb, "ccomp")):
        clause.objects = nouns


def _verb_group(tree: TreeIndex, verb: Word) -> list[Word]:
    return [verb, *tree.children(verb, "aux", "cop")]


def _is_finite(tree: TreeIndex, verb: Word) -> bool:
    return any(has(word, "VerbForm", "Fin") for word in _verb_group(tree, verb))


def _share(tree: TreeIndex, clause: Clause, first: Clause) -> None:
    """Give a later conjunct what it has in common with the first."""
    word = clause.predicate
    is_bare = not tree.children(word, "aux", "cop") and not has(word, "VerbForm", "Fin")
    if is_bare and word.upos != "VERB":
        clause.copula = first.copula
    if clause.subjects or tree.children(word, "expl"):
        return
    if not has(word, "Mood", "Imp"):
        clause.subjects = first.subjects
    if is_bare:
        clause.modal = first.modal
        clause.passive |= first.passive and word.upos == "VERB"
        clause.negated |= first.negated and shares_negation(tree, word, first.predicate)
    # What follows both verbs belongs to both, as in "bought and ate the cake".
    if not clause.objects and word.upos == "VERB":
        clause.objects = [
            each for each in first.objects if each.id > word.id or each.id == first.predicate.head
        ]
    if word.upos == "VERB":
        modifiers = tree.children(first.predicate, *MODIFIER_RELATIONS)
        clause.shared = [each for each in modifiers if each.id > word.id]
    if not clause.agents and clause.passive:
        clause.agents = [each for each in first.agents if each.id > word.id]
    elif not first.agents and first.passive and is_bare and word.id == first.predicate.id + 2:
        first.agents = clause.agents  # "baked and iced by Ann"


def _control(tree: TreeIndex, clause: Clause, above: Clause) -> None:
    """Give an infinitive or participle the subject that it takes from the clause above."""
    word, verb = clause.predicate, above.predicate
    clause.negated |= is_denied_from_above(tree, word, verb, negated=above.negated)
    is_stranded = above.copula and any(w.upos == "ADP" for w in tree.children(word, "obl"))
    if (key(verb) in _TOUGH or is_stranded) and not (clause.subjects or clause.objects):
        _place_gap(tree, clause, above.subjects)  # "easy to use", "too small to sleep in"
        return
    objects = above.objects or tree.children(verb, "iobj", "obl:arg")
    if key(verb) in _URGING and is_a(word, "xcomp") and not objects:
        objects = [each for each in tree.children(verb, "obl") if verb.id < each.id < word.id][:1]
    is_prevented = any(key(mark) == "from" for mark in tree.children(word, "mark"))
    if key(verb) in _INCLUDING and not objects and has(word, "VerbForm", "Ger", "Part"):
        return
    if is_a(word, "advcl") and not is_prevented:
        is_aside = any(key(mark) == "as" for mark in tree.children(word, "mark"))  # "as agreed"
        if not (clause.subjects or above.passive or is_aside or _is_finite(tree, word)):
            clause.subjects = above.subjects
        return
    if not clause.subjects:
        objects = [antecedent(tree, each) for each in objects]
        clause.subjects = objects if objects and key(verb) not in _PROMISE else above.subjects
    if above.gap:
        _place_gap(tree, clause, above.gap)
