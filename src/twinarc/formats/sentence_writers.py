"""The writers of treebanks and JSON.

Each works in two steps. ``encode`` turns a batch into pieces and needs nothing else, so workers can
each do a shard. ``join`` puts the pieces together into a whole file, once they are numbered.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import BinaryIO, Literal, TypeAlias, get_args

import msgspec

from twinarc.batch import Batch, batches_of
from twinarc.document import Sentence, comment_value
from twinarc.formats.conllu import format_comments, format_rows
from twinarc.formats.conllx import conllx_losses, format_conllx
from twinarc.formats.files import StrPath, extension, open_output
from twinarc.formats.inputs import DocumentStart
from twinarc.formats.iob2 import format_iob2
from twinarc.formats.json import (
    format_members,
    format_value,
    join_json,
    join_members,
    one_line,
    sentence_object,
)
from twinarc.formats.mrp import graph_object
from twinarc.formats.records import SENTENCES_FIELD
from twinarc.formats.treebanks import treebank_kind
from twinarc.graph import Graph

SentenceOutput: TypeAlias = Literal["conllu", "conllx", "iob2", "json", "jsonl"]
SENTENCE_OUTPUTS: tuple[SentenceOutput, ...] = get_args(SentenceOutput)

_BY_EXTENSION: dict[str, SentenceOutput] = {
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
}


class Piece(msgspec.Struct, array_like=True):
    """A sentence that is formatted but for its comments and ids, which a sink may still change.

    A format fills ``rows``, or the ``members`` of its JSON object and of each of its ``graphs``.
    ``alternatives`` are its further trees. ``number`` counts the sentences of the whole output.
    ``losses`` names what the format left out.
    """

    comments: list[str]
    words: int
    from_raw_text: bool
    notices: list[str]
    rows: str = ""
    members: dict[str, str] = {}
    graphs: dict[str, dict[str, str]] = {}
    alternatives: list[Piece] = []
    number: str = ""
    losses: list[str] = []

    def graph_json(self, name: str) -> str:
        """A graph's object. One that has no id takes the sentence's number."""
        members = self.graphs[name]
        if members["id"] == '""':
            members = members | {"id": format_value(self.number)}
        return join_members(members)


def sentence_output(path: StrPath) -> SentenceOutput | None:
    """The format that a file's name asks for, if it is one of these."""
    return _BY_EXTENSION.get(extension(path)) or treebank_kind(path)


def bare_pieces(batch: Batch) -> list[Piece]:
    """A piece for each sentence, with nothing formatted yet."""
    return [
        Piece([*header.comments], size, header.from_raw_text, header.placed_notices())
        for header, size in zip(batch.headers, batch.packing.sizes.tolist(), strict=True)
    ]


def graph_members(graph: Graph) -> dict[str, str]:
    return format_members(graph_object(graph))


def encode(batch: Batch, output: SentenceOutput) -> list[Piece]:
    pieces = bare_pieces(batch)
    if output == "conllu":
        for piece, rows in zip(pieces, format_rows(batch), strict=True):
            piece.rows = rows
        if not any(header.trees for header in batch.headers):
            return pieces
    for piece, sentence in zip(pieces, batch.sentences(), strict=True):
        if output == "iob2":
            piece.rows = format_iob2(sentence)
            if sentence.comment("text") is None:  # nothing else would hold the spacing
                piece.comments.append(f"# text = {sentence.text}")
            continue
        if output == "conllx":
            piece.losses = list(conllx_losses(sentence))
            piece.rows = format_conllx(sentence)
        elif output != "conllu":
            piece.members = format_members(sentence_object(sentence) | {"graphs": None})
            piece.graphs = {name: graph_members(graph) for name, graph in sentence.graphs.items()}
        elif sentence.trees:
            best, *piece.alternatives = encode(Batch.of(sentence.alternatives()), output)
            piece.comments = best.comments
    return pieces


def join(items: Iterable[DocumentStart | Piece], output: SentenceOutput, stream: BinaryIO) -> None:
    """Write a whole file. For JSONL, the first item must start a document."""
    pieces = (item for item in items if isinstance(item, Piece))
    parts: Iterable[str] = (piece.rows for piece in pieces)
    if output in ("conllu", "iob2"):
        parts = map(_conllu_blocks, pieces)
    elif output == "json":
        parts = join_json(map(_json_object, pieces))
    elif output == "jsonl":
        parts = map(one_line, _join_jsonl(items))
    for part in parts:
        stream.write(part.encode())


def write_pieces(
    items: Iterable[DocumentStart | Piece], output: SentenceOutput, path: StrPath
) -> None:
    with open_output(path) as stream:
        join(items, output, stream)


def write_sentences(sentences: Iterable[Sentence], output: SentenceOutput, path: StrPath) -> None:
    pieces = (piece for batch in batches_of(sentences) for piece in encode(batch, output))
    write_pieces(pieces, output, path)


def _conllu_blocks(piece: Piece) -> str:
    trees = [piece, *piece.alternatives]
    return "".join(
        [format_comments(tree.comments, tree.from_raw_text) + tree.rows for tree in trees]
    )


def _json_object(piece: Piece) -> str:
    own = {"id": comment_value(piece.comments, "sent_id"), "comments": piece.comments}
    graphs = join_members({name: piece.graph_json(name) for name in piece.graphs})
    return join_members(piece.members | format_members(own) | {"graphs": graphs})


def _join_jsonl(items: Iterable[DocumentStart | Piece]) -> Iterator[str]:
    """A line is written in parts, since a document may be a text of any length."""
    closing = separator = ""
    for item in items:
        if isinstance(item, DocumentStart):
            fields = {"id": item.id} | item.fields
            fields.pop(SENTENCES_FIELD, None)
            yield f'{closing}{format_value(fields).removesuffix("}")}, "{SENTENCES_FIELD}": ['
            closing, separator = "]}\n", ""
        else:
            yield separator + _json_object(item)
            separator = ", "
    yield closing
