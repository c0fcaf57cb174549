"""Joining many inputs into one stream for the parser, and splitting the results again."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, TypeAlias

from twinarc.columns import spelling, with_objects
from twinarc.document import Document, Sentence, opens_document
from twinarc.errors import InputError, OnError, skip_or_raise
from twinarc.formats.files import string_blocks, undecoded
from twinarc.formats.graph_words import graph_inputs
from twinarc.formats.inputs import PLAIN_KINDS, DocumentStart, InputKind, read_blocks, without_mark
from twinarc.formats.markup import MARKUP_KINDS, visible_text
from twinarc.formats.text import Passage, from_word_lists
from twinarc.graph import Graph
from twinarc.runtime.request import Request


@dataclass(frozen=True)
class End:
    """The end of one input. ``needs_comments`` is false where the input brought its own."""

    needs_comments: bool
    text: str | None = None


@dataclass(frozen=True)
class Failure:
    """An error that ends the stream. It is raised once the documents before it are yielded."""

    error: Exception


Parseable: TypeAlias = str | Document | Graph | Sequence[Sequence[str]]
Parsed: TypeAlias = Sentence | DocumentStart | End | Failure
Unparsed: TypeAlias = Passage | Parsed


def until_failure(items: Iterable[Unparsed]) -> Iterator[Unparsed]:
    """End with a reader's error as an item, so that what was read ahead of it is still parsed."""
    try:
        yield from items
    except InputError as error:
        yield Failure(error)


def table_advice(value: object) -> str | None:
    """How to pass a data frame or a dict, whose keys would otherwise be parsed."""
    if isinstance(value, Mapping):
        return 'Pass the texts themselves, as in parser.pipe(row["text"] for row in rows).'
    if hasattr(type(value), "columns") or hasattr(type(value), "column_names"):
        return 'Pass its column of texts, as in parser.pipe(table["text"]).'
    return None


def piped_items(
    texts: Iterable[Any], kind: InputKind, on_error: OnError, *, indexed: bool
) -> Iterator[Unparsed]:
    """The items of many inputs, each closed by an ``End``. A skipped input is only that."""
    last: InputError | None = None

    def report(error: InputError) -> None:
        nonlocal last
        error.index = index if indexed else None
        handler, last = None if error is last else on_error, error  # on_error may raise it again
        skip_or_raise(error, handler)

    try:
        for index, text in enumerate(texts):  # noqa: B007 (report reads it)
            try:
                yield from _object_items(text, kind, report)
            except InputError as error:
                report(error)
                yield End(needs_comments=False)
    except Exception as error:
        yield Failure(error)


def _object_items(text: object, kind: InputKind, on_error: OnError) -> Iterator[Unparsed]:
    _refuse_table(text)
    if isinstance(text, str) and kind in MARKUP_KINDS:
        yield from _object_items(visible_text(text, kind), "text", on_error)
    elif isinstance(text, str):
        unmarked = without_mark(text) if kind in PLAIN_KINDS else text
        yield from read_blocks(string_blocks(unmarked), kind, on_error=on_error)
        yield End(True, text) if kind in PLAIN_KINDS else End(needs_comments=False)
    elif isinstance(text, Graph):
        yield from graph_inputs([text], on_error)
        yield End(False, text.input)
    elif isinstance(text, Document):
        yield from map(_fresh_copy, text.sentences)
        yield End(False, text.text)
    elif isinstance(text, InputError):
        raise text
    elif isinstance(text, Iterable) and not isinstance(text, bytes):
        given, joined = from_word_lists(map(_refuse_table, text), on_error)
        yield from given
        yield End(True, joined)
    else:
        advice = " For a file, use parser.stream(path)." * isinstance(text, os.PathLike)
        raise InputError(
            f"cannot parse {type(text).__name__}. Pass a str, lists of words or a Document.{advice}"
        )


def _fresh_copy(sentence: Sentence) -> Sentence:
    copy = sentence.copy()
    copy.model_language = None  # what another model assumed says nothing about the text
    return copy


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


def acceptable(items: Iterable[Parsed], request: Request, *, indexed: bool) -> Iterator[Parsed]:
    """Leave out the sentences that cannot be parsed, or end the stream at the first."""
    encoding, index = None, 0
    for item in items:
        if isinstance(item, Sentence):
            try:
                if encoding and (problem := undecoded(item.to_conllu(), encoding)):
                    raise InputError(problem, item.source, item.line)
                request.check(item)
            except InputError as error:
                error.index = index if indexed else None
                if request.on_error is None:
                    yield Failure(error)
                    return
                request.on_error(error)
                continue
        elif isinstance(item, DocumentStart):
            encoding = item.encoding
        elif isinstance(item, End):
            index += 1
        yield item


def documents(items: Iterable[Parsed]) -> Iterator[Document]:
    """Gather the sentences before each ``End``."""
    found: list[Sentence] = []
    for item in items:
        if isinstance(item, Sentence):
            found.append(item)
        elif isinstance(item, End):
            for number, sentence in enumerate(found, 1):
                _identify(sentence, str(number), item.needs_comments)
            yield Document(list(with_objects(found)), item.text)
            found = []
        elif isinstance(item, Failure):
            raise item.error


def numbered(
    items: Iterable[Parsed], numbers: Iterator[str] | None = None
) -> Iterator[DocumentStart | Sentence]:
    """Give sentences ids that run on across files, and mark the documents of a treebank."""
    numbers = numbers or map(str, count(1))
    start, is_first = DocumentStart("", newdoc=False), False
    for item in items:
        if isinstance(item, DocumentStart):
            start, is_first = item, True
            if start.needs_comments:  # a treebank's start waits, in case it opens with `# newdoc`
                yield start
        elif isinstance(item, Sentence):
            _identify(item, next(numbers), start.needs_comments)
            if start.needs_comments:
                if is_first and start.newdoc:  # UD allows no whitespace in an id
                    item.comments.insert(0, f"# newdoc id = {'_'.join(start.id.split())}")
            elif any(map(opens_document, item.comments)):
                yield DocumentStart(item.comment("newdoc id") or item.id or start.id)
            elif is_first:
                yield start
            is_first = False
            yield item
        elif isinstance(item, Failure):
            raise item.error


def _identify(sentence: Sentence, number: str, needs_comments: bool) -> None:
    if needs_comments:
        place = int(sentence.starts_paragraph)  # before the comments that the tasks wrote
        identity = [f"# sent_id = {number}", f"# text = {spelling(sentence)}"]
        sentence.comments[place:place] = identity
    for graph in sentence.graphs.values():
        graph.id = graph.id or number
