"""A triple: who did what to whom."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple, TypeAlias

from twinarc.words import Phrase

Role: TypeAlias = Literal[
    "time", "place", "manner", "cause", "purpose", "condition", "concession", "other"
]


class Modifier(NamedTuple):
    """A circumstance of a clause. ``preposition`` may be a conjunction, and is in lower case."""

    role: Role
    preposition: str | None
    phrase: Phrase

    @property
    def text(self) -> str:
        """The phrase after its preposition, such as "in Warsaw"."""
        return f"{self.preposition} {self.phrase}" if self.preposition else self.phrase.text

    def __str__(self) -> str:
        return f"{self.role}: {self.text}"


class Triple(Mapping[str, str | bool | None]):
    """Who did what to whom. A part that the sentence does not express is ``None``.

    In a ``passive`` clause the agent is the ``subject``. With a copula, ``verb`` is the copula
    and ``object`` the predicate. ``negated`` also counts "nobody" and "no cake". ``modal`` is a
    lemma, such as ``must``.

    As a mapping, it is its row in a data frame, with each phrase as its text. It is no dataclass,
    since pandas would then put a dict in each cell.
    """

    def __init__(
        self,
        subject: Phrase | None,
        verb: Phrase | None,
        object: Phrase | None,
        negated: bool = False,
        passive: bool = False,
        modal: str | None = None,
        recipient: Phrase | None = None,
        complement: Phrase | None = None,
        modifiers: Iterable[Modifier] = (),
    ) -> None:
        self.subject, self.verb, self.object = subject, verb, object
        self.negated, self.passive, self.modal = negated, passive, modal
        self.recipient, self.complement, self.modifiers = recipient, complement, list(modifiers)

    def __getitem__(self, column: str) -> str | bool | None:
        if column == "modifiers":
            return "; ".join(map(str, self.modifiers)) or None
        value: Phrase | str | bool | None = vars(self)[column]
        return value.text if isinstance(value, Phrase) else value

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __len__(self) -> int:
        return len(vars(self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Triple) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self.subject, self.verb, self.object))

    def __repr__(self) -> str:
        parts = (f"{name}={value!r}" for name, value in vars(self).items() if value)
        return f"Triple({', '.join(parts)})"
