"""Plain data: a search request, as the clauses of its blocks."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:  # slow to import, and only a search needs it
    import regex

from twinarc.query.features import ENHANCED_PREFIX

META = "meta"  # the owner of a sentence's comments, as in meta.sent_id


@dataclass(frozen=True, slots=True)
class Values:
    """The values that something may have: one of these or, if ``negated``, any other.

    With nothing listed, ``negated`` accepts every value. ``None`` stands for having no value.
    """

    literals: frozenset[str | None] = frozenset()
    patterns: tuple[regex.Pattern[str], ...] = ()
    negated: bool = False

    def accept(self, value: str | None) -> bool:
        if value is None:
            return None in self.literals
        for pattern in self.patterns:
            if pattern.fullmatch(value):
                return not self.negated
        return (value in self.literals) != self.negated


PRESENT, ABSENT = Values(negated=True), Values(frozenset([None]))


@dataclass(frozen=True, slots=True)
class Feature:
    """A condition such as ``Mood=Ind|Imp`` or ``!Mood``."""

    name: str
    values: Values


@dataclass(frozen=True, slots=True)
class NodeClause:
    """``X [a, b] | [c]``: the node has all the features of one of the ``choices``."""

    name: str
    choices: tuple[tuple[Feature, ...], ...]


@dataclass(frozen=True, slots=True)
class EdgeClause:
    """``e: X -[label]-> Y``. An end that was written ``*`` is ``None``."""

    source: str | None
    target: str | None
    label: tuple[Feature, ...] = ()
    name: str | None = None

    @property
    def names_enhanced(self) -> bool:
        """Whether it speaks of the edges of DEPS, as ``E:obj`` and ``enhanced=yes`` do."""
        return any(
            (part.name == "enhanced" and part.values != ABSENT)
            or any(str(each).startswith(ENHANCED_PREFIX) for each in part.values.literals)
            or any(ENHANCED_PREFIX in each.pattern for each in part.values.patterns)
            for part in self.label
        )

    @property
    def admits_enhanced(self) -> bool:
        """Whether an edge of DEPS might match."""
        return self.names_enhanced or not any(
            part.name in ("label", "enhanced") and not (part.values.patterns or part.values.negated)
            for part in self.label
        )


@dataclass(frozen=True, slots=True)
class Relation:
    """Two nodes or edges and one of ``<``, ``<<``, ``->>``, ``><`` and ``<>``."""

    left: str
    operator: str
    right: str


@dataclass(frozen=True, slots=True)
class Field:
    """``X.lemma``, ``e.label`` or ``meta.text``. Of ``X.ExtPos/upos``, the first that there is."""

    owner: str
    features: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Distance:
    """``delta(X,Y)`` or, without its sign, ``length(X,Y)``."""

    first: str
    second: str
    signed: bool


Key: TypeAlias = Field | Distance


@dataclass(frozen=True, slots=True)
class Comparison:
    """``X.lemma = Y.lemma``, ``X.form = re".*ing"`` or ``length(X,Y) > 3``."""

    left: Key
    operator: str
    right: Field | Values | float


@dataclass(frozen=True, slots=True)
class Shape:
    """``is_tree`` or the like or, if not ``wanted``, ``is_not_tree``."""

    name: str
    wanted: bool


Clause: TypeAlias = NodeClause | EdgeClause | Relation | Comparison | Shape


@dataclass(slots=True)
class Request:
    """The clauses of ``pattern`` and ``global``, and the blocks that filter their matches.

    A filter's flag is true for ``with`` and false for ``without``. ``nodes`` and ``edges`` are the
    pattern's names, in the order in which they first occur.
    """

    pattern: list[Clause] = field(default_factory=list)
    filters: list[tuple[bool, list[Clause]]] = field(default_factory=list)
    nodes: list[str] = field(default_factory=list)
    edges: list[str] = field(default_factory=list)

    @property
    def clauses(self) -> list[Clause]:
        return [*self.pattern, *(clause for _, block in self.filters for clause in block)]


def declared(clauses: list[Clause]) -> tuple[list[str], list[str]]:
    """The names of the nodes and of the edges that these clauses bring in."""
    nodes: list[str | None] = []
    for clause in clauses:
        if isinstance(clause, NodeClause):
            nodes.append(clause.name)
        elif isinstance(clause, EdgeClause):
            nodes += [clause.source, clause.target]
        elif isinstance(clause, Relation) and clause.operator == "->>":
            nodes += [clause.left, clause.right]
    edges = [clause.name for clause in clauses if isinstance(clause, EdgeClause) and clause.name]
    return [name for name in dict.fromkeys(nodes) if name], edges


def mentioned(clause: object) -> list[str]:
    """The names that must be bound before this can be checked."""
    match clause:
        case Relation(left, _, right) | Distance(left, right):
            return [left, right]
        case Comparison():
            return mentioned(clause.left) + mentioned(clause.right)
        case Field(owner) if owner != META:
            return [owner]
    return []
