"""A predicate's modal verb."""

from __future__ import annotations

from twinarc.phrases.negation import is_yet_to
from twinarc.phrases.tree import TreeIndex, has, is_a, key
from twinarc.words import Word

# Most treebanks mark modals with no feature.
_MODALS = frozenset(
    "can could may might must shall should will would ought need dürfen können mögen müssen sollen "
    "wollen kunnen moeten mogen zullen pouvoir devoir poder deber dever potere dovere volere "
    "kunna måste skola böra kunne måtte skulle burde voida täytyä".split()
)
_BEFORE_TO = {"have": "have to", "need": "need to", "ought": "ought"}


def modal(tree: TreeIndex, predicate: Word) -> str | None:
    """The lemma of the predicate's modal auxiliary, or ``have to`` or ``need to`` above it."""
    for auxiliary in tree.children(predicate, "aux"):
        if key(auxiliary) in _MODALS or has(auxiliary, "VerbType", "Mod"):
            return key(auxiliary)
    above = tree.parent(predicate)
    return _BEFORE_TO[key(above)] if above and is_modal_of(tree, above, predicate) else None


def is_modal_of(tree: TreeIndex, above: Word, predicate: Word) -> bool:
    """Whether the verb ``above`` only makes a modal for its infinitive, as in "has to pay"."""
    if key(above) not in _BEFORE_TO or not is_a(predicate, "xcomp") or tree.children(above, "obj"):
        return False
    has_to = any(key(mark) == "to" for mark in tree.children(predicate, "mark"))
    return has_to and not is_yet_to(tree, predicate, above)
