"""What a caller in Python passes, as one stream of items for a job."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from functools import partial
from typing import Any, TypeAlias

from twinarc.batch import Batch, batches_of
from twinarc.document import Document, Sentence
from twinarc.errors import InputError, OnError, errors_in_place
from twinarc.formats.files import string_blocks
from twinarc.formats.graph_words import graph_inputs
from twinarc.formats.inputs import (
    PLAIN_KINDS,
    DocumentEnd,
    InputKind,
    Streamed,
    in_batches,
    read_blocks,
    without_mark,
)
from twinarc.formats.markup import MARKUP_KINDS, visible_text
from twinarc.formats.text import from_word_lists, read_paragraphs
from twinarc.graph import Graph

Parseable: TypeAlias = str | Document | Sentence | Graph | Sequence[Sentence | Sequence[str]]


def table_advice(value: object) -> str | None:
    """How to pass a data frame or a dict, whose keys would otherwise be parsed."""
    if isinstance(value, Mapping):
        return 'Pass the texts themselves, as in parser.pipe(row["text"] for row in rows).'
    if hasattr(type(value), "columns") or hasattr(type(value), "column_names"):
        return 'Pass its column of texts, as in parser.pipe(table["text"]).'
    return None


def piped_items(texts: Iterable[Any], kind: InputKind) -> Iterator[Streamed]:
    """The items and errors of many inputs, each of which is closed by a ``DocumentEnd``."""
    for text in texts:
        try:
            yield from errors_in_place(partial(_object_items, text, kind), skips=True)
        except InputError as error:
            yield error
            yield DocumentEnd(needs_comments=False)


def _object_items(text: object, kind: InputKind, on_error: OnError) -> Iterator[Streamed]:
    _refuse_table(text)
    if isinstance(text, str) and kind in MARKUP_KINDS:
        prose = visible_text(text, kind)
        yield from read_paragraphs(string_blocks(prose))
        yield DocumentEnd(True, prose)
    elif isinstance(text, str):
        unmarked = without_mark(text) if kind in PLAIN_KINDS else text
        yield from read_blocks(string_blocks(unmarked), kind, on_error=on_error)
        yield DocumentEnd(True, text) if kind in PLAIN_KINDS else DocumentEnd(False)
    elif isinstance(text, Graph):
        yield from in_batches(partial(graph_inputs, [text]), on_error)
        yield DocumentEnd(False, text.input)
    elif isinstance(text, Document):
        yield from fresh_batches(text.sentences)
        yield DocumentEnd(False, text.text)
    elif isinstance(text, Sentence):
        yield from _object_items(Document([text]), kind, on_error)
    elif isinstance(text, list) and text and all(isinstance(own, Sentence) for own in text):
        yield from _object_items(Document(text), kind, on_error)
    elif isinstance(text, InputError):
        raise text
    elif isinstance(text, Iterable) and not isinstance(text, bytes):
        given, joined = from_word_lists(map(_refuse_table, text), on_error)
        yield from batches_of(given)
        yield DocumentEnd(True, joined)
    else:
        advice = " For a file, use parser.stream(path)." if isinstance(text, os.PathLike) else ""
        raise InputError(
            f"cannot parse {type(text).__name__}. Pass a str, lists of words or a Document.{advice}"
        )


def fresh_batches(sentences: Iterable[Sentence], words: int | None = None) -> Iterator[Batch]:
    """Batches that share nothing changeable with the caller's sentences."""
    for batch in batches_of(sentences, words):
        for header in batch.headers:
            header.graphs = deepcopy(header.graphs) if header.graphs else {}
            header.model_language = None  # what another model assumed says nothing about the text
        yield batch


def _refuse_table(value: Any) -> Any:
    if advice := table_advice(value):
        raise InputError(f"cannot parse {type(value).__name__}. {advice}")
    return value


def split_pairs(pairs: Iterable[Any], contexts: deque[Any]) -> Iterator[object]:
    """Yield each pair's text and queue its context. What is no pair becomes its error."""
    for pair in pairs:
        if isinstance(pair, tuple | list) and len(pair) == 2:
            text, context = pair
        else:
            text, context = InputError(f"{pair!r:.40} is not a (text, context) pair."), None
        contexts.append(context)
        yield text
