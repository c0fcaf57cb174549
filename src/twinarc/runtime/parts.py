"""Parts: what a worker makes of a shard, and how the parts become one output."""

from __future__ import annotations

import hashlib
import json
import pickle
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from itertools import count, repeat
from typing import TypeAlias

import msgspec

from twinarc.columns import word_count
from twinarc.document import Sentence
from twinarc.errors import InputError, OnError, skip_or_raise
from twinarc.formats.files import extension, write_text
from twinarc.formats.graph_files import output_kind
from twinarc.formats.inputs import DocumentStart
from twinarc.formats.mrp import write_mrp
from twinarc.formats.sentence_writers import SENTENCE_OUTPUTS, Piece, encode, write_pieces
from twinarc.graph import Graph
from twinarc.runtime.collector import discarding
from twinarc.runtime.outputs import OutputPlan, placed_notices, write_parsed
from twinarc.runtime.parser import Parser
from twinarc.runtime.request import ParseOptions
from twinarc.runtime.shards import Shard
from twinarc.runtime.streams import Parsed, numbered
from twinarc.runtime.workers import Workers, results


@dataclass(frozen=True)
class Job:
    """What to predict and write. With ``skips``, bad sentences are reported and left out."""

    plan: OutputPlan
    options: ParseOptions
    skips: bool


class Part(msgspec.Struct):
    """A shard's output. It is plain data, since ``--ray`` reads it back from the output folder.

    A sentence's number depends on the shards before it, so ``marker`` stands in for it.
    """

    marker: str
    pieces: list[Piece] = []
    words: int = 0
    has_results: bool = False
    continues: bool = False  # what is true for the next shard
    skipped: list[str] = []  # each is an error's arguments, as JSON
    failure: str | None = None
    notices: list[str] = []


OnPart: TypeAlias = Callable[[float | None, Part], None]  # gets the share of the input that is done


def make_part(job: Job, parser: Parser, payload: bytes) -> bytes:
    """Segment, parse and format a shard. This is what a worker does."""
    items, document, continues = pickle.loads(payload)
    part = Part(hashlib.sha256(payload).hexdigest()[:32])  # which its own text cannot contain
    if document:
        document = replace(document, newdoc=document.newdoc and not continues)
        items.insert(0, document)
    # A treebank's start is written with its first sentence, and any other at once.
    written = document if document and (continues or document.needs_comments) else None

    def watched(parsed: Iterable[Parsed]) -> Iterator[Parsed]:
        for item in parsed:
            part.continues = isinstance(item, Sentence) or (item is document and continues)
            yield item

    def skip(error: InputError) -> None:
        part.skipped.append(json.dumps(error.args))

    options: ParseOptions = {**job.options, "on_error": skip if job.skips else None}
    parsed = parser._parsed(items, parser._request(job.plan.tasks, options), indexed=False)
    try:
        for item in discarding(numbered(watched(parsed), repeat(part.marker))):
            if item is not written:
                _add(part, item, job.plan)
    except InputError as error:
        part.failure = json.dumps(error.args)
    return msgspec.msgpack.encode(part)


def _add(part: Part, item: DocumentStart | Sentence, plan: OutputPlan) -> None:
    if plan.output in SENTENCE_OUTPUTS:
        part.pieces.append(encode(item, plan.output))
    elif isinstance(item, Sentence):
        graph = item.graph(plan.graph)
        if plan.output == "mrp":
            part.pieces.append(Piece(False, "".join(write_mrp([graph]))))
        else:  # SDP and UCCA's XML check the ids, so the parent formats them
            part.pieces.append(Piece(False, json.dumps(asdict(graph) | {"skipped": None})))
    if isinstance(item, Sentence):
        part.words += word_count(item)
        part.notices += placed_notices(item)
        part.has_results = True
    elif plan.output == "jsonl" and not item.whole_file:
        part.has_results = True


def read_part(data: bytes) -> Part:
    return msgspec.msgpack.decode(data, type=Part)


def joined(
    done: Iterable[tuple[Shard, bytes]],
    workers: Workers,
    on_error: OnError,
    *,
    on_part: OnPart,
    on_empty: Callable[[], None],
) -> Iterator[Piece]:
    """The pieces of one output, numbered, up to the end of its ``last`` shard.

    ``on_empty`` is called at the end if there were no results.
    """
    numbers = map(str, count(1))
    continues = has_results = False
    for shard, data in done:
        if shard.document and shard.continues != continues:
            # All its document's earlier sentences were skipped, so it must open the document.
            ((_, data),) = results([replace(shard, continues=continues, saved=None)], workers)
        part = read_part(data)
        for arguments in part.skipped:
            skip_or_raise(InputError(*json.loads(arguments)), on_error)
        for piece in part.pieces:
            if piece.starts_document:
                yield piece
            else:
                yield Piece(False, piece.text.replace(part.marker, next(numbers)))
        if part.failure:
            raise InputError(*json.loads(part.failure))
        if shard.failure:
            raise shard.failure
        on_part(shard.share_read, part)
        continues, has_results = part.continues, has_results or part.has_results
        if shard.last:
            break
    if not has_results:
        on_empty()


def write_joined(pieces: Iterable[Piece], plan: OutputPlan, out: str, on_error: OnError) -> None:
    """Write what ``joined`` gives, byte for byte as ``write_parsed`` writes the sentences."""
    if plan.output in SENTENCE_OUTPUTS:
        write_pieces(pieces, plan.output, out)
    elif plan.output == "mrp" and (output_kind(out) != "ucca-xml" or extension(out) == ".xml"):
        write_text((piece.text for piece in pieces), out)
    else:  # which also refuses MRP for a folder or an archive
        holders = (Sentence([], graphs={"": _graph(piece.text)}) for piece in pieces)
        write_parsed(holders, plan.output, None, out, on_error)


def _graph(text: str) -> Graph:
    fields = json.loads(text)
    del fields["skipped"]
    return msgspec.convert(fields, Graph)
