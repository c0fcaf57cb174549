"""Subject-verb-object triples: the clauses of a sentence, spelled out as phrases."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise, product

from twinarc.phrases.chunks import chunk_run, close_brackets
from twinarc.phrases.clauses import Clause, find_clauses
from twinarc.phrases.negation import is_disjunction, is_negative_argument, is_negator
from twinarc.phrases.tree import TreeIndex, is_a
from twinarc.phrases.triple import Triple
from twinarc.words import Phrase, Word

_VERB_PARTS = ("compound", "expl:pv", "goeswith")


def triples(words: list[Word]) -> list[Triple]:
    """A triple for each predicate, and for each of its coordinated subjects and objects."""
    tree = TreeIndex(words)
    return [triple for clause in find_clauses(tree) for triple in _triples(tree, clause)]


def _triples(tree: TreeIndex, clause: Clause) -> Iterator[Triple]:
    word = clause.predicate
    passive = clause.is_verbal and clause.passive
    subjects = _arguments(tree, clause.agents if passive else clause.subjects, word)
    verb: Phrase | None
    if clause.is_verbal:
        verb = tree.phrase(word, (each.id for each in [word, *tree.children(word, *_VERB_PARTS)]))
        objects = _arguments(tree, _undergoers(tree, clause), word)
    else:
        verb = tree.phrase(clause.copula, [clause.copula.id]) if clause.copula else None
        objects = [(_predicate(tree, clause), False)]
    if subjects or objects:
        absent = [(None, False)]
        for (subject, no_one), (thing, nothing) in product(subjects or absent, objects or absent):
            negated = clause.negated or no_one or nothing
            yield Triple(subject, verb, thing, negated, passive)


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


def _arguments(tree: TreeIndex, heads: list[Word], predicate: Word) -> list[tuple[Phrase, bool]]:
    """A phrase for each conjunct of each head, and whether it is negated."""
    found = []
    for head in heads:
        if is_a(head, "csubj"):
            found.append((_whole_clause(tree, head), False))
            continue
        conjuncts = tree.below(head, lambda word: _is_conjunct(tree, word))
        if head.id < predicate.id:  # in "the man who left and the woman", she stayed
            conjuncts = [word for word in conjuncts if word.id < predicate.id]
        negated = is_negative_argument(tree, head)
        for word in conjuncts:
            shared = negated and word is not head and is_disjunction(tree, head)
            found.append((_nominal(tree, word), shared or is_negative_argument(tree, word)))
    return found


def _is_conjunct(tree: TreeIndex, word: Word) -> bool:
    is_clause = word.upos == "VERB" or tree.children(word, "nsubj", "cop")
    return is_a(word, "conj") and not is_clause


def _nominal(tree: TreeIndex, head: Word) -> Phrase:
    return tree.phrase(head, _nominal_ids(tree, head))


def _nominal_ids(tree: TreeIndex, head: Word) -> set[int]:
    """A noun's chunk with the nouns that modify it: "the president of France"."""
    ids = set(chunk_run(tree, head))
    is_quantity = head.upos == "ADV" and is_a(head, "nsubj", "obj")  # French "beaucoup de gens"
    for modifier in tree.children(head, "nmod", *["obl"] * is_quantity):
        below = tree.below(modifier, lambda word: not is_a(word, "acl", "advcl", "parataxis"))
        ids.update(word.id for word in below if not is_a(word, "punct"))
    if head.upos in ("ADJ", "ADV"):  # "very good", but the "not" of "not good" is in ``negated``
        for word in reversed(tree.words[: head.id - 1]):
            if word.head != head.id or not is_a(word, "advmod") or is_negator(word):
                break
            ids.add(word.id)
    return _with_inner_marks(tree, ids)


def _with_inner_marks(tree: TreeIndex, ids: set[int]) -> set[int]:
    """The ids with the punctuation that stands between two of them."""
    marks: list[int] = []
    for before, after in pairwise(sorted(ids)):
        if all(is_a(word, "punct") for word in tree.words[before : after - 1]):
            marks += range(before + 1, after)
    ids = ids.union(marks)
    whole = range(min(ids), max(ids) + 1)
    return set(close_brackets(tree, whole)) if len(whole) == len(ids) else ids


def _predicate(tree: TreeIndex, clause: Clause) -> Phrase:
    """What a copula says of its subject: "a doctor", "on the table", "that he left"."""
    head = clause.predicate
    if clause.outer and clause.copula and clause.copula.id < head.id:
        return _whole_clause(tree, head, after=clause.copula.id)
    adpositions = (part for case in tree.children(head, "case") for part in tree.below(case))
    return tree.phrase(head, _nominal_ids(tree, head).union(word.id for word in adpositions))


def _whole_clause(tree: TreeIndex, head: Word, after: int = 0) -> Phrase:
    words = (word for word in tree.below(head) if word.id > after and not is_a(word, "punct"))
    return tree.phrase(head, _with_inner_marks(tree, {head.id, *(word.id for word in words)}))
