"""SDP 2014 and 2015: a row for each token, and a column for each predicate."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from twinarc.errors import InputError, OnError, skip_or_raise
from twinarc.formats.graph_words import node_words, tokens_of
from twinarc.formats.limits import SENTENCE_LINES
from twinarc.graph import Edge, Graph, GraphToken, Node

_HEADER = re.compile(r"#\s*SDP (20\d\d)")
_FIXED_COLUMNS = {2014: 6, 2015: 7}  # 2014 has no FRAME
_TOP, _PRED, _FRAME = 4, 5, 6


class _Row(NamedTuple):
    line: int
    cells: list[str]


def read_sdp(
    lines: Iterable[str], source: str | None = None, on_error: OnError = None
) -> Iterator[Graph]:
    """Read graphs lazily. They have no ``framework``, since the format does not name one."""
    rows: list[_Row] = []
    name, year, count = None, None, 0
    for number, given in enumerate(chain(lines, [""]), 1):
        line = given.lstrip("\ufeff").strip()
        if rows and (not line or line.startswith("#")):
            count += 1
            try:
                yield _graph(name or str(count), rows, year, source)
            except InputError as error:
                skip_or_raise(error, on_error)
            rows, name = [], None
        if header := _HEADER.fullmatch(line):
            year = int(header[1])
        elif line.startswith("#"):
            name = name or line[1:].strip()  # any later line is a remark
        elif line and len(rows) <= SENTENCE_LINES:
            rows.append(_Row(number, [cell.strip(" ") for cell in line.split("\t")]))


def _graph(name: str, rows: list[_Row], year: int | None, source: str | None) -> Graph:
    if len(rows) > SENTENCE_LINES:
        message = f"a sentence over the limit of {SENTENCE_LINES:,} lines. Split it."
        raise InputError(message, source, rows[0].line)
    if all(len(row.cells) == _TOP for row in rows):  # tokens alone, as given to parsers
        rows = [_Row(line, [*cells, "-", "-", "_"]) for line, cells in rows]
    for index, row in enumerate(rows, 1):
        if problem := _row_problem(row.cells, index):
            raise InputError(problem, source, row.line)
    predicates = [index for index, row in enumerate(rows) if row.cells[_PRED] == "+"]
    # Without the header of 2015, the first row's width tells the two apart.
    has_frames = year == 2015 or len(rows[0].cells) - len(predicates) == _FIXED_COLUMNS[2015]
    fixed = _FIXED_COLUMNS[2015 if has_frames else 2014]

    graph = Graph(name, "", " ".join(row.cells[1] for row in rows), tokens=[])
    graph.source, graph.line = source, rows[0].line
    tokens, start = [], 0
    for index, (line, cells) in enumerate(rows):
        if len(cells) != fixed + len(predicates):
            raise InputError(
                f"{len(cells)} columns instead of {fixed + len(predicates)}: {fixed}, and one for "
                f"each of the {len(predicates)} rows whose PRED is +.",
                source,
                line,
            )
        given = (cells[2], cells[3], cells[_FRAME] if has_frames else "_")
        lemma, pos, frame = (None if cell == "_" else cell for cell in given)
        span = (start, start + len(cells[1]))
        tokens.append(GraphToken(span, lemma, pos, frame, cells[_PRED] == "+"))
        start = span[1] + 1
        if cells[_TOP] == "+":
            graph.tops.append(index)
        labels = zip(predicates, cells[fixed:], strict=True)
        graph.edges += [Edge(head, index, label) for head, label in labels if label != "_"]
    graph.tokens = tokens
    for index in sorted(graph.linked()):
        token = tokens[index]
        properties = {k: v for k, v in (("pos", token.pos), ("frame", token.frame)) if v}
        graph.nodes.append(Node(index, [token.span], token.lemma, properties))
    return graph


def _row_problem(cells: list[str], index: int) -> str | None:
    if len(cells) <= _PRED:
        return f"{len(cells)} of at least 6 columns. Give every row all of them, between tabs."
    if cells[0] != str(index):
        return f"ID {cells[0]!r:.40} where {index} was expected. A blank line ends a sentence."
    if "" in cells:
        return f"column {cells.index('') + 1} is empty. Write _ for a cell with no value."
    for name, cell in (("TOP", cells[_TOP]), ("PRED", cells[_PRED])):
        if cell not in ("+", "-"):
            return f"{name} is {cell!r:.40}, not + or -."
    return None


def write_sdp(graphs: Iterable[Graph], year: int = 2015) -> Iterator[str]:
    if year == 2015:
        yield "#SDP 2015\n"
    for graph in graphs:
        yield _block(graph, year)


def _block(graph: Graph, year: int) -> str:
    if "sdp" not in graph.kind.formats:
        raise graph.error(f"is {graph.framework}, and SDP holds only edges between words. Use MRP.")
    tokens = tokens_of(graph)
    if not tokens:
        raise graph.error("has no text, and SDP cannot hold an empty sentence. Use MRP.")
    row_of = node_words(graph, [token.span for token in tokens])
    nodes = {row_of[node.id]: node for node in graph.nodes}
    labels: dict[tuple[int, int], str] = {}
    for edge in graph.edges:
        if labels.setdefault((row_of[edge.source], row_of[edge.target]), edge.label) != edge.label:
            raise graph.error("has two edges between the same words, which SDP cannot hold.")
    heads = sorted({h for h, _ in labels} | {i for i, t in enumerate(tokens) if t.predicate})
    tops = {row_of[top] for top in graph.tops}

    lines = [f"#{_cell(graph.id)}"]
    for index, token in enumerate(tokens):
        lemma, pos, frame = token.lemma, token.pos, token.frame
        if node := nodes.get(index):
            lemma, pos, frame = node.label, node.properties.get("pos"), node.properties.get("frame")
        flags = ["+" if index in marked else "-" for marked in (tops, heads)]
        cells = [index + 1, graph.input[slice(*token.span)], lemma, pos, *flags, frame]
        arguments = [labels.get((head, index)) for head in heads]
        lines.append("\t".join(map(_cell, cells[: _FIXED_COLUMNS[year]] + arguments)))
    return "\n".join(lines) + "\n\n"


def _cell(value: object) -> str:
    return "_" if value is None else re.sub(r"[\t\r\n]", " ", str(value)).strip() or "_"
