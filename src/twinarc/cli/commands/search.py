"""``twinarc search``."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, islice
from typing import Annotated, Literal, TypeAlias

import typer

from twinarc.api import load
from twinarc.cli.options import (
    AsJson,
    Encoding,
    ExceptionsOption,
    IdField,
    Model,
    Quiet,
    TextField,
    Threads,
)
from twinarc.cli.progress import ProgressBar, Skipped
from twinarc.errors import UsageError
from twinarc.formats.files import STANDARD_STREAM, TextFile, extension, write_text
from twinarc.formats.inputs import InputKind
from twinarc.formats.paths import check_paths
from twinarc.model.defaults import graph_model
from twinarc.query import Query, reports
from twinarc.query.sources import Reader
from twinarc.query.table import Table

Report: TypeAlias = Literal["concordance", "json", "conllu"]

_BY_EXTENSION: dict[str, Report] = {".json": "json", ".conllu": "conllu"}
_WRITERS = {
    "concordance": reports.concordance,
    "json": reports.json_matches,
    "conllu": reports.matching_sentences,
}


def search(
    request: Annotated[
        str,
        typer.Argument(
            metavar="REQUEST",
            help="In Grew's syntax, such as 'pattern { V -[obj]-> O }', or a file that holds one.",
        ),
    ],
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FILE]...", help="Trees, graphs, or text to parse.  [default: standard input]"
        ),
    ] = None,
    count: Annotated[bool, typer.Option("--count", help="Print the number of matches.")] = False,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY", help="Count by a value such as O.lemma. Repeatable."),
    ] = None,
    as_json: AsJson = False,
    output: Annotated[
        Report | None,
        typer.Option(
            help="conllu gives the matching sentences.  "
            "[default: by the name after -o, otherwise concordance]"
        ),
    ] = None,
    out: Annotated[
        str,
        typer.Option("--out", "-o", metavar="FILE", help="Where to write; - is standard output."),
    ] = STANDARD_STREAM,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Stop after N matches.")
    ] = None,
    graph: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="basic, enhanced, or a semantic graph such as dm.  "
            "[default: the tree and DEPS, as in Grew]",
        ),
    ] = None,
    model: Model = None,
    input_kind: Annotated[
        InputKind | None,
        typer.Option("--input", help="[default: by the file's name or first line, otherwise text]"),
    ] = None,
    text_field: TextField = "text",
    id_field: IdField = None,
    on_error: Annotated[
        Literal["stop", "skip"],
        typer.Option(help="At a bad sentence: stop, or report it and search the rest."),
    ] = "stop",
    exceptions: ExceptionsOption = None,
    threads: Threads = None,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Find a construction in treebanks or in text, and list or count its examples."""
    if as_json and output not in (None, "json"):
        raise UsageError(f"choose either --json or --output {output}.")
    output = "json" if as_json else output or _BY_EXTENSION.get(extension(out), "concordance")
    if output == "conllu" and (count or by):
        raise UsageError("counts cannot be written as CoNLL-U. Leave out --count and --by.")
    inputs = [TextFile(path, encoding) for path in files or [STANDARD_STREAM]]
    saved = [TextFile(request)] if "{" not in request and os.path.isfile(request) else []
    query = Query("".join(saved[0].blocks()) if saved else request, graph=graph)
    for key in by or ():
        query.key(key)
    check_paths([*saved, *inputs], out)
    if not files and sys.stdin.isatty() and not quiet:
        print("Type or paste text, then press Ctrl-D on a new line.", file=sys.stderr)

    skipped = Skipped() if on_error == "skip" else None
    parser = cache(
        partial(load, model or graph_model(graph), threads=threads, exceptions=exceptions)
    )
    reader = Reader(parser, query, input_kind, text_field, id_field, skipped)
    # A bar and results cannot share a terminal.
    hidden = quiet or (out == STANDARD_STREAM and sys.stdout.isatty() and not (count or by))
    tables = reader.tables(inputs)
    if not quiet and not query.names_enhanced:
        tables = _with_deps_notice(tables)
    found = islice(query.run(_with_progress(tables, inputs, hidden)), limit)
    first = list(islice(found, 1))
    matches = chain(first, found)
    if count or by:
        write_text(reports.counts(matches, by or (), as_json=output == "json"), out)
    else:
        write_text(_WRITERS[output](matches), out)
    if not first and not quiet and (doubt := reports.doubtful_features(query)):
        print(doubt, file=sys.stderr)
    if skipped:
        skipped.report_count()


def _with_deps_notice(tables: Iterator[Table]) -> Iterator[Table]:
    """Say once that edges may be found twice, where the request does not ask for those of DEPS."""
    for table in tables:
        if table.basic_arcs < len(table.sources):
            notice = (
                "As in Grew, the edges of DEPS match too. For the tree alone, say --graph basic."
            )
            print(notice, file=sys.stderr)
            yield from chain([table], tables)
            return
        yield table


def _with_progress(
    tables: Iterable[Table], inputs: Sequence[TextFile], hidden: bool
) -> Iterator[Table]:
    sizes = [os.path.getsize(file.path) for file in inputs if os.path.isfile(file.path)]
    total = sum(sizes) if len(sizes) == len(inputs) else 0
    words = 0
    with ProgressBar("searching", hidden=hidden) as bar:
        for table in tables:
            yield table
            words += table.batch.packing.words
            if bar.due:
                bar.count(sum(file.bytes_read for file in inputs) / total if total else None, words)
