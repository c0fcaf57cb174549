"""What a request is matched against: one sentence's nodes as columns, and its edges."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from typing import TypeAlias

from twinarc.batch import Batch
from twinarc.document import EmptyNode, Sentence, Word, comment_value
from twinarc.errors import InputError
from twinarc.formats.graph_words import covered_words, word_spans
from twinarc.graph import Node

Arc: TypeAlias = tuple[int, int, str]  # source, target, label

ENHANCED = "enhanced"
COLUMNS = ("form", "lemma", "upos", "xpos", "feats", "deprel", "misc")
BLANK = "_"


@dataclass(slots=True)
class Table:
    """Node 0 is the anchor that roots hang from. The words follow, and then nodes with no place.

    ``columns`` has a cell for each node, under the names ``COLUMNS``. ``arcs`` includes those from
    the anchor. ``ordered`` is the last node that has a place in the sentence. ``items`` is what
    each node is, where the nodes are not simply the words. ``make_sentence`` is called only if a
    caller asks for words, which are slow to make.
    """

    columns: dict[str, list[str]]
    arcs: list[Arc]
    ordered: int
    comments: Sequence[str]
    make_sentence: Callable[[], Sentence]
    items: Sequence[Word | EmptyNode | Node | None] = ()
    document: str | None = None
    _sentence: Sentence | None = field(default=None, init=False)

    @property
    def size(self) -> int:
        return len(self.columns["form"])

    @property
    def sentence(self) -> Sentence:
        self._sentence = self._sentence or self.make_sentence()
        return self._sentence

    def item(self, node: int) -> Word | EmptyNode | Node | None:
        if self.items:
            return self.items[node]
        return self.sentence.words[node - 1] if node else None

    def value(self, node: int, feature: str) -> str | None:
        """A node's cell, or else its feature of that name in FEATS or MISC."""
        if feature == "__id__":
            return str(node)
        if feature in self.columns:
            return cell_value(self.columns[feature][node], feature)
        return listed_value(self.columns["feats"][node], self.columns["misc"][node], feature)

    def comment(self, key: str) -> str | None:
        return comment_value(self.comments, key)

    def descendants(self) -> dict[int, set[int]]:
        """For each node but the anchor, the nodes at the end of a path of one arc or more."""
        targets: dict[int, set[int]] = {node: set() for node in range(self.size)}
        for source, target, _ in self.arcs:
            targets[source].add(target)
        found = {node: set(targets[node]) for node in range(1, self.size)}
        for below in found.values():
            waiting = list(below)
            while waiting:
                fresh = targets[waiting.pop()] - below
                below |= fresh
                waiting += fresh
        return found


def cell_value(cell: str, column: str) -> str | None:
    """An underscore is a form like any other, and no value elsewhere."""
    return None if not cell or (cell == BLANK and column != "form") else cell


def listed_value(feats: str, misc: str, feature: str) -> str | None:
    return _listed(feats).get(feature) or _listed(misc).get(feature)


@lru_cache(maxsize=4096)
def _listed(cell: str) -> dict[str, str]:
    """Grew writes the layered feature ``Number[psor]`` as ``Number__psor``."""
    items = (item.partition("=") for item in cell.split("|"))
    return {name.replace("[", "__").removesuffix("]"): value for name, _, value in items}


def label_part(label: str, part: str) -> str | None:
    """The whole ``label``, its part ``1`` before the first colon, or its part ``2`` after."""
    relation, _, subtype = label.partition(":")
    return {"1": relation, "2": subtype}.get(part, label) or None


def tables_in(batch: Batch) -> Iterator[Table]:
    """The basic tree of each sentence."""
    cells = {name: batch[name].map(lambda cell: cell or BLANK).values() for name in COLUMNS}
    arcs = list(
        zip(batch["head"].values(), batch.packing.ids.tolist(), cells["deprel"], strict=True)
    )
    sentences = cache(batch.sentences)
    for index, (header, words) in enumerate(zip(batch.headers, batch.packing.slices, strict=True)):
        columns = {name: ["", *own[words]] for name, own in cells.items()}
        own_arcs = [arc for arc in arcs[words] if arc[0] is not None]
        make_sentence = partial(lambda place: sentences()[place], index)
        yield Table(columns, own_arcs, words.stop - words.start, header.comments, make_sentence)


def table_of(sentence: Sentence, graph: str | None = None) -> Table:
    """A sentence's basic tree, its enhanced graph, or the semantic graph of that name."""
    words = sentence.words
    if graph is None and sentence.graphs and all(word.head is None for word in words):
        return _semantic(sentence, None)  # as read from a file of graphs
    if graph is None:
        arcs = [(w.head, w.id, w.deprel or BLANK) for w in words if w.head is not None]
        return _table(sentence, list(map(_cells, words)), arcs, len(words))
    return _enhanced(sentence) if graph == ENHANCED else _semantic(sentence, graph)


def _cells(word: Word) -> list[str]:
    return [getattr(word, column) or BLANK for column in COLUMNS]


def _table(sentence: Sentence, rows: list[list[str]], arcs: list[Arc], ordered: int) -> Table:
    columns = {name: ["", *(row[i] for row in rows)] for i, name in enumerate(COLUMNS)}
    if sentence.from_raw_text:  # as the sentence would be written, and as requests are read
        for name in ("form", "lemma"):
            columns[name] = [unicodedata.normalize("NFC", cell) for cell in columns[name]]
    return Table(columns, arcs, ordered, sentence.comments, lambda: sentence)


def _enhanced(sentence: Sentence) -> Table:
    if not any(word.deps for word in sentence.words):
        message = "no enhanced graph: DEPS is empty. Parse the file with a model that has one."
        raise InputError(message, sentence.source, sentence.line)
    # An empty node has a word's cells, in their order.
    nodes: list[tuple[tuple[int, int], Word, Word | EmptyNode]] = [
        ((word.id, 0), word, word) for word in sentence.words
    ]
    for empty in sentence.empty_nodes:
        form, lemma, upos, xpos, feats, _, _, deps, misc = empty.cells
        word = Word(0, form, lemma, upos, xpos, feats, None, None, cell_value(deps, "deps"), misc)
        word.sentence, word.line = sentence, sentence.line
        nodes.append(((empty.after, int(empty.id.partition(".")[2])), word, empty))
    nodes.sort(key=lambda node: node[0])
    index = {0: 0} | {item.id: place for place, (_, _, item) in enumerate(nodes, 1)}
    arcs = []
    for _, word, item in nodes:
        for head, label in word.enhanced:
            if head not in index:
                message = f"DEPS names the empty node {head}, which the sentence lacks."
                raise InputError(message, sentence.source, word.line)
            arcs.append((index[head], index[item.id], label))
    table = _table(sentence, [_cells(word) for _, word, _ in nodes], arcs, len(nodes))
    table.items = [None, *(item for _, _, item in nodes)]
    return table


def _semantic(sentence: Sentence, name: str | None) -> Table:
    """A node with anchors is its first word, with its label and properties as further features."""
    if name is not None and name not in sentence.graphs:
        held = f"only {', '.join(sentence.graphs)}" if sentence.graphs else "only a tree"
        message = f"no {name} graph, {held}. Search raw text, or a file of graphs."
        raise InputError(message, sentence.source, sentence.line)
    graph = sentence.graph(name)
    _, spans = word_spans(sentence)
    rows = list(map(_cells, sentence.words))
    items: list[Word | Node | None] = [None, *sentence.words]
    index: dict[int, int] = {}
    for node in graph.nodes:
        free = [
            place + 1 for place in covered_words(node, spans) if place + 1 not in index.values()
        ]
        if not free:
            rows.append([""] * len(COLUMNS))
            items.append(node)
        index[node.id] = free[0] if free else len(rows)
        own = {"label": node.label, **node.properties}
        listed = [f"{key}={value}" for key, value in own.items() if value is not None]
        rows[index[node.id] - 1][-1] = "|".join([rows[index[node.id] - 1][-1], *listed])
    arcs = [(0, index[top], "top") for top in graph.tops]
    for edge in graph.edges:
        label = f"{edge.label}:remote" if edge.remote else edge.label
        arcs.append((index[edge.source], index[edge.target], label))
    table = _table(sentence, rows, arcs, len(sentence.words))
    table.items = items
    return table
