"""The understood subjects of infinitives, which PSD links to the word that controls them."""

from __future__ import annotations

from psd_groups import sharing_heads
from psd_tree import SUBJECTS, Item


def controller(verb: Item) -> tuple[Item, str] | None:
    """The word that a verb with no subject takes from a higher clause, and its relation there."""
    if not verb.is_verb or verb.first(*SUBJECTS):
        return None
    while verb.rel == "conj" and verb.parent:
        verb = verb.parent
    head = verb.parent
    if head is None or verb.first(*SUBJECTS):
        return None
    copula = head.parent if head.upos == "ADJ" and head.rel == "predicate" else None
    if copula and (verb.rel == "xcomp" or verb.is_infinitive):
        subject = _subject(copula)
        is_object = head.is_in("tough") and not verb.first("obj")
        return (subject, "obj" if is_object else "nsubj") if subject else None
    if verb.rel == "xcomp":
        noun = None if head.is_in("subject_control") else head.first("iobj", "obj")
        noun = noun or _subject(head)
    elif verb.rel == "advcl" and verb.is_infinitive and not head.passive and head.lemma != "be":
        noun = _subject(head)
    else:
        return None
    return (noun, "nsubj") if noun else None


def _subject(verb: Item) -> Item | None:
    """A verb's own subject, one that it shares, or one that it understands."""
    if subject := verb.first("nsubj"):
        return subject
    if verb.rel == "conj" and verb.parent:
        subject = verb.parent.first("nsubj")
        if subject and verb in sharing_heads(subject):
            return subject
    understood = controller(verb)
    return understood[0] if understood else None
