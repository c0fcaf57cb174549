"""A triple: who did what to whom."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from twinarc.words import Phrase

_COLUMNS = ("subject", "verb", "object", "negated", "passive")


class Triple(Mapping[str, str | bool | None]):
    """Who did what to whom. A part that the sentence does not express is ``None``.

    In a ``passive`` clause the agent is the ``subject``. With a copula, ``verb`` is the copula
    and ``object`` the predicate. ``negated`` also counts "nobody" and "no cake".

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
    ) -> None:
        self.subject, self.verb, self.object = subject, verb, object
        self.negated, self.passive = negated, passive

    def __getitem__(self, column: str) -> str | bool | None:
        value: Phrase | bool | None = vars(self)[column]
        return value.text if isinstance(value, Phrase) else value

    def __iter__(self) -> Iterator[str]:
        return iter(_COLUMNS)

    def __len__(self) -> int:
        return len(_COLUMNS)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Triple) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))

    def __repr__(self) -> str:
        return f"Triple({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"
