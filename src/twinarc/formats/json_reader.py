"""Reading twinarc's own JSON and JSONL output back into sentences, with their offsets."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated

import msgspec

from twinarc.document import EmptyNode, Sentence, Token, Tree, Word
from twinarc.errors import InputError
from twinarc.formats.files import StrPath, TextFile, extension
from twinarc.formats.mrp import read_mrp

_Offset = Annotated[int, msgspec.Meta(ge=0)]
_Comment = Annotated[str, msgspec.Meta(pattern=r"\A#[^\r\n]*\Z")]
_EMPTY_NODE_CELLS = ("form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")


class _Token(msgspec.Struct):
    form: str
    words: Annotated[list[int], msgspec.Meta(min_length=1)]
    span: tuple[_Offset, _Offset] | None = None
    misc: str | None = None


class _Sentence(msgspec.Struct):
    tokens: Annotated[list[_Token], msgspec.Meta(min_length=1)]
    words: list[Word]
    comments: list[_Comment] = []
    empty_nodes: list[dict[str, str | None]] = []
    graphs: dict[str, msgspec.Raw] = {}
    trees: tuple[Tree, ...] = ()
    entities: list[msgspec.Raw] | None = None  # they are read from the words' marks


class _Output(msgspec.Struct):
    sentences: list[_Sentence]


def is_json(path: StrPath) -> bool:
    return extension(path) in (".json", ".jsonl", ".ndjson")


def read_json(file: TextFile) -> Iterator[Sentence]:
    """The sentences of a file that ``--output json`` or ``--output jsonl`` wrote."""
    if extension(file.path) == ".json":
        yield from _sentences("".join(file.chunks()), file.name, None)
        return
    for number, given in enumerate(file.lines(), 1):
        if line := given.lstrip("\ufeff").strip():
            yield from _sentences(line, file.name, number)


def _sentences(text: str, source: str, line: int | None) -> Iterator[Sentence]:
    try:
        output = msgspec.json.decode(text, type=_Output)
    except (msgspec.DecodeError, RecursionError) as error:
        message = f"not twinarc's JSON output ({error}). To parse a file, use parser.stream(path)."
        raise InputError(message, source, line) from None
    for number, stored in enumerate(output.sentences, 1):
        try:
            sentence = _sentence(stored, source)
        except InputError as error:
            raise InputError(f"sentence {number}: {error.message}", source, line) from None
        sentence.line = line
        yield sentence


def _sentence(stored: _Sentence, source: str) -> Sentence:
    words = stored.words
    ids = list(range(1, len(words) + 1))
    if [word.id for word in words] != ids or [id for t in stored.tokens for id in t.words] != ids:
        raise InputError("the words' ids must count from 1, and the tokens list each in order.")
    if any(not 0 <= (word.head or 0) <= len(words) for word in words):
        raise InputError("a head is neither a word's id nor 0.")
    tokens = [Token(t.form, [words[id - 1] for id in t.words], t.span) for t in stored.tokens]
    for token, stored_token in zip(tokens, stored.tokens, strict=True):
        if len(token.words) > 1:
            token.cells = (*token.cells[:-1], stored_token.misc or "_")
    empty_nodes = [
        EmptyNode(node.get("id") or "", tuple(node.get(cell) or "_" for cell in _EMPTY_NODE_CELLS))
        for node in stored.empty_nodes
    ]
    if not all(node.id.replace(".", "", 1).isdecimal() for node in empty_nodes):
        raise InputError("an empty node has no id such as 3.1.")
    graphs = {
        name: next(read_mrp([bytes(graph).decode()], source))
        for name, graph in stored.graphs.items()
    }
    sentence = Sentence(tokens, stored.comments, empty_nodes, graphs, source=source)
    sentence.trees, sentence.entities_sought = stored.trees, stored.entities is not None or None
    return sentence
