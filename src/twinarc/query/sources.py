"""What a search reads: treebanks and graphs as they are, and raw text through a parser."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import TypeAlias

from twinarc.api import load
from twinarc.document import Document, Sentence, opens_document
from twinarc.errors import InputError, OnError, UsageError, skip_or_raise
from twinarc.formats.conllu import read_batches, read_conllu
from twinarc.formats.conllx import read_conllx
from twinarc.formats.files import StrPath, TextFile
from twinarc.formats.graph_files import GraphInput, stream_graphs
from twinarc.formats.graph_words import sentence_holding
from twinarc.formats.inputs import RAW_KINDS, InputKind, file_kind, recognised
from twinarc.formats.paths import expand_folders
from twinarc.parser import Parser
from twinarc.query.query import Match, Query
from twinarc.query.table import ENHANCED, Table, table_of, tables_in

Source: TypeAlias = StrPath | Document | Sentence | Iterable["Source"]


def search(
    request: str | Query,
    *sources: Source,
    graph: str | None = None,
    parser: Parser | None = None,
    input: InputKind | None = None,
    encoding: str = "utf-8",
    text_field: str = "text",
    id_field: str | None = None,
    on_error: OnError = None,
) -> Iterator[Match]:
    """Find a request's matches lazily, in files, folders, documents or sentences.

    A file of raw text is parsed first, by ``parser`` or the default model. ``graph`` is as for
    ``Query``, and the other options as for ``Parser.stream``.
    """
    if isinstance(request, Query) and graph not in (None, request.graph):
        raise UsageError("give graph to the Query itself.")
    query = request if isinstance(request, Query) else Query(request, graph=graph)
    get_parser = cache(lambda: parser or load())
    reader = Reader(get_parser, query.graph, input, text_field, id_field, on_error)

    def tables() -> Iterator[Table]:
        for are_files, run in groupby(_flattened(sources), _is_path):
            if are_files:
                paths = (each for each in run if isinstance(each, str | os.PathLike))
                yield from reader.tables([TextFile(path, encoding) for path in paths])
            else:
                for each in run:
                    assert isinstance(each, Document | Sentence)
                    yield from reader.tables_of(each)

    return query.run(tables())


def _is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def _flattened(sources: Iterable[Source]) -> Iterator[StrPath | Document | Sentence]:
    for source in sources:
        if isinstance(source, str) and " " in source and not os.path.exists(source):
            raise InputError("no such file. To search these words, pass parser(text).", source[:80])
        if isinstance(source, str | os.PathLike | Document | Sentence):
            yield source
        elif isinstance(source, Iterable) and not isinstance(source, bytes):
            yield from _flattened(source)
        else:
            kinds = "a path, a Document, a Sentence, or several of them"
            raise UsageError(f"cannot search {type(source).__name__}. Pass {kinds}.")


@dataclass
class Reader:
    """Makes the tables of the chosen ``graph``. ``parser`` is called only if there is raw text."""

    parser: Callable[[], Parser]
    graph: str | None = None
    kind: InputKind | None = None
    text_field: str = "text"
    id_field: str | None = None
    on_error: OnError = None
    _document: str | None = None

    def tables(self, files: Sequence[TextFile]) -> Iterator[Table]:
        """The sentences of files and folders, in order."""
        known = map(self._recognised, expand_folders(files, self.kind))
        for are_raw, run in groupby(known, lambda each: each[1] in RAW_KINDS):
            if are_raw:  # together, so that the sentences' ids run on
                yield from self._in_documents(self._parsed([file for file, _ in run]))
                continue
            for file, kind in run:
                yield from self._in_documents(self._annotated(file, kind))

    def tables_of(self, given: Document | Sentence) -> Iterator[Table]:
        if isinstance(given, Document):
            return self._in_documents(self._tables(given.sentences, self.graph))
        return self._in_documents(self._tables([given], self.graph), continued=True)

    def _recognised(self, file: TextFile) -> tuple[TextFile, InputKind]:
        """Unlike ``parse``, a search takes a treebank by its first lines, as from a pipe."""
        if file.in_folder:
            return file, file_kind(file, self.kind)
        opened, kind = recognised(file, self.kind)
        return file if os.path.isfile(file.path) else opened, kind

    def _parsed(self, files: list[TextFile]) -> Iterator[Table]:
        parser, graph = self.parser(), self.graph
        if graph == ENHANCED and ENHANCED not in parser.tasks:
            raise UsageError("this model predicts no enhanced graph. Name one that does.")
        if graph not in (None, ENHANCED):
            graph = parser.graph_name(graph)
        sentences = parser.stream(
            *files,
            input=self.kind,
            text_field=self.text_field,
            id_field=self.id_field,
            on_error=self.on_error,
        )
        return self._tables(sentences, graph)

    def _annotated(self, file: TextFile, kind: InputKind) -> Iterator[Table]:
        if kind == "conllu" and self.graph is None:
            batches = read_batches(file.lines(), file.name, self.on_error)
            return (table for batch in batches for table in tables_in(batch))
        if kind == "mrp" or kind == "sdp" or kind == "ucca-xml":
            return self._graphs(file, kind)
        read = read_conllx if kind == "conllx" else read_conllu
        return self._tables(read(file.lines(), file.name, self.on_error), self.graph)

    def _graphs(self, file: TextFile, kind: GraphInput) -> Iterator[Table]:
        """SDP does not name its framework, and MRP may mix several."""
        frameworks: set[str] = set()
        for graph in stream_graphs(file, kind, self.on_error):
            frameworks.add(graph.framework)
            if self.graph is None and len(frameworks) > 1:
                names = " or ".join(sorted(frameworks))
                raise UsageError(f"{file.name} has several kinds of graph. Say --graph {names}.")
            if kind == "sdp" or self.graph in (None, graph.framework):
                yield from self._tables(map(sentence_holding, [graph]), graph.framework)
        if frameworks and kind != "sdp" and self.graph not in (None, *frameworks):
            message = f"no {self.graph} graphs, only {', '.join(sorted(frameworks))}."
            raise InputError(message, file.name)

    def _tables(self, sentences: Iterable[Sentence], graph: str | None) -> Iterator[Table]:
        for sentence in sentences:
            try:
                yield table_of(sentence, graph)
            except InputError as error:
                skip_or_raise(error, self.on_error)

    def _in_documents(self, tables: Iterable[Table], *, continued: bool = False) -> Iterator[Table]:
        self._document = self._document if continued else None
        for table in tables:
            if any("newdoc" in line and opens_document(line) for line in table.comments):
                self._document = table.comment("newdoc id")
            table.document = self._document
            yield table
