"""How far a phrase reaches from its head word."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import pairwise, takewhile

from twinarc.phrases import roles
from twinarc.phrases.chunks import chunk_run
from twinarc.phrases.clauses import Clause, governed_clause
from twinarc.phrases.negation import is_negator
from twinarc.phrases.tree import TreeIndex, has, is_a, key
from twinarc.words import Phrase, Word, close_brackets

_OPENING_ADVERBS = ("when", "whenever", "where", "wherever", "once", "even", "only", "so")


def conjuncts(tree: TreeIndex, first: Word) -> list[Word]:
    """A noun and the nouns that are coordinated with it."""

    def is_conjunct(word: Word) -> bool:
        is_clause = word.upos == "VERB" or tree.children(word, "nsubj", "cop")
        return is_a(word, "conj") and not is_clause

    return tree.below(first, is_conjunct)


def preposition(tree: TreeIndex, noun: Word) -> str | None:
    """The noun's preposition in lower case, which may be several words: ``because of``."""
    cases = (case for case in tree.children(noun, "case") if key(case) != "ago")
    words = [word for case in cases for word in (case, *tree.children(case, "fixed"))]
    return " ".join(word.form.lower() for word in words) or None


def conjunction(tree: TreeIndex, verb: Word) -> list[Word]:
    """The words that open an adverbial clause, such as "because" or "in order to"."""
    if (inner := governed_clause(tree, verb)) is not None:
        return [verb, *(mark for mark in tree.children(inner, "mark") if key(mark) == "that")]
    opening = takewhile(
        lambda word: is_a(word, "mark", "case", "punct") or key(word) in _OPENING_ADVERBS,
        (word for word in tree.children(verb) if word.id < verb.id),
    )
    marks = [word for word in opening if not is_a(word, "punct")]
    return [word for mark in marks for word in (mark, *tree.children(mark, "fixed"))]


def nominal(tree: TreeIndex, head: Word) -> Phrase:
    return tree.phrase(head, nominal_ids(tree, head))


def nominal_ids(tree: TreeIndex, head: Word, without: Collection[Word] = ()) -> set[int]:
    """A noun's chunk with the nouns that modify it: "the president of France"."""
    ids = set(chunk_run(tree, head))
    if head.head not in (name := tree.entity_ids(head)):
        ids.update(name)
    ids.update(word.id for word in _other_parts(tree, head, ids))
    modifiers = tree.children(head, "nmod")
    modifiers += [case for case in tree.children(head, "case") if key(case) == "ago"]
    if head.upos == "ADV" and is_a(head, "nsubj", "obj"):  # French "beaucoup de gens"
        modifiers += tree.children(head, "obl")
    for modifier in (each for each in modifiers if each not in without):
        below = tree.below(modifier, lambda word: not is_a(word, "acl", "advcl", "parataxis"))
        ids.update(word.id for word in below if not is_a(word, "punct"))
    for clause in tree.children(head, "acl"):  # "the right to copy it"
        if clause.deprel == "acl" and clause.id > head.id and conjunction(tree, clause):
            ids.update(word.id for word in tree.below(clause) if not is_a(word, "punct"))
    if head.upos in ("ADJ", "ADV", "NUM"):  # "very good", "almost zero". A "not" is in ``negated``.
        for word in reversed(tree.words[: head.id - 1]):
            if word.id in ids:
                continue
            if word.head != head.id or not _is_degree(tree, word):
                break
            ids.update(each.id for each in tree.below(word))
    # A clause is left out at the end, but not where more follows: "the way it works in France".
    inner = tree.below(
        head, lambda word: word.head != head.id or word.id in ids or is_a(word, "acl", "appos")
    )
    last = max(ids)
    ids.update(word.id for word in inner if head.id < word.id < last)
    return _with_inner_marks(tree, ids)


def _other_parts(tree: TreeIndex, head: Word, chunk: set[int]) -> Iterator[Word]:
    """What a chunk leaves out, though the noun would say something else without it."""
    for child in tree.children(head):
        if is_a(child, "nummod") or (is_a(child, "amod") and child.id > head.id):
            if child.id in chunk:  # "at least 384 people", "a protein common to many cancers"
                yield from (word for word in tree.below(child) if not is_a(word, "punct"))
        elif is_a(head, "nsubj") and key(child) == "not" and child.id == min(chunk) - 1:
            yield child  # "not everyone"


def _is_degree(tree: TreeIndex, word: Word) -> bool:
    """Whether the word grades an adjective, as "very" and the "years" of "ten years old" do."""
    if any(map(is_negator, tree.below(word))) or roles.adverb_role(word) == "time":
        return False
    return is_a(word, "advmod", "obl:unmarked", "obl:npmod")


def predicate(tree: TreeIndex, clause: Clause) -> Phrase:
    """What a copula says of its subject: "on the table", "worth the wait", "that he left"."""
    head = clause.predicate
    if clause.outer and clause.copula and clause.copula.id < head.id:
        return subtree(tree, head, without=tree.words[: clause.copula.id])
    ids = nominal_ids(tree, head)
    for own in (*tree.children(head, "case"), *_own_complements(tree, head)):
        ids.update(word.id for word in tree.below(own) if not is_a(word, "punct"))
    return tree.phrase(head, _with_inner_marks(tree, ids))


def _own_complements(tree: TreeIndex, head: Word) -> list[Word]:
    """What completes an adjective: "afraid of dogs", "easy to use", but not "open on Sunday".

    A noun is completed by a clause that no comma sets off: "the only thing that we liked".
    """
    if head.upos in ("NOUN", "PROPN", "PRON"):
        clauses = (clause for clause in tree.children(head, "acl") if clause.id > head.id)
        return [clause for clause in clauses if not _is_set_off(tree, clause)]
    if head.upos not in ("ADJ", "ADV"):
        return []
    return [
        word for word in tree.children(head) if word.id > head.id and _completes(tree, word, head)
    ]


def _is_set_off(tree: TreeIndex, clause: Word) -> bool:
    first = min(word.id for word in tree.below(clause) if word is clause or not is_a(word, "punct"))
    return first > 1 and tree.words[first - 2].form in (",", "(", "-", "–", "—", ";", ":")


def _completes(tree: TreeIndex, word: Word, adjective: Word) -> bool:
    if is_a(word, "obl"):
        if not (own := preposition(tree, word)):
            return key(adjective) == "worth"
        role = roles.nominal_role(tree, word, own, adjective)
        # A bare noun after "in" is a respect, as in "rich in iron".
        is_respect = word.upos == "NOUN" and not tree.children(word, "det", "nmod:poss")
        return role == "other" or (role == "place" and (is_respect or own in ("to", "from")))
    if is_a(word, "advcl"):
        opening = [key(mark) for mark in conjunction(tree, word)]
        compares = opening == ["as"] and any(key(w) == "as" for w in tree.children(adjective))
        is_gerund = has(word, "VerbForm", "Ger", "Part") and opening[:1] in (["of"], ["at"])
        return opening in (["to"], ["than"]) or compares or is_gerund
    return is_a(word, "obj", "xcomp", "ccomp") or key(word) == "enough"


def subtree(tree: TreeIndex, head: Word, without: Collection[Word] = ()) -> Phrase:
    """The head with all below it, less the punctuation at its edges."""
    words = (word for word in tree.below(head) if word not in without and not is_a(word, "punct"))
    return tree.phrase(head, _with_inner_marks(tree, {head.id, *(word.id for word in words)}))


def _with_inner_marks(tree: TreeIndex, ids: set[int]) -> set[int]:
    """The ids with the punctuation that stands between two of them."""
    marks: list[int] = []
    for before, after in pairwise(sorted(ids)):
        if all(is_a(word, "punct") for word in tree.words[before : after - 1]):
            marks += range(before + 1, after)
    ids = ids.union(marks)
    whole = range(min(ids), max(ids) + 1)
    return set(close_brackets(tree.words, whole)) if len(whole) == len(ids) else ids
