"""Lexicalised labels: ``obl:in`` is learned as ``obl:[case]``, and filled in from the graph."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from unicodedata import category

from twinarc.document import Word
from twinarc.relations import universal
from twinarc.tasks.graphs.edges import Arc

_MARKERS = {"[case]": "case", "[mark]": "mark", "[cc]": "cc"}
_READ = (*_MARKERS.values(), "conj", "fixed")  # the relations that lead to a marker
_LABEL_CHARACTERS = ("Ll", "Lm", "Lo", "Mn", "Mc", "Me")  # all that UD allows in a marker


class Markers:
    """The prepositions, subordinators and conjunctions of one sentence's enhanced graph."""

    def __init__(self, words: Sequence[Word], arcs: Iterable[Arc]) -> None:
        self._words = words
        self._children: dict[tuple[int, str], list[int]] = defaultdict(list)
        self._first_conjunct: dict[int, int] = {}
        for dependent, head, label in sorted([arc for arc in arcs if arc[2].startswith(_READ)]):
            relation = universal(label)
            self._children[head, relation].append(dependent)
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
        parts = [
            self._marker(dependent, _MARKERS[part]) if part in _MARKERS else part
            for part in label.split(":")
        ]
        return ":".join(filter(None, parts))

    def _marker(self, word: int, kind: str) -> str | None:
        owners = [word]
        if (first := self._first_conjunct.get(word)) is not None:
            # "A, B and C" has its conjunction later, and "in A and B" its preposition earlier.
            later = [sibling for sibling in self._children[first, "conj"] if sibling > word]
            owners += later if kind == "cc" else [first]
        for owner in owners:
            if markers := self._children[owner, kind]:
                return self._spelling([markers[-1], *self._children[markers[-1], "fixed"]])
        return None

    def _spelling(self, ids: list[int]) -> str | None:
        words = [self._words[id - 1] for id in ids]
        parts = [(word.lemma or word.form).lower() for word in words]
        letters = "".join(parts)
        if letters.isascii():
            return "_".join(parts) if letters.isalpha() else None
        return "_".join(parts) if all(category(c) in _LABEL_CHARACTERS for c in letters) else None
