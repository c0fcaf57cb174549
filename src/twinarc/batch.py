"""``Batch``: the one form in which words travel, from the readers through the tasks to the writers.

``Sentence`` and ``Word`` are for callers, and are made from a batch at the edge.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct

from twinarc.arrays import Array, Bools, Ints
from twinarc.document import (
    NO_SPACE,
    PREDICTED_CELLS,
    EmptyNode,
    Sentence,
    Token,
    Tree,
    Word,
    comment_value,
)
from twinarc.errors import InputError
from twinarc.graph import Graph
from twinarc.packing import Packing

CELLS = ("form", *PREDICTED_CELLS, "misc")
NOWHERE = -1  # an offset, a line or a head that is not known
WORDS_READ_AT_ONCE = 1000
_FEW_WORDS = 100  # for which a call to NumPy costs more than it saves


class Column(Struct, frozen=True, eq=False):
    """One cell of every word, as numbers into ``labels``. The label of ``_`` is ``None``."""

    numbers: Ints
    labels: Sequence[Any]

    @classmethod
    def of(cls, values: Sequence[Any]) -> Column:
        numbers = dict(zip(dict.fromkeys(values), count()))
        return cls(np.fromiter(map(numbers.__getitem__, values), np.int64, len(values)), [*numbers])

    @classmethod
    def of_heads(cls, heads: Ints) -> Column:
        return cls(heads, range(np.maximum.reduce(heads, initial=0) + 1))

    @classmethod
    def join(cls, columns: Sequence[Column]) -> Column:
        labels = cls.of([*chain.from_iterable(column.labels for column in columns)])
        parts, start = [], 0
        for column in columns:
            parts.append(column.numbers + start)
            start += len(column.labels)
        return labels[np.concatenate(parts)]

    @classmethod
    def derive(cls, function: Callable[..., Any], *columns: Column) -> Column:
        """A function of some cells of each word, called once for each distinct combination."""
        sizes = [len(column.labels) for column in columns]
        keys = cls.of(np.ravel_multi_index([column.numbers for column in columns], sizes).tolist())
        distinct = zip(
            np.unravel_index(np.array(keys.labels, np.int64), sizes), columns, strict=True
        )
        arguments = [cls(numbers, column.labels).values() for numbers, column in distinct]
        return cls(keys.numbers, list(map(function, *arguments)))

    def __getitem__(self, words: Ints | slice) -> Column:
        return Column(self.numbers[words], self.labels)

    def values(self) -> list[Any]:
        if (words := len(self.numbers)) < _FEW_WORDS or words < len(self.labels):
            return list(map(self.labels.__getitem__, self.numbers.tolist()))
        values: list[Any] = self.objects().tolist()
        return values

    def objects(self) -> Array:
        """The values in an array."""
        return np.fromiter(self.labels, object, len(self.labels)).take(self.numbers)

    def map(self, function: Callable[[Any], Any]) -> Column:
        """A function of each word's label, called once for each distinct one."""
        own = Column.of(self.values()) if len(self.labels) > len(self.numbers) else self
        return Column(own.numbers, list(map(function, own.labels)))

    def array(self, function: Callable[[Any], object], dtype: type = np.int64) -> Array:
        """A function of each word's label, which gives a number, in an array."""
        if len(self.labels) > len(self.numbers):
            return np.fromiter(map(function, self.values()), dtype, len(self.numbers))
        return np.fromiter(map(function, self.labels), dtype, len(self.labels))[self.numbers]

    def renumbered(self, numbers: Mapping[Any, int], missing: int) -> Ints:
        """Each word's number in another inventory."""
        return self.array(lambda label: numbers.get(label, missing))

    def where(self, test: Callable[[Any], object]) -> Bools:
        return self.array(lambda label: bool(test(label)), bool)

    def filled(self) -> Bools:
        return self.where(lambda label: label is not None)

    def replaced(self, words: Bools, other: Column) -> Column:
        """The column, with the other's labels at these words."""
        numbers = np.where(words, other.numbers + len(self.labels), self.numbers)
        return Column(numbers, [*self.labels, *other.labels])


class Range(NamedTuple):
    """A multiword token: its number of words, its form, and its cells from LEMMA to MISC."""

    size: int
    form: str
    cells: tuple[str, ...]


@dataclass(slots=True)
class Header:
    """All of a sentence but its words. The fields are those of ``Sentence``.

    ``ranges`` has the multiword tokens in order, by their first words' places from 0.
    """

    comments: list[str]
    source: str | None = None
    line: int | None = None
    surface: tuple[int, str] | None = None
    from_raw_text: bool = False
    ranges: dict[int, Range] = field(default_factory=dict)
    model_language: str | None = None
    empty_nodes: Sequence[EmptyNode] = ()
    graphs: Mapping[str, Graph] = field(default_factory=dict)
    trees: tuple[Tree, ...] = ()
    notices: Sequence[str] = ()
    entities_sought: bool | None = None

    @classmethod
    def of(cls, s: Sentence) -> Header:
        ranges, place = {}, 0
        for token in s.tokens:
            if len(token.words) > 1 or token.form != token.words[0].form:
                ranges[place] = Range(len(token.words), token.form, token.cells)
            place += len(token.words)
        known = s.source, s.line, s.surface, s.from_raw_text, ranges, s.model_language
        found = s.empty_nodes, s.graphs, s.trees, s.notices, s.entities_sought
        return cls([*s.comments], *known, *found)

    def comment(self, key: str) -> str | None:
        return comment_value(self.comments, key)

    def placed_notices(self) -> list[str]:
        """The notices, each after its ``FILE:LINE`` as in an error, with stray bytes escaped."""
        placed = (str(InputError(notice, self.source, self.line)) for notice in self.notices)
        return [notice.encode(errors="backslashreplace").decode() for notice in placed]


@dataclass(frozen=True, slots=True, eq=False)
class Batch:
    """Sentences end to end. ``columns`` has those of ``CELLS`` that anything has filled.

    ``places`` is ``[word, 3]``: the start and the end of a word's token, and the word's line.
    """

    headers: Sequence[Header]
    packing: Packing
    columns: Mapping[str, Column]
    places: Ints

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> Batch:
        tokens = [token for sentence in sentences for token in sentence.tokens]
        words = [word for token in tokens for word in token.words]
        unknown = NOWHERE, NOWHERE
        places = [(*(t.span or unknown), w.line or NOWHERE) for t in tokens for w in t.words]
        return cls(
            list(map(Header.of, sentences)),
            Packing([sum(len(token.words) for token in s.tokens) for s in sentences]),
            {cell: Column.of(list(map(attrgetter(cell), words))) for cell in CELLS},
            np.array(places, np.int64).reshape(-1, 3),
        )

    @classmethod
    def join(cls, batches: Sequence[Batch]) -> Batch:
        if len(batches) < 2:
            return batches[0] if batches else cls.of([])
        cells = dict.fromkeys(cell for batch in batches for cell in batch.columns)
        return cls(
            [header for batch in batches for header in batch.headers],
            Packing(np.concatenate([batch.packing.sizes for batch in batches])),
            {cell: Column.join([batch[cell] for batch in batches]) for cell in cells},
            np.concatenate([batch.places for batch in batches]),
        )

    def __len__(self) -> int:
        return len(self.headers)

    def __getitem__(self, cell: str) -> Column:
        return self.columns.get(cell) or Column(np.zeros(self.packing.words, np.int64), (None,))

    def has(self, cell: str) -> bool:
        """Whether any word has this cell."""
        return cell in self.columns and bool(self[cell].filled().any())

    def heads(self) -> Ints:
        if isinstance((column := self["head"]).labels, range):  # each number is its own label
            return column.numbers.copy()
        return column.array(lambda head: NOWHERE if head is None else head)

    def with_columns(self, columns: Mapping[str, Column]) -> Batch:
        return Batch(self.headers, self.packing, {**self.columns, **columns}, self.places)

    def with_graphs(self, name: str, graphs: Iterable[Graph]) -> Batch:
        pairs = zip(self.headers, graphs, strict=True)
        return replace(self, headers=[replace(h, graphs={**h.graphs, name: g}) for h, g in pairs])

    def take(self, sentences: Ints | Sequence[int]) -> Batch:
        """These sentences, in this order."""
        chosen = np.asarray(sentences, np.int64)
        words = self.packing.words_of(chosen)
        return Batch(
            [self.headers[index] for index in chosen.tolist()],
            Packing(self.packing.sizes[chosen]),
            {cell: column[words] for cell, column in self.columns.items()},
            self.places[words],
        )

    def spellings(self) -> list[str]:
        """Each sentence's tokens, with a space wherever one follows."""
        parts = [""] * (2 * self.packing.words)
        parts[::2], parts[1::2] = self["form"].values(), self["misc"].map(_space_after).values()
        spellings = []
        for header, words in zip(self.headers, self.packing.slices, strict=True):
            own = parts[2 * words.start : 2 * words.stop]
            for place, (size, form, cells) in reversed(header.ranges.items()):
                own[2 * place : 2 * (place + size)] = form, _space_after(cells[-1])
            spellings.append("".join(own).removesuffix(" "))
        return spellings

    def sentences(self) -> list[Sentence]:
        """The sentences as objects, which share no list with the batch."""
        starts, ends, lines = map(_or_none, self.places.T.tolist())
        cells = (self[cell].values() for cell in CELLS)
        words = list(map(Word, self.packing.ids.tolist(), *cells, lines))
        tokens = [
            Token(word.form, [word], None if start is None else (start, end))
            for word, start, end in zip(words, starts, ends, strict=True)
        ]
        pairs = zip(self.headers, self.packing.slices, strict=True)
        return [_sentence(header, tokens[own]) for header, own in pairs]


def batches_of(sentences: Iterable[Sentence], words: int | None = None) -> Iterator[Batch]:
    """Runs of about so many words. What comes before an error is yielded first."""
    run: list[Sentence] = []
    size = 0
    try:
        for sentence in sentences:
            run.append(sentence)
            if (size := size + len(sentence.words)) >= (words or WORDS_READ_AT_ONCE):
                full, run, size = run, [], 0
                yield Batch.of(full)
    except Exception:
        if run:
            yield Batch.of(run)
        raise
    if run:
        yield Batch.of(run)


def _space_after(misc: str | None) -> str:
    return "" if misc and NO_SPACE in misc.split("|") else " "


def _or_none(numbers: list[int]) -> list[Any]:
    return [None if number == NOWHERE else number for number in numbers]


def _sentence(header: Header, tokens: list[Token]) -> Sentence:
    """``tokens`` has one for each word."""
    for place, (size, form, cells) in reversed(header.ranges.items()):
        parts = tokens[place : place + size]
        words = [part.words[0] for part in parts]
        tokens[place : place + size] = [Token(form, words, parts[0].span, cells)]
    return Sentence(
        tokens,
        [*header.comments],
        [*header.empty_nodes],
        {**header.graphs},
        header.surface,
        header.from_raw_text,
        header.source,
        header.line,
        header.trees,
        [*header.notices],
        header.model_language,
        header.entities_sought,
    )
