"""Every kind of input, behind one reader."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Literal, TypeAlias, get_args

from twinarc.document import Sentence
from twinarc.errors import InputError, UsageError
from twinarc.formats.conllu import read_conllu
from twinarc.formats.files import TextFile, extension, whole_lines
from twinarc.formats.graph_files import graph_kind, stream_graphs
from twinarc.formats.graph_words import graph_inputs
from twinarc.formats.mrp import read_mrp
from twinarc.formats.sdp import read_sdp
from twinarc.formats.text import Passage, read_lines, read_paragraphs, read_tokens
from twinarc.formats.ucca_xml import read_ucca_xml
from twinarc.graph import Graph

InputKind: TypeAlias = Literal["text", "lines", "tokens", "conllu", "mrp", "sdp", "ucca-xml"]

PLAIN_KINDS = ("text", "lines", "tokens")  # the others bring their own sentence ids
_OPENINGS = {
    "conllu": re.compile(
        r"# ?new(par|doc)\s*$|# ?(sent_id|text|new(par|doc) id|global\.columns) ?="
        r"|1(-\d+)?(\t[^\t]+){9}$"
    ),
    "sdp": re.compile(r"#SDP 201"),
    "mrp": re.compile(r'\{"id": .*"input": '),
}


def read_blocks(
    blocks: Iterable[str], kind: InputKind, source: str | None = None
) -> Iterator[Sentence | Passage]:
    match kind:
        case "text":
            return read_paragraphs(blocks, source)
        case "lines":
            return read_lines(blocks, source)
        case "tokens":
            return read_tokens(blocks, source)
        case "conllu":
            return read_conllu(whole_lines(blocks), source)
        case "mrp":
            return graph_inputs(_once_each(read_mrp(whole_lines(blocks), source)))
        case "sdp":
            return graph_inputs(read_sdp(whole_lines(blocks), source))
        case "ucca-xml":
            return graph_inputs(read_ucca_xml("".join(blocks).encode(), source))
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
    by_name: InputKind = "conllu" if extension(file.path) == ".conllu" else "text"
    return kind or graph_kind(file.path) or by_name


def read_file(file: TextFile, given: InputKind | None) -> Iterator[Sentence | Passage]:
    kind = file_kind(file, given)
    if kind == "ucca-xml":
        yield from graph_inputs(stream_graphs(file, kind))
        return
    blocks = file.blocks()
    first = next(blocks, "")
    for other, opening in _OPENINGS.items():
        if given is None and kind == "text" and opening.match(first):
            message = f"this does not look like text. Say --input {other}, or --input text."
            raise InputError(message, file.name, 1)
    yield from read_blocks(chain([first], blocks), kind, file.name)
