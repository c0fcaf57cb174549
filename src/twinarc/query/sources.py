"""What a search reads: treebanks and graphs as they are, and raw text through a parser."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, islice, tee
from typing import TypeAlias, cast

from twinarc.api import load
from twinarc.batch import Batch, batches_of
from twinarc.document import Document, Sentence, opens_document
from twinarc.errors import InputError, OnError, UsageError, skip_or_raise
from twinarc.formats.conllu_runs import read_runs
from twinarc.formats.conllx import read_conllx
from twinarc.formats.files import StrPath, TextFile
from twinarc.formats.graph_files import GraphInput, stream_graphs
from twinarc.formats.graph_words import sentence_holding
from twinarc.formats.inputs import RAW_KINDS, InputKind, file_kind, recognised
from twinarc.formats.iob2 import read_iob2
from twinarc.formats.paths import expand_folders
from twinarc.model.defaults import graph_model
from twinarc.parser import Parser
from twinarc.query.entity_features import ENTITY_FEATURES
from twinarc.query.query import Match, Query
from twinarc.query.table import BASIC, ENHANCED, Table
from twinarc.tasks.entities import ENTITIES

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
    get_parser = cache(lambda: parser or load(graph_model(query.graph)))
    reader = Reader(get_parser, query, input, text_field, id_field, on_error)

    def tables() -> Iterator[Table]:
        for kind, run in groupby(_flattened(sources), type):
            if issubclass(kind, Sentence):
                yield from reader.tables_of(cast(Iterator[Sentence], run))
            elif issubclass(kind, Document):
                for document in cast(Iterator[Document], run):
                    yield from reader.tables_of(document.sentences)
            else:
                yield from reader.tables([TextFile(cast(str, path), encoding) for path in run])

    return query.run(tables())


def _flattened(sources: Iterable[Source]) -> Iterator[str | Document | Sentence]:
    for source in sources:
        if isinstance(source, str) and " " in source and not os.path.exists(source):
            raise InputError("no such file. To search these words, pass parser(text).", source[:80])
        if isinstance(source, str | os.PathLike):
            yield os.fspath(source)
        elif isinstance(source, Document | Sentence):
            yield source
        elif isinstance(source, Iterable) and not isinstance(source, bytes):
            yield from _flattened(source)
        else:
            kinds = "a path, a Document, a Sentence, or several of them"
            raise UsageError(f"cannot search {type(source).__name__}. Pass {kinds}.")


@dataclass
class Reader:
    """Makes the tables that a query searches. ``parser`` is called only if there is raw text."""

    parser: Callable[[], Parser]
    query: Query
    kind: InputKind | None = None
    text_field: str = "text"
    id_field: str | None = None
    on_error: OnError = None

    def tables(self, files: Sequence[TextFile]) -> Iterator[Table]:
        """The sentences of files and folders, in order."""
        known = map(self._recognised, expand_folders(files, self.kind))
        for are_raw, run in groupby(known, lambda each: each[1] in RAW_KINDS):
            if are_raw:  # together, so that the sentences' ids run on
                yield from self.tables_of(self._parsed([file for file, _ in run]))
                continue
            for file, kind in run:
                if kind == "mrp" or kind == "sdp" or kind == "ucca-xml":
                    yield from self.tables_of(self._graphs(file, kind))
                elif kind == "conllx":
                    yield from self.tables_of(read_conllx(file.lines(), file.name, self.on_error))
                elif kind == "iob2":
                    yield from self.tables_of(read_iob2(file.lines(), file.name, self.on_error))
                else:
                    batches = read_runs(file.chunks(), file.name, self.on_error)
                    yield from self._tables((batch, ()) for batch in batches)

    def tables_of(self, sentences: Iterable[Sentence]) -> Iterator[Table]:
        """Tables whose matches give back these very objects."""
        ahead, behind = tee(sentences)
        return self._tables((each, list(islice(behind, len(each)))) for each in batches_of(ahead))

    def _recognised(self, file: TextFile) -> tuple[TextFile, InputKind]:
        """Unlike ``parse``, a search takes a treebank by its first lines, as from a pipe."""
        if file.in_folder:
            return file, file_kind(file, self.kind)
        opened, kind = recognised(file, self.kind)
        return file if os.path.isfile(file.path) else opened, kind

    def _parsed(self, files: list[TextFile]) -> Iterator[Sentence]:
        parser, graph = self.parser(), self.query.graph
        if (
            graph == ENHANCED or (not graph and self.query.names_enhanced)
        ) and ENHANCED not in parser.tasks:
            raise UsageError("this model predicts no enhanced graph. Name one that does.")
        if ENTITY_FEATURES.keys() & self.query.word_features() and ENTITIES not in parser.tasks:
            raise UsageError("this model finds no entities. Name one that does.")
        tasks = None
        if graph not in (None, BASIC, ENHANCED):
            others = (name for name in parser.tasks if name not in parser.spec.graph_tasks)
            tasks = [*others, parser.graph_name(graph)]
        return parser.stream(
            *files,
            input=self.kind,
            tasks=tasks,
            text_field=self.text_field,
            id_field=self.id_field,
            on_error=self.on_error,
        )

    def _graphs(self, file: TextFile, kind: GraphInput) -> Iterator[Sentence]:
        """SDP does not name its framework, and MRP may mix several."""
        frameworks: set[str] = set()
        wanted = self.query.graph
        for graph in stream_graphs(file, kind, self.on_error):
            if kind == "sdp" and wanted not in (None, BASIC, ENHANCED):
                graph.framework = str(wanted)
            frameworks.add(graph.framework)
            if wanted is None and len(frameworks) > 1:
                names = " or ".join(sorted(frameworks))
                raise UsageError(f"{file.name} has several kinds of graph. Say --graph {names}.")
            if wanted in (None, graph.framework):
                try:
                    yield sentence_holding(graph)
                except InputError as error:
                    skip_or_raise(error, self.on_error)
        if frameworks and wanted not in (None, *frameworks):
            raise InputError(
                f"no {wanted} graphs, only {', '.join(sorted(frameworks))}.", file.name
            )

    def _tables(self, batches: Iterable[tuple[Batch, Sequence[Sentence]]]) -> Iterator[Table]:
        document = None
        for table in (each for batch in batches for each in self._usable(*batch)):
            for index, header in enumerate(table.batch.headers):
                if "newdoc" in "".join(header.comments) and any(
                    map(opens_document, header.comments)
                ):
                    document = header.comment("newdoc id")
                table.documents[index] = document
            yield table

    def _usable(self, batch: Batch, sentences: Sequence[Sentence]) -> Iterator[Table]:
        """The batch's table or, if a sentence lacks the graph, a table for each of the others."""
        try:
            yield self.query.table(batch, sentences)
        except InputError as error:
            if len(batch) == 1:
                skip_or_raise(error, self.on_error)
                return
            for index in range(len(batch)):
                yield from self._usable(batch.take([index]), sentences[index : index + 1])
