"""Plain data: a search request, as the clauses of its blocks."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import TypeAlias


@dataclass(frozen=True, slots=True)
class Values:
    """The values that something may have: one of these or, if ``negated``, any other.

    Either way there must be a value. With nothing listed, ``negated`` accepts every value.
    """

    literals: frozenset[str] = frozenset()
    patterns: tuple[re.Pattern[str], ...] = ()
    negated: bool = False

    def accept(self, value: str) -> bool:
        listed = value in self.literals or any(p.fullmatch(value) for p in self.patterns)
        return listed != self.negated


@dataclass(frozen=True, slots=True)
class Feature:
    """A condition such as ``Mood=Ind|Imp``. No ``values`` means that it is absent: ``!Mood``."""

    name: str
    values: Values | None

    def accept(self, value: str | None) -> bool:
        if self.values is None or value is None:
            return self.values is None and value is None
        return self.values.accept(value)


@dataclass(frozen=True, slots=True)
class NodeClause:
    """``X [a, b] | [c]``: the node has all the features of one of the ``choices``."""

    name: str
    choices: tuple[tuple[Feature, ...], ...]


@dataclass(frozen=True, slots=True)
class EdgeClause:
    """``e: X -[label]-> Y``. An end that was written ``*`` is ``None``.

    The features of a label are ``label`` for all of it, and ``1`` and ``2`` for its parts.
    """

    source: str | None
    target: str | None
    label: tuple[Feature, ...] = ()
    name: str | None = None


@dataclass(frozen=True, slots=True)
class Relation:
    """Two nodes or edges and one of ``<``, ``<<``, ``->>`` and ``><``."""

    left: str
    operator: str
    right: str


@dataclass(frozen=True, slots=True)
class Field:
    """``X.lemma``, or an edge's ``e.label``."""

    owner: str
    feature: str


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
    right: Field | Values | int


Clause: TypeAlias = NodeClause | EdgeClause | Relation | Comparison


@dataclass(slots=True)
class Request:
    """The ``pattern``, the blocks that filter its matches, and the conditions of ``global``.

    A filter's flag is true for ``with`` and false for ``without``. ``nodes`` and ``edges`` are the
    pattern's names, in the order in which they first occur.
    """

    pattern: list[Clause] = field(default_factory=list)
    filters: list[tuple[bool, list[Clause]]] = field(default_factory=list)
    metadata: list[Feature] = field(default_factory=list)
    projective: list[bool] = field(default_factory=list)
    nodes: list[str] = field(default_factory=list)
    edges: list[str] = field(default_factory=list)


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


def mentioned(clause: Relation | Comparison | Key | Values | int) -> list[str]:
    """The names that must be bound before this can be checked."""
    match clause:
        case Relation(left, _, right) | Distance(left, right):
            return [left, right]
        case Comparison():
            return mentioned(clause.left) + mentioned(clause.right)
        case Field(owner):
            return [owner]
    return []
