"""A sentence as the rows of a table: one for each word, each entity or each triple."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from operator import attrgetter
from typing import Literal, NamedTuple, Protocol, TypeAlias, get_args

from twinarc.entities import Entity, entity_spans
from twinarc.errors import UsageError
from twinarc.phrases import Triple
from twinarc.phrases.triple import Role
from twinarc.words import Phrase, Token, Word

RowKind: TypeAlias = Literal["words", "entities", "triples"]
Row: TypeAlias = tuple[str | int | bool | None, ...]

PLACE_COLUMNS = ("document", "sentence")  # these open every table, and depend on what came before

_WORD_CELLS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_ROLES: tuple[Role, ...] = get_args(Role)
_PARTS = ("subject", "verb", "object", "recipient", "complement")
_PART_OFFSETS = tuple(f"{part}_{edge}" for part in _PARTS for edge in ("start", "end"))
_INTEGERS = frozenset(("start", "end", "id", "head", "first_word", "last_word", *_PART_OFFSETS))
_FLAGS = ("negated", "passive")
_cells_of, _parts_of = attrgetter(*_WORD_CELLS), attrgetter(*_PARTS)


class SentenceOfRows(Protocol):
    """What a table reads of a sentence."""

    tokens: list[Token]
    words: list[Word]

    @property
    def text(self) -> str: ...

    @property
    def entities(self) -> list[Entity]: ...

    @property
    def triples(self) -> list[Triple]: ...


class Layout(NamedTuple):
    """A table's columns, and the function that gives a sentence's rows after ``PLACE_COLUMNS``."""

    columns: tuple[str, ...]
    rows: Callable[[SentenceOfRows], Iterator[Row]]

    def records(
        self, sentence: SentenceOfRows, document: str | None, sentence_id: str | None
    ) -> Iterator[dict[str, object]]:
        """The sentence's whole rows, by column."""
        for row in self.rows(sentence):
            yield dict(zip(self.columns, (document, sentence_id, *row), strict=True))


def layout_of(kind: str) -> Layout:
    if not isinstance(kind, str) or kind not in _LAYOUTS:
        raise UsageError(f"no rows of {kind!r:.40}. Choose from: {', '.join(_LAYOUTS)}.")
    return _LAYOUTS[kind]


def column_type(column: str) -> type:
    """The type of a column's values, in any table. All but a flag may also be ``None``."""
    return int if column in _INTEGERS else bool if column in _FLAGS else str


def _word_rows(sentence: SentenceOfRows) -> Iterator[Row]:
    labels = _entity_labels(sentence)
    for token in sentence.tokens:
        for word, span in zip(token.words, token.word_spans, strict=True):
            yield (*(span or (None, None)), *_cells_of(word), labels.get(word))


def _entity_rows(sentence: SentenceOfRows) -> Iterator[Row]:
    text = sentence.text
    for entity in sentence.entities:
        ids = entity.words[0].id, entity.words[-1].id
        yield entity.start, entity.end, entity.text, entity.label, *ids, text


def _triple_rows(sentence: SentenceOfRows) -> Iterator[Row]:
    labels, text = _entity_labels(sentence), sentence.text
    for triple in sentence.triples:
        subject, verb, thing, recipient, complement = parts = _parts_of(triple)
        yield (
            *_extent([*filter(None, parts), *(each.phrase for each in triple.modifiers)]),
            *map(_text, (subject, verb, thing)),
            verb and verb.lemma,
            triple.negated,
            triple.modal,
            triple.passive,
            *map(_text, (recipient, complement)),
            *(_modifier_cell(triple, role) for role in _ROLES),
            *(part and labels.get(part.root) for part in (subject, thing, recipient)),
            text,
            *(edge for part in parts for edge in (part and part.span) or (None, None)),
        )


def _entity_labels(sentence: SentenceOfRows) -> Mapping[Word, str]:
    spans = entity_spans(sentence.tokens)
    return {word: label for start, stop, label in spans for word in sentence.words[start:stop]}


def _text(phrase: Phrase | None) -> str | None:
    return phrase.text if phrase else None


def _extent(phrases: list[Phrase]) -> tuple[int | None, int | None]:
    """From the start of the first phrase to the end of the last."""
    edges = [edge for phrase in phrases for edge in phrase.span or ()]
    return min(edges, default=None), max(edges, default=None)


def _modifier_cell(triple: Triple, role: Role) -> str | None:
    return "; ".join(each.text for each in triple.modifiers if each.role == role) or None


_OPENING = (*PLACE_COLUMNS, "start", "end")
_TRIPLE_COLUMNS = (
    *("subject", "verb", "object", "verb_lemma", "negated", "modal", "passive"),
    *("recipient", "complement", *_ROLES),
    *("subject_entity", "object_entity", "recipient_entity", "sentence_text", *_PART_OFFSETS),
)
_ENTITY_COLUMNS = ("text", "label", "first_word", "last_word", "sentence_text")
_LAYOUTS = {
    "words": Layout((*_OPENING, *_WORD_CELLS, "entity"), _word_rows),
    "entities": Layout((*_OPENING, *_ENTITY_COLUMNS), _entity_rows),
    "triples": Layout((*_OPENING, *_TRIPLE_COLUMNS), _triple_rows),
}
