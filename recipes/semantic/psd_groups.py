"""Coordination and apposition: the word that joins a group, its members, and what they share."""

from __future__ import annotations

from collections.abc import Iterator

from psd_lexicon import CONJUNCTIONS
from psd_tree import SUBJECTS, Item, Tree

MEMBERS = ("conj", "appos")
_FRONTED = ("advmod", "obl", "advcl", "cc", "discourse")


def mark_members(tree: Tree) -> None:
    """Leave ``conj`` and ``appos`` only on members of groups, each with its joiner as ``cc``."""
    for item in tree.nodes():
        head = item.parent
        if head is None or head is tree.root:
            continue
        if item.case == "such_as" and item.rel == "nmod":
            item.rel, item.cc, item.case = "appos", _last_word(item, tree), ""
        elif item.case == "to" and item.rel == "nmod" and item.is_amount and head.is_amount:
            item.rel, item.cc, item.case = "conj", item.preposition, ""
        elif item.rel == "conj" and _restates_sum(item, head):
            item.rel = "appos"
        elif item.rel == "conj":
            item.cc = item.cc or tree.punctuation_before(item)
        elif item.rel == "appos":
            _mark_apposition(item, head, tree.punctuation_before(item))
        elif item.rel in ("parataxis", "list"):
            _mark_parataxis(item, head, tree.punctuation_before(item))
        elif item.rel in ("acl", "amod") and item.index > head.index:
            item.set_off = tree.punctuation_before(item) is not None
    for item in tree.nodes():
        for run in _runs(item):
            if not any(each.cc for each in run):  # no word can stand for the group
                for each in run:
                    each.rel, each.functor = "dep", "PAR"


def _last_word(item: Item, tree: Tree) -> Item:
    """The *as* of *such as*."""
    assert item.preposition is not None
    return tree.items[item.preposition.index + 1]


def _restates_sum(item: Item, head: Item) -> bool:
    """Whether this is like *$5 million, or 10 cents a share*."""
    is_or = item.cc is not None and item.cc.lemma == "or"
    return is_or and item.is_in("units") and (head.is_in("units") or bool(head.first("nummod")))


def _mark_apposition(item: Item, head: Item, joiner: Item | None) -> None:
    is_name = item.upos == "PROPN" and head.upos == "PROPN"
    in_brackets = joiner is not None and joiner.form == "("
    if joiner is None and item.upos == "PROPN" and head.upos == "NOUN":  # "the poet Burns"
        before = [each for each in head.children if each.index < item.index]
        item.head_phrase(head, "compound", before)
        head.functor = "RSTR"
    elif joiner is None:
        item.rel, item.functor = "dep", "NE" if is_name else "ID" if head.upos == "NOUN" else "RSTR"
    elif item.upos == "NUM" and head.upos == "PROPN" and not in_brackets:  # an age
        item.rel, item.functor = "dep", "DESCR"
    elif (
        item.is_in("regions")
        or (is_name and not in_brackets and _is_bare_name(item))
        or (in_brackets and (item.upos == "NUM" or item.form in ("r.", "d.")))
    ):
        item.rel, item.functor = "dep", "PAR"
    else:
        item.cc = joiner


def _is_bare_name(item: Item) -> bool:
    """Whether a name is short enough to be the region in *Austin, Texas*."""
    return not item.article and len(list(item.subtree())) <= 2 and not item.is_in("titles")


def _mark_parataxis(item: Item, head: Item, joiner: Item | None) -> None:
    is_level = item.index > head.index and (item.is_verb == head.is_verb or item.rel == "list")
    if item.mark and item.is_verb:
        item.rel = "advcl"
    elif joiner and joiner.form not in ("(", "[") and is_level:
        item.rel, item.cc = "conj", joiner
    else:
        item.rel, item.functor = "dep", "PAR"


def members(item: Item) -> list[Item]:
    """The item and all that are coordinated with it or in apposition to it."""
    return [item, *(each for child in item.having(*MEMBERS) for each in members(child))]


def member_edges(item: Item) -> Iterator[tuple[Item, Item, str]]:
    """The edges from the joiners of the groups that an item opens. An inner group is one member."""
    first = item
    for joiner, others in _groups(item):
        label = f"{_group_functor(joiner, others[-1])}.member"
        for member in (first, *map(_outermost_joiner, others)):
            yield joiner, member, label
        first = joiner


def _groups(item: Item) -> list[tuple[Item, list[Item]]]:
    """Each group's joiner and its members after the first, from the innermost group outwards."""
    groups = []
    for run in _runs(item):
        joiners = [each.cc for each in run if each.cc]
        words = [each for each in joiners if each.rel != "punct"]
        groups.append(((words or joiners)[-1], run))
    return groups


def _runs(item: Item) -> list[list[Item]]:
    runs: list[list[Item]] = []
    for each in item.having(*MEMBERS):
        if runs and _continues(runs[-1][-1], each):
            runs[-1].append(each)
        else:
            runs.append([each])
    return runs


def _continues(previous: Item, item: Item) -> bool:
    if previous.rel != item.rel:
        return False
    if previous.cc is None or previous.cc.rel == "punct" or item.cc is None:
        return True
    return previous.cc.lemma == item.cc.lemma


def _outermost_joiner(item: Item) -> Item:
    groups = _groups(item)
    return groups[-1][0] if groups else item


def _group_functor(joiner: Item, last: Item) -> str:
    if last.rel == "appos":
        return "APPS"
    if joiner.lemma == "to":
        return "OPER"
    if joiner.lemma == "but" and any(each.lemma == "also" for each in last.children):
        return "GRAD"
    return CONJUNCTIONS.get(joiner.lemma, "CONJ")


def sharing_heads(item: Item) -> list[Item]:
    """An item's head, and the conjuncts of that head to which it also belongs."""
    head = item.parent
    assert head is not None
    conjuncts = [each for child in head.having("conj") for each in (child, *child.having("conj"))]
    return [head, *(each for each in conjuncts if _is_shared(item, head, each))]


def _is_shared(item: Item, head: Item, conjunct: Item) -> bool:
    if item.rel in SUBJECTS:
        return conjunct.is_verb and not conjunct.first(*SUBJECTS) and not conjunct.has_expletive
    if item.functor == "NE" or (item.upos == "PROPN" and head.upos == "PROPN"):
        return False
    if item.shared:
        return True
    if item.index > conjunct.index:
        return item.rel != "dep"
    if head.is_verb:
        subject = head.first(*SUBJECTS)
        is_fronted = item.rel in _FRONTED and item.index < (subject or item).index
        return is_fronted and (item.rel == "cc" or not conjunct.first(*SUBJECTS))
    is_bare = not conjunct.article and not conjunct.case and conjunct.start == conjunct.index
    is_determiner = item.rel == "det" or item.subtype == "poss"
    return is_determiner and is_bare and conjunct.upos == "NOUN"
