"""Sentences as columns: a list for each cell of CoNLL-U, in place of an object for each word.

Tasks read and write columns, and the CoNLL-U writer takes them as they are. The functions here
serve any sentence, so a task need not know which kind it has.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from itertools import chain, count, repeat
from operator import attrgetter
from typing import Any, TypeVar

from twinarc.document import PREDICTED_CELLS, Sentence, Token, Word, spell
from twinarc.graph import Span

WORD_CELLS = ("form", *PREDICTED_CELLS, "misc")

Item = TypeVar("Item")


@dataclass(slots=True)
class Columns:
    """A sentence that was cut out of running text.

    ``forms``, ``starts``, ``ends`` and ``miscs`` have an item for each token. ``multiword`` has the
    words of those that have several, by their places, in order. ``cells`` has an item for each
    word, under the names of ``WORD_CELLS``; a cell that nothing has filled is left out.
    """

    forms: list[str]
    starts: list[int]
    ends: list[int]
    miscs: list[str | None]
    multiword: dict[int, list[str]]
    cells: dict[str, list[Any]] = field(init=False)

    def __post_init__(self) -> None:
        forms, miscs = self.forms.copy(), self.miscs.copy()
        for place, words in reversed(self.multiword.items()):
            forms[place : place + 1], miscs[place : place + 1] = words, [None] * len(words)
        self.cells = {"form": forms, "misc": miscs}

    def range_cells(self, place: int) -> tuple[str, ...]:
        """LEMMA to MISC of a multiword token."""
        return (*"_" * len(PREDICTED_CELLS), self.miscs[place] or "_")

    def word_objects(self) -> list[Word]:
        return list(map(Word, count(1), *(self.cells.get(c, repeat(None)) for c in WORD_CELLS)))

    def token_objects(self, words: list[Word]) -> list[Token]:
        groups = [[word] for word in words]
        for place, forms in self.multiword.items():
            own = slice(place, place + len(forms))
            groups[own] = [list(chain.from_iterable(groups[own]))]
        tokens = list(map(Token, self.forms, groups, zip(self.starts, self.ends, strict=True)))
        for place in self.multiword:
            tokens[place].cells = self.range_cells(place)
        return tokens


class ColumnSentence(Sentence):
    """A sentence that becomes an ordinary one when its ``tokens`` or ``words`` are first used."""

    # An object can change its class only if the slots are the same, so this borrows one.
    __slots__ = ()
    columns: Columns = vars(Sentence)["tokens"]

    def __init__(self, columns: Columns, comments: list[str], source: str | None) -> None:
        self.columns = columns
        self.comments, self.source = comments, source
        self.empty_nodes, self.graphs, self.trees, self.notices = [], {}, (), []
        self.surface = self.line = self.model_language = None
        self.from_raw_text = True

    def __reduce__(self) -> tuple[Any, ...]:
        rest = {name: getattr(self, name) for name in _OTHER_FIELDS}
        return ColumnSentence, (self.columns, self.comments, self.source), (None, rest)

    def __eq__(self, other: object) -> bool:
        return self.ordinary() == other

    def ordinary(self) -> Sentence:
        """Make the objects, and return this very sentence."""
        columns = self.columns
        sentence: Sentence = self
        sentence.__class__ = Sentence
        sentence.words = columns.word_objects()
        sentence.tokens = columns.token_objects(sentence.words)
        for word in sentence.words:
            word.sentence = sentence
        return sentence

    @property
    def tokens(self) -> list[Token]:
        return self.ordinary().tokens

    @tokens.setter
    def tokens(self, tokens: list[Token]) -> None:
        self.ordinary().tokens = tokens

    @property
    def words(self) -> list[Word]:
        return self.ordinary().words

    @words.setter
    def words(self, words: list[Word]) -> None:
        self.ordinary().words = words

    @property
    def span(self) -> Span:
        return self.columns.starts[0], self.columns.ends[-1]


_OTHER_FIELDS = [each.name for each in fields(Sentence) if each.name not in ("tokens", "words")]


def with_objects(items: Iterable[Item]) -> Iterator[Item]:
    """The items, with every sentence among them made an ordinary one, as callers get them."""
    for item in items:
        if isinstance(item, ColumnSentence):
            item.ordinary()
        yield item


def word_count(sentence: Sentence) -> int:
    if isinstance(sentence, ColumnSentence):
        return len(sentence.columns.cells["form"])
    return len(sentence.words)


def column(sentence: Sentence, cell: str) -> list[Any]:
    """One cell of each word. To change them, call ``fill``."""
    if isinstance(sentence, ColumnSentence):
        return sentence.columns.cells.get(cell) or [None] * word_count(sentence)
    return list(map(attrgetter(cell), sentence.words))


def fill(sentence: Sentence, cell: str, values: list[Any]) -> None:
    """Set one cell of each word."""
    assert len(values) == word_count(sentence)
    if isinstance(sentence, ColumnSentence):
        sentence.columns.cells[cell] = values
    else:
        deque(map(setattr, sentence.words, repeat(cell), values), 0)


def spelling(sentence: Sentence) -> str:
    """The tokens' forms, with a space wherever one follows."""
    if not isinstance(sentence, ColumnSentence):
        return spell(sentence.tokens)
    tokens = zip(sentence.columns.forms, sentence.columns.miscs, strict=True)
    return "".join([form if tight else form + " " for form, tight in tokens]).removesuffix(" ")
