"""Noun chunks: each noun with its determiners, adjectives, numbers, compounds and possessors."""

from __future__ import annotations

from twinarc.phrases.names import index_with_whole_names
from twinarc.phrases.tree import TreeIndex, is_a
from twinarc.words import Phrase, Word, close_brackets

_NOUNS = ("NOUN", "PROPN", "PRON")
_STAND_INS = (None, "ADJ", "DET", "NUM", "PART", "SYM", "X")  # "the rich", "$5", Chinese "法国人"
_NOMINAL_RELATIONS = ("nsubj", "obj", "iobj", "obl", "nmod")
_FUNCTION_RELATIONS = ("expl", "fixed", "goeswith", "case", "mark", "cc", "aux", "cop", "punct")
_MODIFIERS = ("det", "amod", "nummod", "compound", "flat", "fixed", "goeswith", "clf")
_CLAUSE_RELATIONS = ("nsubj", "csubj", "cop", "aux", "expl")


def noun_chunks(words: list[Word]) -> list[Phrase]:
    """A sentence's chunks, in order. Each is a run of adjacent words, and none overlap."""
    tree = index_with_whole_names(words)
    chunks: list[Phrase] = []
    taken: set[int] = set()
    # A possessor's chunk lies inside that of its noun, and the longer one wins.
    runs = [(word, chunk_run(tree, word)) for word in tree.words if _heads_chunk(tree, word)]
    for head, run in sorted(runs, key=lambda pair: -len(pair[1])):
        if head.id not in taken:
            start = max((id + 1 for id in run if id < head.id and id in taken), default=run.start)
            stop = min((id for id in run if id > head.id and id in taken), default=run.stop)
            taken.update(range(start, stop))
            chunks.append(tree.phrase(head, range(start, stop)))
    return sorted(chunks, key=lambda chunk: chunk.root.id)


def _heads_chunk(tree: TreeIndex, word: Word) -> bool:
    if word.upos in _NOUNS:
        return not is_a(word, *_FUNCTION_RELATIONS)
    first_conjunct = tree.parent(word) if is_a(word, "conj") else None
    return word.upos in _STAND_INS and is_a(first_conjunct or word, *_NOMINAL_RELATIONS)


def chunk_run(tree: TreeIndex, head: Word) -> range:
    """The ids of a noun and of the modifiers that stand together with it."""
    members = {word.id for word in tree.below(head, lambda word: _modifies(tree, word, head))}
    start = end = head.id
    if min(members) < start:
        # Whatever stands between a noun and its determiner is in, unless it makes a clause.
        inside = tree.below(head, lambda w: w.head != head.id or not is_a(w, *_CLAUSE_RELATIONS))
        between = {word.id for word in inside}
        for word in reversed(tree.words[min(members) - 1 : head.id - 1]):
            if word.id in members:
                start = word.id
            elif word.id not in between and not is_a(word, "punct"):
                break
    for word in tree.words[head.id : max(members)]:
        if word.id in members:
            end = word.id
        elif not is_a(word, "punct", "cc"):
            break
    return close_brackets(tree.words, range(start, end + 1))


def _modifies(tree: TreeIndex, word: Word, head: Word) -> bool:
    """Whether a word whose parent is in the chunk of ``head`` is in it too."""
    if is_a(word, *_MODIFIERS):
        return True
    if is_a(word, "nmod", "obl:unmarked", "obl:npmod"):
        has_adposition = bool(tree.children(word, "case"))
        if word.id > (word.head or 0):  # as in Norwegian "bilen min"
            return word.deprel == "nmod:poss" and word.upos == "PRON" and not has_adposition
        if word.head == head.id and is_a(word, "obl"):
            return False
        return word.deprel == "nmod:poss" or not has_adposition
    return word.head != head.id and is_a(word, "advmod", "conj")
