"""The clauses that bind no name, each checked for many candidate matches at once."""

from __future__ import annotations

import operator
from functools import partial, reduce
from typing import TypeAlias

import numpy as np

from twinarc.arrays import Bools, Ints
from twinarc.batch import Column
from twinarc.errors import UsageError
from twinarc.query.clauses import META, Comparison, Distance, Field, Key, Relation, Shape, Values
from twinarc.query.table import Table, first_of, numerals

# For each name, its node or its arc in every match. META has the sentence.
Rows: TypeAlias = dict[str, Ints]
Condition: TypeAlias = Relation | Comparison | Shape

_OPERATORS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def holds(condition: Condition, table: Table, rows: Rows, edges: list[str]) -> Bools:
    """Which rows meet the condition. ``edges`` are the names that are bound to arcs."""
    if isinstance(condition, Shape):
        shaped: Bools = _has_shape(condition.name, table)[rows[META]] == condition.wanted
        return shaped
    if isinstance(condition, Relation):
        return _lie_so(condition, table, rows, edges)
    left, right = key_values(condition.left, table, rows, edges), condition.right
    if isinstance(right, Values):
        return left.where(right.accept)
    compare = partial(_compare, condition)
    if isinstance(right, Field):
        return Column.derive(compare, left, key_values(right, table, rows, edges)).where(bool)
    return left.where(lambda value: compare(value, right))


def _compare(comparison: Comparison, left: str | None, right: str | float | None) -> bool:
    if left is None or right is None:
        return False
    compare = _OPERATORS[comparison.operator]
    if comparison.operator in ("=", "<>") and isinstance(right, str):
        return bool(compare(left, right))
    try:
        return bool(compare(float(left), float(right)))
    except ValueError:
        values = f"{left!r:.40} and {right!r:.40}"
        raise UsageError(f"{comparison.operator} compares only numbers, not {values}.") from None


def key_values(key: Key, table: Table, rows: Rows, edges: list[str]) -> Column:
    """The value of a feature or a distance in each row."""
    if isinstance(key, Distance):
        return _distances(table, rows[key.first], rows[key.second], signed=key.signed)
    bound = rows[key.owner]

    def values(name: str) -> Column:
        if key.owner == META:
            return table.comment(name)[bound]
        if key.owner not in edges:
            return table.feature(name)[bound]
        if name in ("length", "delta"):
            ends = table.sources[bound], table.targets[bound]
            return _distances(table, *ends, signed=name == "delta")
        return table.label_part(name)[bound]

    return reduce(first_of, map(values, key.features))


def _distances(table: Table, first: Ints, second: Ints, *, signed: bool) -> Column:
    column = numerals(second - first if signed else abs(second - first))
    unplaced = ~(table.placed[first] & table.placed[second])
    return column.replaced(unplaced, Column(np.zeros_like(first), (None,)))


def _lie_so(relation: Relation, table: Table, rows: Rows, edges: list[str]) -> Bools:
    def span(name: str) -> tuple[Ints, Ints]:
        bound = rows[name]
        ends = (table.sources[bound], table.targets[bound]) if name in edges else (bound, bound)
        return np.minimum(*ends), np.maximum(*ends)

    (start, end), (other_start, other_end) = span(relation.left), span(relation.right)
    placed: Bools = table.placed[end] & table.placed[other_end]
    if relation.right not in edges:
        return placed & (end < other_start)
    apart = (end <= other_start) | (other_end <= start)
    covers = (start <= other_start) & (other_end <= end)
    covered = (other_start <= start) & (end <= other_end)
    found = {"<>": apart, "<<": ~apart & ~covers & covered, "><": ~(apart | covers | covered)}
    return placed & found[relation.operator]


def _has_shape(name: str, table: Table) -> Bools:
    """Whether each sentence is projective, cyclic, a forest or a tree, without ``E:`` edges."""

    def count(nodes: Ints | list[int]) -> Ints:
        return np.bincount(table.owners[nodes], minlength=len(table.batch))

    sources, targets = table.sources[: table.basic_arcs], table.targets[: table.basic_arcs]
    if name == "projective":
        placed = table.placed[sources] & table.placed[targets]
        return count(_crossings(sources[placed], targets[placed])) < 1
    cyclic: Bools = count([n for n in range(table.size) if n in table.descendants(n)]) > 0
    parents = np.bincount(targets, minlength=table.size)
    forest: Bools = ~cyclic & (count(np.flatnonzero(parents > 1)) == 0)
    tree: Bools = forest & (count(np.flatnonzero(parents == 0)) == 1)
    return {"cyclic": cyclic, "forest": forest, "tree": tree}[name]


def _crossings(sources: Ints, targets: Ints) -> list[int]:
    """The starts of arcs that leave an arc which they begin under."""
    starts, ends = np.minimum(sources, targets), np.maximum(sources, targets)
    order = np.lexsort((-ends, starts))
    found: list[int] = []
    open_ends: list[int] = []
    for start, end in zip(starts[order].tolist(), ends[order].tolist(), strict=True):
        while open_ends and open_ends[-1] <= start:
            open_ends.pop()
        if open_ends and open_ends[-1] < end:
            found.append(start)
        open_ends.append(end)
    return found
