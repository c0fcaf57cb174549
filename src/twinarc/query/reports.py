"""Matches as text: a concordance, counts, JSON, or the sentences in CoNLL-U."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from twinarc.graph import Node
from twinarc.query.clauses import META
from twinarc.query.entity_features import ENTITY_FEATURES
from twinarc.query.query import Match, Query
from twinarc.query.table import BLANK, CELLS

_CONTEXT = 40  # screen cells on either side of the matched words


def concordance(matches: Iterable[Match]) -> Iterator[str]:
    """A line for each match: the sentence's id, a tab, and its words with the matched in brackets.

    The first matched words of all lines stand one below the other.
    """
    from rich.cells import cell_len

    from twinarc.views.text import printable

    for match in matches:
        table, marked = match.table, _marked(match)
        nodes = table.nodes_of(match.bound(META))
        own = slice(nodes.start, nodes.stop)
        forms, is_word = table.feature("form")[own].values(), table.is_word[own].tolist()
        shown = [
            each for each in zip(nodes, forms, is_word, strict=True) if each[2] or each[0] in marked
        ]
        words = [f"[{form}]" if node in marked else form for node, form, _ in shown]
        places = [place for place, each in enumerate(shown) if each[0] in marked]
        first, last = (places[0], places[-1]) if places else (0, len(words))
        left, middle, right = (
            printable(" ".join(part))
            for part in (words[:first], words[first : last + 1], words[last + 1 :])
        )
        left, right = _clipped(left[::-1])[::-1], _clipped(right)
        padding = " " * (_CONTEXT - cell_len(left)) if marked else ""
        name = printable(_sentence_name(match))
        yield f"{name}\t{padding}{left} {middle} {right}".rstrip() + "\n"


def _marked(match: Match) -> set[int]:
    """The matched words. A node with no place, such as a UCCA unit, marks those below it."""
    table = match.table
    nodes = set(map(match.bound, match)) - {table.anchors[match.bound(META)]}
    nodes.update(*(table.descendants(node) for node in nodes if not table.placed[node]))
    return {node for node in nodes if table.placed[node]}


def _clipped(text: str) -> str:
    from rich.cells import cell_len, set_cell_size

    return text if cell_len(text) <= _CONTEXT else set_cell_size(text, _CONTEXT - 1) + "…"


def _sentence_name(match: Match) -> str:
    header = match.table.batch.headers[match.bound(META)]
    return header.comment("sent_id") or f"{header.source}:{header.line}"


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
            "edges": {name: match.value(f"{name}.label") for name in match.query.request.edges},
        }
        yield separator + json.dumps(described, ensure_ascii=False)
        separator = ",\n"
    yield "[]\n" if separator == "[\n" else "\n]\n"


def _node_object(match: Match, name: str) -> dict[str, object]:
    item = match[name]
    id = f"node {item.id}" if isinstance(item, Node) else item.id
    cells = {cell: match.value(f"{name}.{cell}") for cell in (*CELLS, "entity", "entity_text")}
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
        if match.sentence is not last:
            last = match.sentence
            yield last.to_conllu()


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
    known = (*CELLS, *ENTITY_FEATURES, "textform", "wordform", "label", "__id__")
    for name in query.word_features():
        if name not in known and (name.islower() or name.lower() in known):
            return (
                f"No match. Is {name} meant? A word has form, lemma, upos, xpos, deprel and "
                "entity, and what its FEATS and MISC name, such as Number."
            )
    return None
