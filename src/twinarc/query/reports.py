"""Matches as text: a concordance, counts, JSON, or the sentences in CoNLL-U."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from twinarc.graph import Node
from twinarc.query.clauses import NodeClause
from twinarc.query.query import Match, Query
from twinarc.query.table import BLANK, COLUMNS, Table

_CONTEXT = 40  # screen cells on either side of the matched words


def concordance(matches: Iterable[Match]) -> Iterator[str]:
    """A line for each match: the sentence's id, a tab, and its words with the matched in brackets.

    The first matched words of all lines stand one below the other.
    """
    from rich.cells import cell_len

    from twinarc.views.text import printable

    for match in matches:
        table = match.table
        words = table.columns["form"][: table.ordered + 1]
        marked = _marked(match)
        for node in marked:
            words[node] = f"[{words[node]}]"
        first, last = (marked[0], marked[-1]) if marked else (1, table.ordered)
        left, middle, right = (
            printable(" ".join(part))
            for part in (words[1:first], words[first : last + 1], words[last + 1 :])
        )
        left, right = _clipped(left[::-1])[::-1], _clipped(right)
        padding = " " * (_CONTEXT - cell_len(left)) if marked else ""
        yield (
            f"{printable(_sentence_name(table))}\t{padding}{left} {middle} {right}".rstrip() + "\n"
        )


def _marked(match: Match) -> list[int]:
    """The matched words. A node with no place, such as a UCCA unit, marks those below it."""
    table = match.table
    nodes = {match.binding[name] for name in match}
    if units := {node for node in nodes if node > table.ordered}:
        below = table.descendants()
        nodes.update(*(below[unit] for unit in units))
    return sorted(node for node in nodes if 0 < node <= table.ordered)


def _clipped(text: str) -> str:
    from rich.cells import cell_len, set_cell_size

    return text if cell_len(text) <= _CONTEXT else set_cell_size(text, _CONTEXT - 1) + "…"


def _sentence_name(table: Table) -> str:
    return table.comment("sent_id") or f"{table.sentence.source}:{table.sentence.line}"


def json_matches(matches: Iterable[Match]) -> Iterator[str]:
    """One array, written as a stream with a match on each line."""
    separator = "[\n"
    for match in matches:
        sentence = match.sentence
        described = {
            "file": sentence.source,
            "line": sentence.line,
            "document": match.document,
            "sentence": sentence.id,
            "text": sentence.text,
            "nodes": {name: _node_object(match, name) for name in match},
            "edges": {name: match.binding[name][2] for name in match.query.request.edges},
        }
        yield separator + json.dumps(described, ensure_ascii=False)
        separator = ",\n"
    yield "[]\n" if separator == "[\n" else "\n]\n"


def _node_object(match: Match, name: str) -> dict[str, object]:
    item = match[name]
    id = 0 if item is None else f"node {item.id}" if isinstance(item, Node) else item.id
    cells = {column: match.table.value(match.binding[name], column) for column in COLUMNS}
    return {
        "id": id,
        **cells,
        "head": getattr(item, "head", None),
        "span": getattr(item, "span", None),
    }


def matching_sentences(matches: Iterable[Match]) -> Iterator[str]:
    """Each sentence that has a match, once, in CoNLL-U."""
    last = None
    for match in matches:
        if match.table is not last:
            last = match.table
            yield match.sentence.to_conllu()


def counts(matches: Iterable[Match], keys: Sequence[str], *, as_json: bool) -> Iterator[str]:
    """The number of matches or, with keys, a row for each group of values, commonest first."""
    from twinarc.views.text import printable

    if not keys:
        yield f"{sum(1 for _ in matches)}\n"
        return
    counted = Counter(tuple(map(match.value, keys)) for match in matches)
    rows = sorted(counted.items(), key=lambda row: (-row[1], [value or "" for value in row[0]]))
    if as_json:
        objects = [{**dict(zip(keys, values, strict=True)), "count": n} for values, n in rows]
        yield json.dumps(objects, ensure_ascii=False) + "\n"
        return
    for values, number in rows:
        yield "\t".join([*(printable(value or BLANK) for value in values), str(number)]) + "\n"


def doubtful_features(query: Query) -> str | None:
    """Why a request may have found nothing: a feature whose name is neither a column's nor UD's."""
    request = query.request
    clauses = [*request.pattern, *(each for _, block in request.filters for each in block)]
    nodes = (clause for clause in clauses if isinstance(clause, NodeClause))
    for name in (each.name for node in nodes for choice in node.choices for each in choice):
        if name not in COLUMNS and (name.islower() or name.lower() in COLUMNS):
            return (
                f"No match. Is {name} meant? A word has form, lemma, upos, xpos and deprel, and "
                "what its FEATS and MISC name, such as Number."
            )
    return None
