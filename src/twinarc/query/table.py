"""What a request is matched against: a batch's sentences as one graph of nodes and arcs."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from twinarc.arrays import Bools, Ints, offsets_of, ranges
from twinarc.batch import Batch, Column, Header
from twinarc.document import EmptyNode, Sentence, Word
from twinarc.entities import Entity
from twinarc.errors import InputError
from twinarc.formats.graph_words import covered_words, word_spans
from twinarc.graph import Graph, Node
from twinarc.query.entity_features import ENTITY_FEATURES, entity_column, marked_entities
from twinarc.query.features import ANCHOR_FORM, label_parts, listed_features

BASIC, ENHANCED = "basic", "enhanced"
CELLS = ("form", "lemma", "upos", "xpos", "feats", "deprel", "misc")
BLANK = "_"
_WORD_EDGE = re.compile(r"([0-9]{1,9}):.")
_OF_EMPTY_NODES = ("form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")


class _Extra(NamedTuple):
    """A node that is neither an anchor nor a word, and the id of the word before it."""

    sentence: int
    after: int
    item: EmptyNode | Node


class Table:
    """A view of a batch, with the nodes and arcs of the ``graph`` that is searched.

    With no ``graph`` it is Grew's: the tree, the empty nodes and, if ``with_deps``, the edges of
    DEPS. Nodes are numbered through the batch. A sentence has its anchor, its words with any empty
    nodes among them, and last the nodes that have no place. ``sentences`` are the batch's objects,
    if the caller has them.
    """

    def __init__(
        self,
        batch: Batch,
        graph: str | None,
        *,
        with_deps: bool,
        sentences: Sequence[Sentence] = (),
    ) -> None:
        self.batch = batch
        self.documents: list[str | None] = [None] * len(batch)
        self._sentences = dict(enumerate(sentences))
        self._features: dict[str, Column] = {}
        self._properties: dict[int, Mapping[str, object]] = {}
        self._extras: list[_Extra] = []
        self._first_extra = batch.packing.words + len(batch)
        holds_graphs = any(header.graphs for header in batch.headers) and not batch.has("head")
        if graph not in (None, BASIC, ENHANCED) or (graph is None and holds_graphs):
            arcs = self._semantic_arcs(graph)
            self._number_nodes()
        else:
            for index, header in enumerate(batch.headers):
                if header.empty_nodes and graph != BASIC:
                    self._extras += [_Extra(index, each.after, each) for each in header.empty_nodes]
            self._number_nodes()
            arcs = self._enhanced_arcs() if graph == ENHANCED else self._tree_arcs()
        sources, targets, self._labels = arcs
        self.basic_arcs = len(sources)  # those of DEPS follow
        if graph is None and with_deps and batch.has("deps"):
            heads, dependents, labels = self._deps_arcs()
            sources, targets = np.append(sources, heads), np.append(targets, dependents)
            self._labels = Column.join([self._labels, labels])
        self.sources: Ints = self._nodes[sources]
        self.targets: Ints = self._nodes[targets]

    def _number_nodes(self) -> None:
        """Sort the *entries*, which are the words, then the anchors, then the extras."""
        extras = np.array([extra[:2] for extra in self._extras], np.int64).reshape(-1, 2)
        packing, anchors = self.batch.packing, np.arange(len(self.batch))
        owners = self._entry_owners = np.concatenate([packing.owners, anchors, extras[:, 0]])
        ids = np.concatenate([packing.ids, np.zeros_like(anchors), extras[:, 1]])
        self._entries = (owners * (packing.words + 2) + ids).argsort(kind="stable")
        self._nodes = self._entries.argsort(kind="stable")
        self.size = len(owners)
        self.owners: Ints = owners[self._entries]
        self.anchors: Ints = self._nodes[packing.words + anchors]
        self.is_word: Bools = self._entries < packing.words
        self.placed: Bools = (ids <= packing.sizes[owners])[self._entries]

    def _entries_of(self, sentences: Ints, ids: Ints) -> Ints:
        packing = self.batch.packing
        return np.where(ids > 0, packing.offsets[sentences] + ids - 1, packing.words + sentences)

    def _tree_arcs(self) -> tuple[Ints, Ints, Column]:
        heads = self.batch.heads()
        (words,) = np.nonzero(heads >= 0)
        sources = self._entries_of(self.batch.packing.owners, heads)
        return sources[words], words, self.batch["deprel"][words]

    def _enhanced_arcs(self) -> tuple[Ints, Ints, Column]:
        lacking = ~self.batch.packing.any_word(self.batch["deps"].filled())
        if lacking.any():
            message = "no enhanced graph: DEPS is empty. Parse the file with a model that has one."
            raise _error(message, self.batch.headers[int(lacking.argmax())])
        return self._deps_arcs()

    def _deps_arcs(self) -> tuple[Ints, Ints, Column]:
        cells = self._of_entries(self.batch["deps"], None, self._extra_cells("deps"))
        listed: list[list[str]] = [cell.split("|") if cell else [] for cell in cells.labels]
        counts = np.array(list(map(len, listed)), np.int64)
        edges = Column.of(list(chain.from_iterable(listed)))
        edges = edges[ranges(offsets_of(counts)[cells.numbers], counts[cells.numbers])]
        targets = np.arange(self.size).repeat(counts[cells.numbers])
        owners, heads = self._entry_owners[targets], edges.array(_head)
        sources = self._entries_of(owners, heads)
        extras = enumerate(self._extras, self._first_extra)
        empty = {(extra.sentence, extra.item.id): entry for entry, extra in extras}
        for arc in np.flatnonzero((heads < 0) | (heads > self.batch.packing.sizes[owners])):
            edge = edges.labels[edges.numbers[arc]]
            head, _, label = edge.partition(":")
            if not label or (owners[arc], head) not in empty:
                message = (
                    f"DEPS has {edge!r:.60}, which is not a node's id, a colon and a relation."
                )
                raise _error(message, self.batch.headers[owners[arc]])
            sources[arc] = empty[owners[arc], head]
        return sources, targets, edges.map(lambda edge: edge.partition(":")[2])

    def _semantic_arcs(self, name: str | None) -> tuple[Ints, Ints, Column]:
        """A node with anchors is its first word, which gains its label and properties."""
        arcs, packing = [], self.batch.packing
        for index, words in enumerate(packing.slices):
            graph = _graph(self.sentence(index), name)
            _, spans = word_spans(self.sentence(index))
            entries: dict[int, int] = {}
            for node in graph.nodes:
                covered = (words.start + place for place in covered_words(node, spans))
                entry = next((word for word in covered if word not in self._properties), None)
                if entry is None:
                    entry = self._first_extra + len(self._extras)
                    self._extras.append(_Extra(index, len(spans) + 1, node))
                entries[node.id] = entry
                self._properties[entry] = {"label": node.label, **node.properties}
            arcs += [(packing.words + index, entries[top], "top") for top in graph.tops]
            for edge in graph.edges:
                label = f"{edge.label}:remote" if edge.remote else edge.label
                arcs.append((entries[edge.source], entries[edge.target], label))
        sources, targets, labels = zip(*arcs, strict=True) if arcs else ((), (), ())
        return np.array(sources, np.int64), np.array(targets, np.int64), Column.of(labels)

    def sentence(self, index: int) -> Sentence:
        if index not in self._sentences:
            (self._sentences[index],) = self.batch.take([index]).sentences()
        return self._sentences[index]

    def item(self, node: int) -> Word | EmptyNode | Node:
        """What a caller gets for a node. The anchor is a word with the id 0."""
        entry, packing = int(self._entries[node]), self.batch.packing
        if entry >= self._first_extra:
            return self._extras[entry - self._first_extra].item
        if entry >= packing.words:
            return Word(0, ANCHOR_FORM)
        return self.sentence(int(self.owners[node])).words[int(packing.ids[entry]) - 1]

    def nodes_of(self, sentence: int) -> range:
        return range(self.anchors[sentence], self.owners.searchsorted(sentence, "right"))

    def feature(self, name: str) -> Column:
        """Each node's value of a feature, in NFC."""
        if name not in self._features:
            column = self._entry_feature(name)[self._entries]
            is_normal = unicodedata.is_normalized("NFC", "\t".join(filter(None, column.labels)))
            self._features[name] = column if is_normal else column.map(_normalised)
        return self._features[name]

    def _entry_feature(self, name: str) -> Column:
        if name in CELLS:
            anchor = ANCHOR_FORM if name == "form" else None
            return self._of_entries(self.batch[name], anchor, self._extra_cells(name))
        if name == "__id__":
            return numerals(self._nodes - self.anchors[self._entry_owners])
        if name == "textform":
            return self._of_entries(Column.of([*self._text_forms()]), None, self._for_empty(BLANK))
        cells = self._entry_feature("feats"), self._entry_feature("misc")
        column = Column.derive(lambda *own: listed_features(*own).get(name), *cells)
        if name == "wordform":
            forms = self.batch["form"].map(_spelled_out)
            return first_of(column, self._of_entries(forms, None, self._for_empty("__EMPTY__")))
        if name in ENTITY_FEATURES:
            words = entity_column(name, self._entities, self.batch.packing.words)
            return first_of(column, self._of_entries(words, None, [None] * len(self._extras)))
        if self._properties:
            own = (self._properties.get(entry, {}).get(name) for entry in range(self.size))
            return first_of(column, Column.of([None if v is None else str(v) for v in own]))
        return column

    @cached_property
    def _entities(self) -> list[tuple[int, Entity]]:
        return list(marked_entities(self.batch, self.sentence))

    def _of_entries(self, words: Column, anchor: str | None, extras: list[str | None]) -> Column:
        others = [0] * len(self.batch) + list(range(1, len(extras) + 1))
        numbers = np.concatenate([words.numbers, np.add(others, len(words.labels))])
        return Column(numbers, [*words.labels, anchor, *extras])

    def _extra_cells(self, name: str) -> list[str | None]:
        """An underscore is a form like any other, and no value elsewhere."""
        place, items = _OF_EMPTY_NODES.index(name), (extra.item for extra in self._extras)
        cells = (item.cells[place] if isinstance(item, EmptyNode) else None for item in items)
        return [None if cell == BLANK and name != "form" else cell for cell in cells]

    def _for_empty(self, value: str) -> list[str | None]:
        return [value if isinstance(extra.item, EmptyNode) else None for extra in self._extras]

    def _text_forms(self) -> Iterator[str]:
        """A multiword token's form for its first word, and ``_`` for its others."""
        forms = self.batch["form"].map(_spelled_out).values()
        for header, words in zip(self.batch.headers, self.batch.packing.slices, strict=True):
            own = forms[words]
            for place, (size, form, _) in header.ranges.items():
                own[place : place + size] = [form, *[BLANK] * (size - 1)]
            yield from own

    def label_part(self, name: str) -> Column:
        """Each arc's label, or one of its parts."""
        labels = self._labels.map(lambda label: _normalised(label) or BLANK)
        plain = labels.map(lambda label: label_parts(label, False)[name])
        if self.basic_arcs == len(self.sources):
            return plain
        enhanced = labels.map(lambda label: label_parts(label, True)[name])
        return plain.replaced(np.arange(len(self.sources)) >= self.basic_arcs, enhanced)

    def comment(self, key: str) -> Column:
        """Each sentence's value of a comment."""
        return Column.of([_normalised(header.comment(key)) for header in self.batch.headers])

    def descendants(self, node: int) -> set[int]:
        """The nodes at the end of a path of one arc or more, leaving out those labelled ``E:``."""
        found: set[int] = set()
        waiting = [node]
        while waiting:
            fresh = [child for child in self._children[waiting.pop()] if child not in found]
            found.update(fresh)
            waiting += fresh
        return found

    @cached_property
    def _children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in range(self.size)]
        for source, target in np.stack([self.sources, self.targets], 1)[: self.basic_arcs].tolist():
            children[source].append(target)
        return children


def numerals(numbers: Ints) -> Column:
    distinct, places = np.unique(numbers, return_inverse=True)
    return Column(places, list(map(str, distinct.tolist())))


def first_of(column: Column, other: Column) -> Column:
    """The column's values, and the other's where it has none."""
    return column.replaced(~column.filled(), other)


def _graph(sentence: Sentence, name: str | None) -> Graph:
    """The graph of that name, or else the one of that framework."""
    if name is None or name in sentence.graphs:
        return sentence.graph(name)
    fitting = [graph for graph in sentence.graphs.values() if graph.framework == name]
    if len(fitting) == 1:
        return fitting[0]
    held = ", ".join(sentence.graphs) or "a tree"
    raise _error(f"no {name} graph, only {held}. Search raw text, or a file of graphs.", sentence)


def _head(edge: str) -> int:
    """The id that an item of DEPS starts with, or -1 if that is not a word's or 0."""
    return int(found[1]) if (found := _WORD_EDGE.match(edge)) else -1


def _spelled_out(form: str) -> str:
    return "UNDERSCORE" if form == BLANK else form


def _normalised(value: str | None) -> str | None:
    return value and unicodedata.normalize("NFC", value)


def _error(message: str, place: Header | Sentence) -> InputError:
    return InputError(message, place.source, place.line)
