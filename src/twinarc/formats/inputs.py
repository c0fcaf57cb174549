"""Every kind of input, behind one reader."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Literal, TypeAlias, get_args

from twinarc.document import Sentence
from twinarc.errors import InputError, OnError, UsageError
from twinarc.formats.conllu import read_conllu
from twinarc.formats.conllx import read_conllx
from twinarc.formats.files import OpenedFile, TextFile, whole_lines
from twinarc.formats.graph_files import graph_kind, stream_graphs
from twinarc.formats.graph_words import graph_inputs
from twinarc.formats.mrp import read_mrp
from twinarc.formats.sdp import read_sdp
from twinarc.formats.text import Passage, read_lines, read_paragraphs, read_tokens
from twinarc.formats.treebanks import treebank_kind
from twinarc.formats.ucca_xml import read_ucca_xml
from twinarc.graph import Graph

InputKind: TypeAlias = Literal[
    "text", "paragraphs", "lines", "tokens", "conllu", "conllx", "mrp", "sdp", "ucca-xml"
]

PLAIN_KINDS = ("text", "paragraphs", "lines", "tokens")  # the others bring their sentence ids
_OPENINGS: dict[InputKind, re.Pattern[str]] = {
    "sdp": re.compile(r"#SDP 201|1(\t[^\t]+){3}\t[+-]\t[+-](\t|\s*$)"),
    "conllu": re.compile(
        r"# ?new(par|doc)\s*$|# ?(sent_id|text|new(par|doc) id|global\.columns) ?="
        r"|1(-\d+)?(\t[^\t]+){9}$"
    ),
    "conllx": re.compile(r"1(\t[^\t]+){5}\t\d+\t[^\t]+$"),
    "mrp": re.compile(r'\{\s*"id"\s*:.*"input"\s*:'),
    "ucca-xml": re.compile(r"<root [^>]*passageID=|<passages>"),
}
_PREAMBLE = re.compile(r"\s*$|#|<\?xml")
_MOST_PREAMBLE_LINES = 100


def read_blocks(
    blocks: Iterable[str], kind: InputKind, source: str | None = None, on_error: OnError = None
) -> Iterator[Sentence | Passage]:
    match kind:
        case "text":
            return read_paragraphs(blocks, source)
        case "paragraphs":
            return read_paragraphs(blocks, source, one_a_line=True)
        case "lines":
            return read_lines(blocks, source, on_error)
        case "tokens":
            return read_tokens(blocks, source, on_error)
        case "conllu":
            return read_conllu(whole_lines(blocks, source), source, on_error)
        case "conllx":
            return read_conllx(whole_lines(blocks, source), source, on_error)
        case "mrp":
            graphs = read_mrp(whole_lines(blocks, source), source, on_error)
            return graph_inputs(_once_each(graphs), on_error)
        case "sdp":
            return graph_inputs(read_sdp(whole_lines(blocks, source), source, on_error), on_error)
        case "ucca-xml":
            data = "".join(blocks).encode(errors="surrogatepass")
            return graph_inputs(read_ucca_xml(data, source, on_error, "utf-8"), on_error)
    raise UsageError(f"no input kind {kind!r}. Choose from: {', '.join(get_args(InputKind))}.")


def _once_each(graphs: Iterable[Graph]) -> Iterator[Graph]:
    """A file of several frameworks has each sentence several times."""
    first_framework: dict[tuple[str, int], str] = {}
    for graph in graphs:
        key = graph.id, hash(graph.input)
        if first_framework.setdefault(key, graph.framework) == graph.framework:
            yield graph


def file_kind(file: TextFile, kind: InputKind | None) -> InputKind:
    """Without a kind, the extension tells, and any other name means running text."""
    return kind or graph_kind(file.path) or treebank_kind(file.path) or "text"


def recognised(file: TextFile, given: InputKind | None) -> tuple[TextFile, InputKind]:
    """As ``file_kind``, but the first lines may tell too. Read on from the file returned."""
    kind = file_kind(file, given)
    if given or kind != "text":
        return file, kind
    blocks, read, found = file.blocks(), [], None
    for block in islice(blocks, _MOST_PREAMBLE_LINES):
        read.append(block)
        found = next((name for name, opening in _OPENINGS.items() if opening.match(block)), None)
        if found or not _PREAMBLE.match(block):
            break
    return OpenedFile(file.path, file.encoding, opened=chain(read, blocks)), found or kind


def read_file(
    file: TextFile, given: InputKind | None, on_error: OnError = None
) -> Iterator[Sentence | Passage]:
    opened, kind = recognised(file, given)
    if kind != file_kind(file, given):
        message = f"this does not look like text. Say --input {kind}, or --input text."
        raise InputError(message, file.name, 1)
    if kind == "ucca-xml":
        yield from graph_inputs(stream_graphs(file, kind, on_error), on_error)
    else:
        yield from read_blocks(opened.blocks(), kind, file.name, on_error)
