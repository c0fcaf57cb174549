"""``Query``, a request that is ready to run, and ``Match``, one of its results."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import repeat

import numpy as np

from twinarc.batch import Batch
from twinarc.document import EmptyNode, Sentence, Word
from twinarc.errors import UsageError
from twinarc.graph import Node
from twinarc.query.clauses import META, Comparison, EdgeClause, Field, Key, NodeClause
from twinarc.query.conditions import Rows, key_values
from twinarc.query.matching import Plan, take
from twinarc.query.table import BASIC, ENHANCED, Table

_ROW = "#"  # a name that no request can have


class Query:
    """A request in Grew's syntax. It sees a sentence as Grew does, unless ``graph`` is given.

    That is ``"basic"``, ``"enhanced"`` or a semantic graph's name. A wrong request raises
    ``UsageError``.
    """

    def __init__(self, request: str, *, graph: str | None = None) -> None:
        from twinarc.query.syntax import parse_request  # Lark is slow to import

        self.text, self.graph = request, graph and graph.lower()
        self.request = parsed = parse_request(request)
        edges = [clause for clause in parsed.clauses if isinstance(clause, EdgeClause)]
        self.names_enhanced = any(edge.names_enhanced for edge in edges)
        if self.names_enhanced and self.graph in (BASIC, ENHANCED):
            raise UsageError(f"the graph {self.graph} has no E: edges. Name no graph to see them.")
        self._with_deps = any(edge.admits_enhanced for edge in edges)
        self._pattern = Plan(parsed.pattern)
        self._filters = [
            (wanted, Plan(clauses, parsed.nodes, parsed.edges))
            for wanted, clauses in parsed.filters
        ]
        self._keys: dict[str, Key] = {}

    def __repr__(self) -> str:
        return f"<twinarc.Query {self.text!r}>"

    def __reduce__(self) -> tuple[object, ...]:
        return partial(Query, graph=self.graph), (self.text,)

    def word_features(self) -> list[str]:
        """The features of words that the request names, and the keys that were asked for."""
        names: list[str] = []
        fields: list[object] = list(self._keys.values())
        for clause in self.request.clauses:
            if isinstance(clause, NodeClause):
                names += [feature.name for choice in clause.choices for feature in choice]
            elif isinstance(clause, Comparison):
                fields += [clause.left, clause.right]
        for each in fields:
            if isinstance(each, Field) and each.owner not in (META, *self.request.edges):
                names += each.features
        return names

    def matches(self, sentence: Sentence) -> list[Match]:
        """The matches in one sentence."""
        return list(self.run([self.table(Batch.of([sentence]), [sentence])]))

    def table(self, batch: Batch, sentences: Sequence[Sentence] = ()) -> Table:
        return Table(batch, self.graph, with_deps=self._with_deps, sentences=sentences)

    def run(self, tables: Iterable[Table]) -> Iterator[Match]:
        """The matches in a stream of batches, lazily."""
        for table in tables:
            for rows in self._pattern.extensions(table, {META: np.arange(len(table.batch))}):
                for wanted, plan in self._filters:
                    extends = np.zeros(len(rows[META]), bool)
                    for each in plan.extensions(table, {**rows, _ROW: np.arange(len(extends))}):
                        extends[each[_ROW]] = True
                    rows = take(rows, extends == wanted)
                yield from map(Match, repeat(_Found(self, table, rows)), range(len(rows[META])))

    def key(self, text: str) -> Key:
        """Parse and check a key such as ``O.lemma``."""
        if text not in self._keys:
            from twinarc.query.syntax import parse_key

            self._keys[text] = parse_key(text, self.request)
        return self._keys[text]


@dataclass(slots=True)
class _Found:
    """Matches that were found together, and the values that have been asked of them."""

    query: Query
    table: Table
    rows: Rows
    values: dict[str, list[str | None]] = field(default_factory=dict)


class Match(Mapping[str, Word | EmptyNode | Node]):
    """One match, as a mapping from each name in the pattern to its ``Word``.

    A node that is no word is an ``EmptyNode`` or a graph's ``Node``. The anchor is a ``Word`` with
    the id 0.
    """

    __slots__ = ("_found", "_row")

    def __init__(self, found: _Found, row: int) -> None:
        self._found, self._row = found, row

    def __getitem__(self, name: str) -> Word | EmptyNode | Node:
        if name not in self.query.request.nodes:
            raise KeyError(name)
        return self.table.item(self.bound(name))

    def __iter__(self) -> Iterator[str]:
        return map(str, self.query.request.nodes)

    def __len__(self) -> int:
        return len(self.query.request.nodes)

    def __bool__(self) -> bool:
        return True  # also where a request has only ``global``

    def __repr__(self) -> str:
        forms = (f" {name}={self.value(f'{name}.form')!r}" for name in self)
        return f"<twinarc.Match{''.join(forms)}>"

    @property
    def query(self) -> Query:
        return self._found.query

    @property
    def table(self) -> Table:
        return self._found.table

    def bound(self, name: str) -> int:
        """The number in the table of a name's node or arc or, for ``META``, of the sentence."""
        return int(self._found.rows[name][self._row])

    @property
    def sentence(self) -> Sentence:
        return self.table.sentence(self.bound(META))

    @property
    def document(self) -> str | None:
        """The ``# newdoc id`` of the document that the sentence is in."""
        return self.table.documents[self.bound(META)]

    def value(self, key: str) -> str | None:
        """What ``--by`` groups by, such as ``O.lemma``, ``e.label`` or ``length(V,O)``."""
        found = self._found
        if key not in found.values:
            edges = self.query.request.edges
            found.values[key] = key_values(
                self.query.key(key), self.table, found.rows, edges
            ).values()
        return found.values[key][self._row]
