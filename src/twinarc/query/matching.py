"""Finding every way to bind a block's names to the nodes and arcs of a batch's sentences.

This is a join. Each name's features first narrow down its nodes, and each edge's label its arcs.
Then each step extends all the candidate matches by a link, and drops those that fail a condition.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from twinarc.arrays import Bools, Ints
from twinarc.batch import Column
from twinarc.query.clauses import (
    META,
    Clause,
    EdgeClause,
    Feature,
    NodeClause,
    Relation,
    declared,
    mentioned,
)
from twinarc.query.conditions import Condition, Rows, holds
from twinarc.query.table import Table

_MOST_ROWS = 1 << 15  # at a time, since each unlinked name multiplies the candidates


@dataclass(slots=True)
class _Step:
    """Binds the names of one clause. ``key`` is a bound name, by which its links are looked up.

    ``distinct`` has the pairs of names that may not share a node from here on.
    """

    clause: NodeClause | EdgeClause | Relation
    key: str
    distinct: list[tuple[str, str]] = field(default_factory=list)
    conditions: list[Condition] = field(default_factory=list)


class Plan:
    """One block of a request, ready to be matched. ``nodes`` and ``edges`` are bound already."""

    def __init__(self, clauses: list[Clause], nodes: Sequence[str] = (), edges: Sequence[str] = ()):
        own_nodes, own_edges = declared(clauses)
        self._edges = [*edges, *own_edges]
        self._descriptions: list[NodeClause | EdgeClause] = []
        links: list[EdgeClause | Relation] = []
        waiting: list[Condition] = []
        for clause in clauses:
            match clause:
                case EdgeClause(str(), str()) | Relation(_, "<" | "->>"):
                    links.append(clause)
                case NodeClause() | EdgeClause():
                    self._descriptions.append(clause)
                case _:
                    waiting.append(clause)
        # Between two nodes with several edges, Grew finds a match for each only at the first
        # unnamed edge that leads to a node.
        unnamed = [link for link in links if isinstance(link, EdgeClause) and not link.name]
        self._counted = list({link.target: link for link in reversed(unnamed)}.values())
        bound = list(nodes)
        self._first_conditions = _take_ready(waiting, {*nodes, *edges})
        self._steps: list[_Step] = []
        while links or set(own_nodes) - set(bound):
            chosen: NodeClause | EdgeClause | Relation
            if links:
                chosen = max(links, key=lambda link: sum(end in bound for end in _ends(link)))
                links.remove(chosen)
            else:
                chosen = NodeClause(next(name for name in own_nodes if name not in bound), ())
            step = _Step(chosen, next((end for end in _ends(chosen) if end in bound), META))
            for name in _ends(chosen):
                if name not in bound:
                    step.distinct += [(name, each) for each in bound if "$" not in name + each]
                    bound.append(name)
            self._steps.append(step)
            named = (s.clause.name for s in self._steps if isinstance(s.clause, EdgeClause))
            step.conditions = _take_ready(waiting, {*bound, *edges, *named})

    def extensions(self, table: Table, given: Rows) -> Iterator[Rows]:
        """Every way to bind the block's own names beside those that are given, in their order."""
        allowed: dict[str, Bools] = {}
        for clause in self._descriptions:
            name, nodes = _described(clause, table)
            allowed[name] = nodes & allowed.get(name, True)
            if not allowed[name].any():
                return
        for name in allowed.keys() & given.keys():
            given = take(given, allowed[name][given[name]])
        links = [self._links(step, table, allowed) for step in self._steps]
        yield from self._descend(table, self._meeting(self._first_conditions, table, given), links)

    def _links(self, step: _Step, table: Table, allowed: dict[str, Bools]) -> Rows:
        """The nodes that the step's clause may bind, sorted by its key."""
        clause, (first, second) = step.clause, _ends(step.clause)
        sources: Ints = np.flatnonzero(allowed.get(first, np.ones(table.size, bool)))
        targets, links = sources, {}
        if isinstance(clause, EdgeClause):
            arcs = _labelled(clause, table)
            if clause.name:
                links[clause.name] = arcs
            elif not any(clause is each for each in self._counted):
                pairs = table.sources[arcs] * table.size + table.targets[arcs]
                arcs = arcs[np.sort(np.unique(pairs, return_index=True)[1])]
            sources, targets = table.sources[arcs], table.targets[arcs]
        elif isinstance(clause, Relation):
            sources, targets = (_adjacent if clause.operator == "<" else _paths)(table, sources)
        links |= {META: table.owners[sources], first: sources, second: targets}
        kept = links[first] == sources  # fails only where both ends have one name
        for name in allowed.keys() & {first, second}:
            kept &= allowed[name][links[name]]
        (places,) = kept.nonzero()
        return take(links, places[links[step.key][places].argsort(kind="stable")])

    def _descend(self, table: Table, rows: Rows, links: list[Rows]) -> Iterator[Rows]:
        if not len(rows[META]):
            return
        if not links:
            yield rows
            return
        step = self._steps[-len(links)]
        for own, linked in _pairs(rows[step.key], links[0][step.key]):
            old, new = take(rows, own), take(links[0], linked)
            both = old | new
            kept = np.ones(len(own), bool)
            for name in old.keys() & new.keys():
                kept &= old[name] == new[name]
            for name, other in step.distinct:
                kept &= both[name] != both[other]
            met = self._meeting(step.conditions, table, take(both, kept))
            yield from self._descend(table, met, links[1:])

    def _meeting(self, conditions: list[Condition], table: Table, rows: Rows) -> Rows:
        for condition in conditions:
            if len(rows[META]):
                rows = take(rows, holds(condition, table, rows, self._edges))
        return rows


def take(rows: Rows, chosen: Ints | Bools) -> Rows:
    return {name: bound[chosen] for name, bound in rows.items()}


def _pairs(keys: Ints, sorted_keys: Ints) -> Iterator[tuple[Ints, Ints]]:
    """The places of each pair of equal keys, in runs of at most ``_MOST_ROWS``."""
    stops = sorted_keys.searchsorted(keys, "right")
    ends = (stops - sorted_keys.searchsorted(keys)).cumsum()
    for first in range(0, ends[-1], _MOST_ROWS):
        pairs = np.arange(first, min(first + _MOST_ROWS, ends[-1]))
        own = ends.searchsorted(pairs, "right")
        yield own, stops[own] - (ends[own] - pairs)


def _ends(clause: NodeClause | EdgeClause | Relation) -> tuple[str, str]:
    if isinstance(clause, EdgeClause):
        return str(clause.source), str(clause.target)
    return (clause.left, clause.right) if isinstance(clause, Relation) else (clause.name,) * 2


def _take_ready(waiting: list[Condition], bound: set[str | None]) -> list[Condition]:
    ready = [each for each in waiting if bound.issuperset(mentioned(each))]
    waiting[:] = [each for each in waiting if each not in ready]
    return ready


def _described(clause: NodeClause | EdgeClause, table: Table) -> tuple[str, Bools]:
    """The name in ``X [upos=VERB]`` or ``X -[obj]-> *``, and the nodes that fit."""
    nodes = np.zeros(table.size, bool)
    if isinstance(clause, NodeClause):
        for features in clause.choices:
            nodes[_having(features, table.feature, table.size)] = True
        return clause.name, nodes
    nodes[(table.sources if clause.source else table.targets)[_labelled(clause, table)]] = True
    return str(clause.source or clause.target), nodes


def _having(features: Iterable[Feature], values: Callable[[str], Column], size: int) -> Ints:
    found = np.arange(size)
    for feature in sorted(features, key=lambda each: len(each.values.patterns)):  # the slow last
        found = found[values(feature.name)[found].where(feature.values.accept)]
    return found


def _labelled(clause: EdgeClause, table: Table) -> Ints:
    return _having(clause.label, table.label_part, len(table.sources))


def _adjacent(table: Table, sources: Ints) -> tuple[Ints, Ints]:
    has_next = np.append((table.owners[1:] == table.owners[:-1]) & table.placed[1:], False)
    sources = sources[has_next[sources]]
    return sources, sources + 1


def _paths(table: Table, sources: Ints) -> tuple[Ints, Ints]:
    below = [sorted(table.descendants(source)) for source in sources.tolist()]
    targets = np.array([node for nodes in below for node in nodes], np.int64)
    return sources.repeat(np.array(list(map(len, below)), np.int64)), targets
