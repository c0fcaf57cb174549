"""Many inputs flow through the parser as one stream. This marks them off, and regroups them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from twinarc.document import Document, Sentence, spell
from twinarc.errors import InputError, OnError, skip_or_raise
from twinarc.formats.files import TextFile, string_blocks, undecoded
from twinarc.formats.graph_words import graph_inputs
from twinarc.formats.inputs import PLAIN_KINDS, InputKind, file_kind, read_blocks, read_file
from twinarc.formats.text import Passage, from_word_lists
from twinarc.graph import Graph
from twinarc.runtime.request import Request


@dataclass(frozen=True)
class End:
    """The end of one input. ``needs_comments`` is false where the input brought its own."""

    needs_comments: bool
    text: str | None = None


@dataclass(frozen=True)
class Start:
    """The start of a file, whose sentences cannot wait for its end."""

    needs_comments: bool
    name: str
    encoding: str


Parseable: TypeAlias = str | Document | Graph | Sequence[Sequence[str]]
Parsed: TypeAlias = Sentence | Start | End
Unparsed: TypeAlias = Passage | Parsed


def object_items(text: Parseable, kind: InputKind, on_error: OnError = None) -> Iterator[Unparsed]:
    if isinstance(text, str):
        # A byte-order mark left by open().read() is not a word, but still counts in offsets.
        unmarked = " " + text[1:] if kind in PLAIN_KINDS and text[:1] == "\ufeff" else text
        yield from read_blocks(string_blocks(unmarked), kind, on_error=on_error)
        yield End(True, text) if kind in PLAIN_KINDS else End(needs_comments=False)
    elif isinstance(text, Graph):
        yield from graph_inputs([text], on_error)
        yield End(False, text.input)
    elif isinstance(text, Document):
        yield from (sentence.copy() for sentence in text.sentences)
        yield End(False, text.text)
    elif isinstance(text, Iterable) and not isinstance(text, bytes):
        given, joined = from_word_lists(text, on_error)
        yield from given
        yield End(True, joined)
    else:
        advice = " For a file, use parser.stream(path)." * isinstance(text, os.PathLike)
        raise InputError(
            f"cannot parse {type(text).__name__}. Pass a str, lists of words or a Document.{advice}"
        )


def documents(items: Iterable[Parsed]) -> Iterator[Document]:
    found: list[Sentence] = []
    for item in items:
        if isinstance(item, Sentence):
            found.append(item)
        elif isinstance(item, End):
            for number, sentence in enumerate(found, 1):
                _identify(sentence, number, item.needs_comments)
            yield Document(found, item.text)
            found = []


def file_items(file: TextFile, kind: InputKind | None, on_error: OnError) -> Iterator[Unparsed]:
    file.lenient = on_error is not None
    yield Start(file_kind(file, kind) in PLAIN_KINDS, file.name, file.encoding)
    yield from read_file(file, kind, on_error)


def acceptable(items: Iterable[Parsed], request: Request) -> Iterator[Parsed]:
    """Without the sentences that cannot be parsed, if the request says to skip them."""
    encoding = None
    for item in items:
        if isinstance(item, Start) and request.on_error:
            encoding = item.encoding
        elif isinstance(item, Sentence):
            try:
                if encoding and (problem := undecoded(item.to_conllu(), encoding)):
                    raise InputError(problem, item.source, item.line)
                request.check(item)
            except InputError as error:
                skip_or_raise(error, request.on_error)
                continue
        yield item


def sentences(items: Iterable[Parsed], *, name_files: bool) -> Iterator[Sentence]:
    """The ids that we give run on across files."""
    number, needs_comments, name = 0, False, None
    for item in items:
        if isinstance(item, Start):
            needs_comments, name = item.needs_comments, item.name if name_files else None
        elif isinstance(item, Sentence):
            number += 1
            _identify(item, number, needs_comments)
            if needs_comments and name is not None:
                item.comments.insert(0, f"# newdoc id = {_identifier(name)}")
                name = None
            yield item


def _identify(sentence: Sentence, number: int, needs_comments: bool) -> None:
    if needs_comments:
        place = int(sentence.starts_paragraph)  # before the comments that the tasks wrote
        identity = [f"# sent_id = {number}", f"# text = {spell(sentence.tokens)}"]
        sentence.comments[place:place] = identity
    for graph in sentence.graphs.values():
        graph.id = graph.id or str(number)


def _identifier(file_name: str) -> str:
    """UD allows no whitespace in an id, and a file's name need not even be UTF-8."""
    return "_".join(os.fsencode(file_name).decode(errors="replace").split())
