"""``Query``, a request that is ready to run, and ``Match``, one of its results."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import combinations

from twinarc.document import EmptyNode, Sentence, Word
from twinarc.graph import Node
from twinarc.query.clauses import Key
from twinarc.query.matching import Binding, Plan, cross, key_value
from twinarc.query.table import Table, table_of


class Query:
    """A request in Grew's syntax. It sees the basic tree, unless ``graph`` names another.

    ``graph`` is ``"enhanced"`` or a semantic graph's name. A wrong request raises ``UsageError``.
    """

    def __init__(self, request: str, *, graph: str | None = None) -> None:
        from twinarc.query.syntax import parse_request  # Lark is slow to import

        self.text, self.graph = request, graph and graph.lower()
        self.request = parsed = parse_request(request)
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

    def matches(self, sentence: Sentence) -> list[Match]:
        """The matches in one sentence."""
        return list(self.run([table_of(sentence, self.graph)]))

    def run(self, tables: Iterable[Table]) -> Iterator[Match]:
        """The matches in a stream of sentences, lazily."""
        for table in tables:
            for binding in self._bindings(table):
                yield Match(self, table, binding)

    def key(self, text: str) -> Key:
        """Parse and check a key such as ``O.lemma``."""
        if text not in self._keys:
            from twinarc.query.syntax import parse_key

            self._keys[text] = parse_key(text, self.request)
        return self._keys[text]

    def _bindings(self, table: Table) -> Iterator[Binding]:
        if not all(each.accept(table.comment(each.name)) for each in self.request.metadata):
            return
        pattern = self._pattern.prepare(table)
        if not pattern or any(_is_projective(table) != each for each in self.request.projective):
            return
        filters = None
        for binding in pattern.extensions({}):
            if filters is None:
                filters = [(wanted, plan.prepare(table)) for wanted, plan in self._filters]
            for wanted, search in filters:
                if wanted != bool(search and next(search.extensions(binding), None) is not None):
                    break
            else:
                yield binding


def _is_projective(table: Table) -> bool:
    return not any(cross(*pair, table.ordered) for pair in combinations(table.arcs, 2))


class Match(Mapping[str, Word | EmptyNode | Node | None]):
    """One match, as a mapping from each name in the pattern to its ``Word``.

    A node that is no word is an ``EmptyNode`` or a graph's ``Node``, and the anchor is ``None``.
    """

    __slots__ = ("binding", "query", "table")

    def __init__(self, query: Query, table: Table, binding: Binding) -> None:
        self.query, self.table, self.binding = query, table, binding

    def __getitem__(self, name: str) -> Word | EmptyNode | Node | None:
        if name not in self.query.request.nodes:
            raise KeyError(name)
        return self.table.item(self.binding[name])

    def __iter__(self) -> Iterator[str]:
        return map(str, self.query.request.nodes)

    def __len__(self) -> int:
        return len(self.query.request.nodes)

    def __bool__(self) -> bool:
        return True  # also where a request has only ``global``

    def __repr__(self) -> str:
        forms = (f" {name}={self.table.value(self.binding[name], 'form')!r}" for name in self)
        return f"<twinarc.Match{''.join(forms)}>"

    @property
    def sentence(self) -> Sentence:
        return self.table.sentence

    @property
    def document(self) -> str | None:
        """The ``# newdoc id`` of the document that the sentence is in."""
        return self.table.document

    def value(self, key: str) -> str | None:
        """What ``--by`` groups by, such as ``O.lemma``, ``e.label`` or ``length(V,O)``."""
        return key_value(self.query.key(key), self.table, self.binding)
