"""Plain data: a phrase, and a triple of phrases."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING

from twinarc.graph import Span

if TYPE_CHECKING:
    from twinarc.document import Word


@dataclass(frozen=True, slots=True, repr=False)
class Phrase:
    """Words of one sentence, in order, and the ``root`` that heads them.

    The words need not be adjacent: the verb of "pick it up" is ``pick up``.
    """

    words: list[Word]
    root: Word

    @property
    def text(self) -> str:
        """The words as they are written and spaced."""
        return "".join(self._pieces()).rstrip(" ")

    @property
    def lemma(self) -> str:
        """The lemmas with spaces between them, such as ``give up`` for "gave up"."""
        return " ".join(word.lemma or word.form for word in self.words)

    @property
    def span(self) -> Span | None:
        """``(start, end)`` in the input, from the first word to the last."""
        first, last = self.words[0].span, self.words[-1].span
        return (first[0], last[1]) if first and last else None

    def _pieces(self) -> Iterator[str]:
        ids = {word.id for word in self.words}
        for token, group in groupby(self.words, lambda word: word.token):
            words = list(group)
            if token and len(words) == len(token.words):
                yield token.form
            else:
                yield ("" if token and token.is_concatenation else " ").join(w.form for w in words)
            if not token or token.space_after or words[-1].id + 1 not in ids:
                yield " "

    def __hash__(self) -> int:
        return hash(tuple((word.id, word.form) for word in self.words))

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Phrase {self.text!r}>"


@dataclass(frozen=True, slots=True)
class Triple:
    """Who did what to whom. A part that the sentence does not express is ``None``.

    In a ``passive`` clause the agent is the ``subject``. With a copula, ``verb`` is the copula
    and ``object`` the predicate. ``negated`` also counts "nobody" and "no cake".
    """

    subject: Phrase | None
    verb: Phrase | None
    object: Phrase | None
    negated: bool = False
    passive: bool = False
