"""Every kind of input, behind one reader."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain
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
    "conllu": re.compile(
        r"# ?new(par|doc)\s*$|# ?(sent_id|text|new(par|doc) id|global\.columns) ?="
        r"|# (confidence|rank) = [\d.]+\s*$|1(-\d+)?(\t[^\t]+){9}$"
    ),
    "conllx": re.compile(r"1(\t[^\t]+){5}\t\d+\t[^\t]+$"),
    "sdp": re.compile(r"#SDP 201"),
    "mrp": re.compile(r'\{"id": .*"input": '),
}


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
            return graph_inputs(_once_each(read_mrp(whole_lines(blocks, source), source, on_error)))
        case "sdp":
            return graph_inputs(read_sdp(whole_lines(blocks, source), source, on_error))
        case "ucca-xml":
            return graph_inputs(
                read_ucca_xml("".join(blocks).encode(errors="surrogatepass"), source, on_error)
            )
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
    """As ``file_kind``, but the first line may tell too. Read on from the file that is returned."""
    kind = file_kind(file, given)
    if given or kind != "text":
        return file, kind
    blocks = file.blocks()
    first = next(blocks, "")
    opened = OpenedFile(file.path, file.encoding, opened=chain([first], blocks))
    return opened, _opening_kind(first) or kind


def _opening_kind(line: str) -> InputKind | None:
    return next((kind for kind, opening in _OPENINGS.items() if opening.match(line)), None)


def read_file(
    file: TextFile, given: InputKind | None, on_error: OnError = None
) -> Iterator[Sentence | Passage]:
    kind = file_kind(file, given)
    if kind == "ucca-xml":
        yield from graph_inputs(stream_graphs(file, kind, on_error))
        return
    blocks = file.blocks()
    first = next(blocks, "")
    if given is None and kind == "text" and (other := _opening_kind(first)):
        message = f"this does not look like text. Say --input {other}, or --input text."
        raise InputError(message, file.name, 1)
    yield from read_blocks(chain([first], blocks), kind, file.name, on_error)
