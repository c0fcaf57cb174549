"""The functions that ``twinarc`` exports."""

from __future__ import annotations

from dataclasses import replace

from twinarc.decode import Decoder
from twinarc.document import Document, Sentence
from twinarc.formats.conllu import read_conllu
from twinarc.formats.files import StrPath, TextFile
from twinarc.formats.graph_files import graph_kind, read_graphs
from twinarc.formats.graph_words import graph_sentence, tokens_of
from twinarc.graph import Graph
from twinarc.runtime.folder import DEFAULT_MODEL, ModelFolder
from twinarc.runtime.loading import load_parser
from twinarc.runtime.parser import Parser, Tasks


def load(
    model: StrPath = DEFAULT_MODEL,
    *,
    tasks: Tasks = None,
    threads: int | None = None,
    batch_size: int | None = None,
    supplier: StrPath | None = None,
    decoder: Decoder | None = None,
) -> Parser:
    """Load a bundled model by name, or a model folder.

    By default the parser predicts all of the model's ``tasks``, on every core. Neither
    ``threads`` nor ``batch_size``, the most sentences in one batch, changes a result.
    ``supplier`` replaces the model that gives a graph model its tokens and POS tags, and
    ``decoder`` the tree's decoder, ``"chu-liu-edmonds"`` or ``"eisner"``.
    """
    folder = ModelFolder.open(model)
    if decoder is not None:
        folder = replace(folder, spec=folder.spec.decoding_with(decoder))
    return load_parser(
        folder, supplier=supplier, tasks=tasks, threads=threads, batch_size=batch_size
    )


def read(path: StrPath, *, encoding: str = "utf-8") -> Document:
    """Read CoNLL-U or, by the extension, MRP, SDP or UCCA's XML. The file may be gzipped."""
    file = TextFile(path, encoding)
    if graph_kind(path):
        return Document([_holding(graph) for graph in read_graphs(file)])
    return Document(list(read_conllu(file.lines(), file.name)))


def _holding(graph: Graph) -> Sentence:
    sentence = graph_sentence(graph, tokens_of(graph))
    sentence.graphs[graph.framework] = graph
    return sentence
