"""Lexicalised labels: ``obl:in`` is learned as ``obl:[case]``, and filled in from the graph."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from unicodedata import category

from twinarc.relations import universal
from twinarc.tasks.graphs.edges import Arc

_MARKERS = {"[case]": "case", "[mark]": "mark", "[cc]": "cc"}
_READ = (*_MARKERS.values(), "conj", "fixed")  # the relations that lead to a marker
_LABEL_CHARACTERS = ("Ll", "Lm", "Lo", "Mn", "Mc", "Me")  # all that UD allows in a marker


class Markers:
    """The prepositions, subordinators and conjunctions of an enhanced graph, or of several.

    The arcs count from 1 through the forms and lemmas.
    """

    def __init__(
        self, forms: Sequence[str], lemmas: Sequence[str | None], arcs: Iterable[Arc]
    ) -> None:
        self._forms, self._lemmas = forms, lemmas
        self._children: dict[tuple[int, str], list[int]] = {}
        self._first_conjunct: dict[int, int] = {}
        for dependent, head, label in sorted([arc for arc in arcs if arc[2].startswith(_READ)]):
            relation = universal(label)
            self._children.setdefault((head, relation), []).append(dependent)
            if relation == "conj":
                self._first_conjunct[dependent] = head

    def generalised(self, dependent: int, label: str) -> str:
        """The label with a placeholder, or as it is if none would give it back."""
        relation, *subtypes = label.split(":")
        for slot, kind in _MARKERS.items():
            if (marker := self._marker(dependent, kind)) in subtypes:
                return ":".join([relation, *(slot if s == marker else s for s in subtypes)])
        return label

    def filled(self, dependent: int, label: str) -> str:
        """A placeholder with no word to fill it is left out."""
        parts = [self._marker(dependent, kind) if kind else part for part, kind in _parts(label)]
        return ":".join(filter(None, parts))

    def _marker(self, word: int, kind: str) -> str | None:
        children = self._children
        markers = children.get((word, kind))
        if not markers and (first := self._first_conjunct.get(word)) is not None:
            # "A, B and C" has its conjunction later, and "in A and B" its preposition earlier.
            later = (sibling for sibling in children[first, "conj"] if sibling > word)
            found = (children.get((owner, kind)) for owner in (later if kind == "cc" else [first]))
            markers = next(filter(None, found), None)
        if not markers:
            return None
        last = markers[-1]
        parts = list(map(self._spelling, [last, *children.get((last, "fixed"), ())]))
        return "_".join(parts) if all(parts) else None

    def _spelling(self, word: int) -> str:
        """The word as part of a label, or nothing if UD allows no such part."""
        letters = (self._lemmas[word - 1] or self._forms[word - 1]).lower()
        if letters.isascii():
            return letters if letters.isalpha() else ""
        return letters if all(category(c) in _LABEL_CHARACTERS for c in letters) else ""


def leads_to_marker(label: str | None) -> bool:
    """Whether ``Markers`` reads the edges that have this label."""
    return label is not None and label.startswith(_READ)


@lru_cache(1 << 10)
def _parts(label: str) -> list[tuple[str, str | None]]:
    """A label's parts, each with the relation that fills it if it is a placeholder."""
    return [(part, _MARKERS.get(part)) for part in label.split(":")]
