"""Finding every way to bind a block's names to the nodes and arcs of one sentence.

This is a join. Each name's features first narrow down its nodes, and each edge's label its arcs,
a whole column at a time; most sentences end there. The rest is searched depth first.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations, compress
from typing import Any, TypeAlias

from twinarc.query.clauses import (
    Clause,
    Comparison,
    Distance,
    EdgeClause,
    Feature,
    Field,
    Key,
    NodeClause,
    Relation,
    Values,
    declared,
    mentioned,
)
from twinarc.query.table import COLUMNS, Arc, Table, cell_value, label_part, listed_value

# A node's name is bound to its number, and an edge's name to its arc.
Binding: TypeAlias = dict[str, Any]
Check: TypeAlias = Callable[[Table, Binding], bool]
_Filter: TypeAlias = Callable[[Table, Sequence[int]], Sequence[int]]
_Arcs: TypeAlias = Callable[[Table], list[Arc]]

_remembered = lru_cache(maxsize=1 << 16)  # a corpus repeats its cells
_OPERATORS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass(slots=True)
class _Step:
    """Binds two names to the ends of one of ``arcs`` or, with no ``arcs``, one name to a node.

    ``known`` says which end, 0 or 1, an earlier step has bound. ``fresh`` has the others.
    """

    source: str
    target: str
    arcs: _Arcs | None = None
    name: str | None = None
    known: int | None = None
    fresh: list[tuple[int, str]] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)


class Plan:
    """One block of a request, ready to be matched. ``nodes`` and ``edges`` are bound already."""

    def __init__(self, clauses: list[Clause], nodes: Sequence[str] = (), edges: Sequence[str] = ()):
        self._filters: dict[str, list[_Filter]] = {}
        self._given = list(nodes)
        links: list[_Step] = []
        checks: list[tuple[set[str], Check]] = []
        for clause in clauses:
            match clause:
                case NodeClause(name, choices):
                    self._filters.setdefault(name, []).extend(_node_filters(choices))
                case EdgeClause(str(source), str(target), label, name):
                    links.append(_Step(source, target, _labelled(label), name))
                case EdgeClause(source, target, label):
                    has_arc = _has_arc(_labelled(label), end=0 if source else 1)
                    self._filters.setdefault(source or target or "", []).append(has_arc)
                case Relation(left, "<" | "->>" as kind, right):
                    links.append(_Step(left, right, _adjacent if kind == "<" else _paths))
                case Relation() | Comparison():
                    checks.append((set(mentioned(clause)), _check(clause)))
        own = [name for name in declared(clauses)[0] if name not in nodes]
        distinct = [name for name in (*nodes, *own) if not name.endswith("$")]
        pairs = (pair for pair in combinations(distinct, 2) if pair[1] in own)
        checks[:0] = [({*pair}, _differ(*pair)) for pair in pairs]
        bound = {*nodes, *edges}
        self._first_checks = _take_ready(checks, bound)
        self._steps = []
        while step := self._next_step(links, own, bound):
            ends = (step.source, step.target) if step.arcs else (step.source,)
            step.known = next((end for end, name in enumerate(ends) if name in bound), None)
            step.fresh = [(end, name) for end, name in enumerate(ends) if name not in bound]
            bound.update(ends, [step.name] if step.name else [])
            step.checks = _take_ready(checks, bound)
            self._steps.append(step)

    def _next_step(self, links: list[_Step], names: list[str], bound: set[str]) -> _Step | None:
        if links:
            best = max(links, key=lambda link: (link.source in bound) + (link.target in bound))
            links.remove(best)
            return best
        return next((_Step(name, name) for name in names if name not in bound), None)

    def prepare(self, table: Table) -> Search | None:
        """Narrow the sentence down to what each step may bind. ``None`` if nothing can match."""
        allowed: dict[str, set[int]] = {}
        for name, filters in self._filters.items():
            nodes: Sequence[int] = range(table.size)
            for narrow in filters:
                nodes = narrow(table, nodes)
            if not nodes:
                return None
            allowed[name] = set(nodes)
        choices: list[dict[int | None, list[Arc]]] = []
        for step in self._steps:
            arcs = step.arcs(table) if step.arcs else [(n, n, "") for n in range(1, table.size)]
            if (sources := allowed.get(step.source)) is not None:
                arcs = [arc for arc in arcs if arc[0] in sources]
            if (targets := allowed.get(step.target)) is not None:
                arcs = [arc for arc in arcs if arc[1] in targets]
            if step.source == step.target:
                arcs = [arc for arc in arcs if arc[0] == arc[1]]
            if not arcs:
                return None
            choices.append(_by_end(arcs, step.known))
        given = {name: allowed[name] for name in self._given if name in allowed}
        return Search(table, self._steps, choices, given, self._first_checks)


@dataclass(slots=True)
class Search:
    """A plan applied to one sentence."""

    table: Table
    steps: list[_Step]
    choices: list[dict[int | None, list[Arc]]]
    allowed: dict[str, set[int]]
    checks: list[Check]

    def extensions(self, given: Binding) -> Iterator[Binding]:
        """Every way to bind the block's own names beside those that are given."""
        for name, nodes in self.allowed.items():
            if given[name] not in nodes:
                return iter(())
        if not all(check(self.table, given) for check in self.checks):
            return iter(())
        return self._descend(0, dict(given))

    def _descend(self, depth: int, binding: Binding) -> Iterator[Binding]:
        if depth == len(self.steps):
            yield dict(binding)
            return
        step = self.steps[depth]
        known = None if step.known is None else binding[(step.source, step.target)[step.known]]
        for arc in self.choices[depth].get(known, ()):
            for end, name in step.fresh:
                binding[name] = arc[end]
            if step.name:
                binding[step.name] = arc
            if binding[step.target] != arc[1]:
                continue
            for check in step.checks:
                if not check(self.table, binding):
                    break
            else:
                yield from self._descend(depth + 1, binding)


def _by_end(arcs: list[Arc], end: int | None) -> dict[int | None, list[Arc]]:
    if end is None:
        return {None: arcs}
    grouped: dict[int | None, list[Arc]] = {}
    for arc in arcs:
        grouped.setdefault(arc[1] if end else arc[0], []).append(arc)
    return grouped


def _take_ready(checks: list[tuple[set[str], Check]], bound: set[str]) -> list[Check]:
    ready = [check for names, check in checks if names <= bound]
    checks[:] = [(names, check) for names, check in checks if not names <= bound]
    return ready


def _node_filters(choices: tuple[tuple[Feature, ...], ...]) -> list[_Filter]:
    chains = [list(map(_feature_filter, features)) for features in choices]
    if len(chains) == 1:
        return chains[0]

    def any_choice(table: Table, nodes: Sequence[int]) -> list[int]:
        found: set[int] = set()
        for filters in chains:
            kept = nodes
            for narrow in filters:
                kept = narrow(table, kept)
            found.update(kept)
        return sorted(found)

    return [any_choice]


def _feature_filter(feature: Feature) -> _Filter:
    name = str(feature.name)
    if name in COLUMNS:
        columns = [name]
        accept = _remembered(lambda cell: feature.accept(cell_value(cell, name)))
    else:
        columns = ["feats", "misc"]
        accept = _remembered(lambda feats, misc: feature.accept(listed_value(feats, misc, name)))

    def narrow(table: Table, nodes: Sequence[int]) -> list[int]:
        cells: list[Iterable[str]] = [table.columns[column] for column in columns]
        if len(nodes) < table.size:
            cells = [map(table.columns[column].__getitem__, nodes) for column in columns]
        return list(compress(nodes, map(accept, *cells)))

    return narrow


def _labelled(features: tuple[Feature, ...]) -> _Arcs:
    """The arcs with such a label. The anchor's count only where their label is spelled out."""
    accept = _remembered(lambda label: all(f.accept(label_part(label, f.name)) for f in features))
    if any(f.values and f.values.literals and not f.values.negated for f in features):
        return lambda table: [arc for arc in table.arcs if accept(arc[2])]
    return lambda table: [arc for arc in table.arcs if arc[0] and accept(arc[2])]


def _has_arc(arcs: _Arcs, end: int) -> _Filter:
    def narrow(table: Table, nodes: Sequence[int]) -> list[int]:
        ends = {arc[end] for arc in arcs(table)}
        return [node for node in nodes if node in ends]

    return narrow


def _adjacent(table: Table) -> list[Arc]:
    return [(node, node + 1, "") for node in range(1, table.ordered)]


def _paths(table: Table) -> list[Arc]:
    return [(top, node, "") for top, nodes in table.descendants().items() for node in nodes]


def _differ(first: str, second: str) -> Check:
    return lambda _, binding: bool(binding[first] != binding[second])


def _check(clause: Relation | Comparison) -> Check:
    if isinstance(clause, Comparison):
        return lambda table, binding: _holds(clause, table, binding)
    left, right = clause.left, clause.right
    if clause.operator == "><":
        return lambda table, binding: cross(binding[left], binding[right], table.ordered)
    return lambda table, binding: bool(binding[left] < binding[right] <= table.ordered)


def cross(first: Arc, second: Arc, ordered: int) -> bool:
    """Whether two arcs would cross if drawn above the words."""
    (a, b), (c, d) = sorted((sorted(first[:2]), sorted(second[:2])))
    return a < c < b < d <= ordered


def _holds(comparison: Comparison, table: Table, binding: Binding) -> bool:
    left, right = key_value(comparison.left, table, binding), comparison.right
    if left is None:
        return False
    if isinstance(right, Values):
        return right.accept(left)
    other = key_value(right, table, binding) if isinstance(right, Field) else str(right)
    compare = _OPERATORS[comparison.operator]
    if other is None or comparison.operator in ("=", "<>"):
        return other is not None and bool(compare(left, other))
    try:
        return bool(compare(float(left), float(other)))
    except ValueError:  # only numbers have an order
        return False


def key_value(key: Key, table: Table, binding: Binding) -> str | None:
    """The value of a feature or a distance in one match."""
    if isinstance(key, Distance):
        first, second = binding[key.first], binding[key.second]
        if max(first, second) > table.ordered:
            return None
        return str(second - first if key.signed else abs(second - first))
    bound = binding[key.owner]
    if isinstance(bound, int):
        return table.value(bound, key.feature)
    return label_part(bound[2], key.feature)
