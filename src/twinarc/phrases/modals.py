"""A predicate's modal verb."""

from __future__ import annotations

from twinarc.phrases.tree import TreeIndex, has, is_a, key
from twinarc.words import Word

# Most treebanks mark modals with no feature.
_MODALS = frozenset(
    "can could may might must shall should will would ought dürfen können mögen müssen sollen "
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
    if above is None or not is_a(predicate, "xcomp") or tree.children(above, "obj"):
        return None
    has_to = any(key(mark) == "to" for mark in tree.children(predicate, "mark"))
    return _BEFORE_TO.get(key(above)) if has_to else None
