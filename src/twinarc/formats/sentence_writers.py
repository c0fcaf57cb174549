"""The writers of treebanks, JSON and tables.

Each works in two steps. ``encode`` turns one item into text and needs nothing else, so workers can
each do a shard. ``join`` puts the pieces together into a whole file.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO, Literal, NamedTuple, TypeAlias, get_args

from twinarc.document import Sentence
from twinarc.formats.conllx import format_conllx
from twinarc.formats.files import StrPath, extension, open_output
from twinarc.formats.inputs import DocumentStart
from twinarc.formats.json import format_json, join_json
from twinarc.formats.records import SENTENCES_FIELD
from twinarc.formats.treebanks import treebank_kind
from twinarc.formats.word_tables import csv_rows, join_csv, join_parquet, parquet_rows

SentenceOutput: TypeAlias = Literal["conllu", "conllx", "json", "jsonl", "csv", "parquet"]
SENTENCE_OUTPUTS: tuple[SentenceOutput, ...] = get_args(SentenceOutput)

_BY_EXTENSION: dict[str, SentenceOutput] = {
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".csv": "csv",
    ".parquet": "parquet",
}
# Some readers end a line at the first three, and UTF-8 cannot hold a lone surrogate.
_ESCAPED_IN_JSONL = re.compile("[\x85\u2028\u2029\ud800-\udfff]")


class Piece(NamedTuple):
    """The encoding of a sentence, or of a document's start."""

    starts_document: bool
    text: str


def sentence_output(path: StrPath) -> SentenceOutput | None:
    """The format that a file's name asks for, if it is one of these."""
    return _BY_EXTENSION.get(extension(path)) or treebank_kind(path)


def _one_line(text: str) -> str:
    return _ESCAPED_IN_JSONL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


_ENCODERS: dict[SentenceOutput, Callable[[Sentence], str]] = {
    "conllu": Sentence.to_conllu,
    "conllx": format_conllx,
    "json": format_json,
    "jsonl": lambda sentence: _one_line(format_json(sentence)),
    "csv": csv_rows,
    "parquet": parquet_rows,
}


def encode(item: DocumentStart | Sentence, output: SentenceOutput) -> Piece:
    if isinstance(item, Sentence):
        return Piece(False, _ENCODERS[output](item))
    if output != "jsonl":
        return Piece(True, item.id)
    fields = {"id": item.id} | item.fields
    fields.pop(SENTENCES_FIELD, None)
    opening = _one_line(json.dumps(fields, ensure_ascii=False)).removesuffix("}")
    return Piece(True, f'{opening}, "{SENTENCES_FIELD}": [')


def join(pieces: Iterable[Piece], output: SentenceOutput, stream: BinaryIO) -> None:
    """Write a whole file. For JSONL, the first piece must start a document."""
    if output == "parquet":
        join_parquet(_with_documents(pieces), stream)
        return
    parts: Iterable[str] = (text for starts_document, text in pieces if not starts_document)
    if output == "json":
        parts = join_json(parts)
    elif output == "jsonl":
        parts = _join_jsonl(pieces)
    elif output == "csv":
        parts = join_csv(_with_documents(pieces))
    for part in parts:
        stream.write(part.encode())


def write_pieces(pieces: Iterable[Piece], output: SentenceOutput, path: StrPath) -> None:
    with open_output(path) as stream:
        join(pieces, output, stream)


def write_sentences(
    items: Iterable[DocumentStart | Sentence], output: SentenceOutput, path: StrPath
) -> None:
    write_pieces((encode(item, output) for item in items), output, path)


def _with_documents(pieces: Iterable[Piece]) -> Iterator[tuple[str, str]]:
    """Each sentence's text, after the id of its document."""
    document = ""
    for starts_document, text in pieces:
        if starts_document:
            document = text
        else:
            yield document, text


def _join_jsonl(pieces: Iterable[Piece]) -> Iterator[str]:
    """A line is written in parts, since a document may be a text of any length."""
    closing = separator = ""
    for starts_document, text in pieces:
        if starts_document:
            yield closing + text
            closing, separator = "]}\n", ""
        else:
            yield separator + text
            separator = ", "
    yield closing
