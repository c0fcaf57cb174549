"""Verbs of naming, whose object and complement stand side by side and are often parsed as one."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from twinarc.phrases.tree import TreeIndex, has, key
from twinarc.words import Word

_APPOINTING = frozenset("appoint crown declare elect make name proclaim vote".split())
_CALLING = frozenset("christen dub name nickname rename".split())


def with_named_objects(tree: TreeIndex) -> TreeIndex:
    """The tree, in which "elected Lincoln president" has an object and a complement."""
    verbs = (word for word in tree.words if word.upos == "VERB")
    return tree.with_words([moved for verb in verbs for moved in _moved_words(tree, verb)])


def _moved_words(tree: TreeIndex, verb: Word) -> Iterator[Word]:
    objects, complements = tree.children(verb, "obj", "iobj"), tree.children(verb, "xcomp")
    is_active = bool(tree.children(verb, "nsubj")) and not has(verb, "Voice", "Pass")
    if key(verb) in _APPOINTING and is_active and complements and not objects:
        # An active verb has no such complement without an object.
        for name in tree.children(complements[0], "compound")[:1]:
            if name.upos == "PROPN" and complements[0].upos == "NOUN":
                yield replace(name, head=verb.id, deprel="obj")
    elif key(verb) in _CALLING and len(objects) == 1 and not complements:
        for name in tree.children(objects[0], "appos")[:1]:
            if name.id == objects[0].id + 1 and objects[0].upos == "NOUN":
                yield replace(name, head=verb.id, deprel="xcomp")
