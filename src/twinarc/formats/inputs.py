"""Telling what kind of input a file is, and reading it with the right reader."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, groupby, islice
from typing import Any, Literal, TypeAlias, cast, get_args

from twinarc.batch import Batch, batches_of
from twinarc.document import Sentence
from twinarc.errors import (
    FileError,
    InputError,
    Notice,
    OnError,
    UsageError,
    errors_in_place,
    skip_or_raise,
)
from twinarc.formats.conllu_runs import read_runs
from twinarc.formats.conllx import read_conllx
from twinarc.formats.files import (
    PARQUET_EXTENSIONS,
    OpenedFile,
    TextFile,
    document_name,
    extension,
    string_blocks,
    whole_lines,
)
from twinarc.formats.graph_files import graph_kind, stream_graphs
from twinarc.formats.graph_words import graph_inputs
from twinarc.formats.iob2 import read_iob2
from twinarc.formats.markup import MARKUP_KINDS, read_visible_text
from twinarc.formats.mrp import read_mrp
from twinarc.formats.openings import read_opening
from twinarc.formats.paths import expand_folders
from twinarc.formats.records import RECORD_KINDS, Fields, Record, read_records
from twinarc.formats.sdp import read_sdp
from twinarc.formats.tally import Tally
from twinarc.formats.text import Passage, read_lines, read_paragraphs, read_tokens
from twinarc.formats.treebanks import treebank_kind
from twinarc.formats.ucca_xml import read_ucca_xml
from twinarc.graph import Graph

InputKind: TypeAlias = Literal[
    "text", "paragraphs", "lines", "tokens", "html", "markdown", "mail", "subtitles",
    "jsonl", "csv", "tsv", "parquet", "conllu", "conllx", "iob2", "mrp", "sdp", "ucca-xml",
]  # fmt: skip

PLAIN_KINDS = ("text", "paragraphs", "lines", "tokens")
RAW_KINDS = (*PLAIN_KINDS, *MARKUP_KINDS, *RECORD_KINDS)  # the others bring their sentence ids
_CONLLU_RUN = 1 << 16  # characters: about a thousand words, so that shards come out even
_BY_EXTENSION: dict[str, InputKind] = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".eml", ".mht", ".mhtml"), "mail"),
    **dict.fromkeys((".srt", ".vtt", ".sbv"), "subtitles"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    ".csv": "csv",
    ".tsv": "tsv",
    **dict.fromkeys(PARQUET_EXTENSIONS, "parquet"),
}


@dataclass(frozen=True, slots=True)
class DocumentStart:
    """Marks where a file, a record or a treebank's ``# newdoc`` starts in a stream of sentences.

    ``fields`` is what JSONL output repeats. ``needs_comments`` is false where the sentences bring
    their own ids, and ``newdoc`` says whether the first one gets a ``# newdoc id``. ``encoding``
    is set where the sentences may hold bytes that did not decode.
    """

    id: str
    fields: dict[str, Any] = field(default_factory=dict)
    whole_file: bool = False
    needs_comments: bool = True
    newdoc: bool = True
    encoding: str | None = None

    def newdoc_comment(self) -> str:
        """UD's ids have no whitespace. It is spelled out, so that no two ids become one."""
        id = re.sub(r"[^\S ]|␣", lambda found: f"<U+{ord(found[0]):04X}>", self.id)
        return f"# newdoc id = {id.replace(' ', '␣')}"


@dataclass(frozen=True, slots=True)
class DocumentEnd:
    """The end of one of a caller's inputs. ``text`` is what its spans point into."""

    needs_comments: bool
    text: str | None = None


@dataclass(frozen=True, slots=True)
class Failure:
    """An error that ends the stream. It is raised once all that came before it is done."""

    error: Exception


Text: TypeAlias = Passage | Batch
Item: TypeAlias = DocumentStart | Text | Notice
Streamed: TypeAlias = Item | DocumentEnd | InputError | Failure  # with what a job adds


def read_blocks(
    blocks: Iterable[str], kind: InputKind, source: str | None = None, on_error: OnError = None
) -> Iterator[Text | Notice]:
    match kind:
        case "text":
            return _running_text(blocks, source)
        case "paragraphs":
            return read_paragraphs(blocks, source, one_a_line=True)
        case "lines":
            return read_lines(blocks, source, on_error)
        case "tokens":
            return in_batches(partial(read_tokens, blocks, source), on_error)
        case "conllu":
            return read_runs(blocks, source, on_error, _CONLLU_RUN)
        case "conllx":
            return in_batches(partial(read_conllx, whole_lines(blocks, source), source), on_error)
        case "iob2":
            return in_batches(partial(read_iob2, whole_lines(blocks, source), source), on_error)
        case "mrp":
            lines = whole_lines(blocks, source)
            return _graph_texts(
                lambda report: _once_each(read_mrp(lines, source, report)), on_error
            )
        case "sdp":
            return _graph_texts(partial(read_sdp, whole_lines(blocks, source), source), on_error)
        case "ucca-xml":
            data = "".join(blocks).encode(errors="surrogatepass")
            return _graph_texts(
                lambda report: read_ucca_xml(data, source, report, "utf-8"), on_error
            )
    if kind in RECORD_KINDS:
        raise UsageError(f"{kind} holds many documents. Read it with parser.stream(path).")
    raise UsageError(f"no input kind {kind!r}. Choose from: {', '.join(get_args(InputKind))}.")


def _running_text(blocks: Iterable[str], source: str | None) -> Iterator[Passage | Notice]:
    tally = Tally(source)
    yield from read_paragraphs(blocks, source, tally=tally)
    yield from tally.notices()


def in_batches(
    read: Callable[[OnError], Iterable[Sentence | Passage]], on_error: OnError
) -> Iterator[Text]:
    """What a reader gives, with its sentences in batches, and each error after those before it."""
    for kind, run in groupby(errors_in_place(read, skips=on_error is not None), type):
        if kind is Sentence:
            yield from batches_of(cast(Iterator[Sentence], run))
            continue
        for item in run:
            if isinstance(item, InputError):
                skip_or_raise(item, on_error)
            else:
                yield cast(Passage, item)


def _graph_texts(read: Callable[[OnError], Iterable[Graph]], on_error: OnError) -> Iterator[Text]:
    return in_batches(lambda report: graph_inputs(read(report), report), on_error)


def _once_each(graphs: Iterable[Graph]) -> Iterator[Graph]:
    """Keep one graph for each sentence, where a file has it in several frameworks."""
    first_framework: dict[tuple[str, int], str] = {}
    for graph in graphs:
        key = graph.id, hash(graph.input)
        if first_framework.setdefault(key, graph.framework) == graph.framework:
            yield graph


def file_kind(file: TextFile, kind: InputKind | None) -> InputKind:
    """The kind that was given, or else the one of the file's extension, or else running text."""
    annotated = graph_kind(file.path) or treebank_kind(file.path)
    return kind or annotated or _BY_EXTENSION.get(extension(file.path), "text")


def recognised(file: TextFile, given: InputKind | None) -> tuple[TextFile, InputKind]:
    """Tell a file's kind by its name or first lines. Read on from the file that is returned."""
    kind = file_kind(file, given)
    if given or kind != "text":
        return file, kind
    blocks = file.blocks()
    read, found = read_opening(blocks, file)
    opened = OpenedFile(file.path, file.encoding, opened=chain(read, blocks))
    return opened, cast(InputKind, found or kind)


def read_files(
    files: Sequence[TextFile], given: InputKind | None, on_error: OnError, fields: Fields
) -> Iterator[Item]:
    """``read_documents`` for several files and folders in turn."""
    found = expand_folders(files, given)
    chosen = (fields.text, fields.id) != (Fields.text, Fields.id)
    if chosen and not any(file_kind(file, given) in RECORD_KINDS for file in found):
        kinds = ", ".join(RECORD_KINDS)
        raise UsageError(f"only records have fields. Say which they are with --input: {kinds}.")
    for file in found:
        yield from read_documents(file, given, on_error, fields, among_others=len(files) > 1)


def read_documents(
    file: TextFile,
    given: InputKind | None,
    on_error: OnError = None,
    fields: Fields | None = None,
    *,
    among_others: bool = False,
) -> Iterator[Item]:
    """Read a file of any kind: each document's start, and then its passages or sentences.

    A file ``among_others`` puts its name into the ids of its documents.
    """
    file.lenient = on_error is not None
    items = _documents(file, given, on_error, fields or Fields(), among_others or file.in_folder)
    try:
        opening = list(islice(items, 2))
    except InputError as error:
        # A folder may hold anything, but a file that the user named must be readable.
        skip_or_raise(
            FileError(*error.args) if file.in_folder and on_error else error,
            on_error if file.in_folder else None,
        )
        return
    yield from chain(opening, items)


def _documents(
    file: TextFile, given: InputKind | None, on_error: OnError, fields: Fields, named: bool
) -> Iterator[Item]:
    opened, kind = recognised(file, given)
    if kind != file_kind(file, given):
        message = f"this does not look like text. Say --input {kind}, or --input text."
        raise InputError(message, file.name, 1)
    name = document_name(file.name)
    if kind in RECORD_KINDS:
        yield from _record_items(read_records(file, kind, fields, on_error, among_others=named))
    elif kind in MARKUP_KINDS:
        text = read_visible_text(file, kind)
        yield DocumentStart(name, {"text": text}, whole_file=True, newdoc=named)
        yield from read_paragraphs(string_blocks(text), file.name)
    else:
        encoding = file.encoding if file.lenient else None
        yield DocumentStart(name, {}, True, kind in PLAIN_KINDS, named, encoding)
        if kind == "ucca-xml":
            yield from _graph_texts(partial(stream_graphs, file, kind), on_error)
        else:
            yield from read_blocks(opened.blocks(), kind, file.name, on_error)


def _record_items(records: Iterable[Record | Notice]) -> Iterator[Item]:
    """Each record's start and passages."""
    for record in records:
        if isinstance(record, Notice):
            yield record
            continue
        yield DocumentStart(record.id, record.fields)
        yield from read_paragraphs(string_blocks(without_mark(record.text)), record.source)


def without_mark(text: str) -> str:
    """Blank out a byte-order mark, which is not a word but still counts in offsets."""
    return " " + text[1:] if text[:1] == "\ufeff" else text
