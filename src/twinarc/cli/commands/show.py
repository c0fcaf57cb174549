"""``twinarc show``."""

from __future__ import annotations

import os
import sys
from functools import partial
from typing import Annotated

import typer

from twinarc.api import load
from twinarc.cli.options import Encoding, ExceptionsOption, Language, Supplier, Threads
from twinarc.errors import InputError, UsageError
from twinarc.formats.files import STANDARD_STREAM, OpenedFile, TextFile, string_blocks
from twinarc.formats.inputs import InputKind
from twinarc.formats.paths import check_paths
from twinarc.views.diagram import THRESHOLD
from twinarc.views.output import Medium, medium_of, write_figures
from twinarc.views.sentence_choice import Selection


def show(
    file: Annotated[
        str | None,
        typer.Argument(
            metavar="[FILE]", help="Text to parse, or trees or graphs.  [default: standard input]"
        ),
    ] = None,
    other: Annotated[
        str | None,
        typer.Argument(metavar="[OTHER]", help="Another analysis: draw where it differs."),
    ] = None,
    text: Annotated[
        str | None, typer.Option("--text", "-t", metavar="TEXT", help="Parse this instead.")
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(
            "--model",
            "-m",
            metavar="NAME|DIR",
            help="Parses text. With an annotated FILE, its parse is OTHER.  "
            "[default: en, or en-semantic for semantic graphs]",
        ),
    ] = None,
    language: Language = None,
    sentence: Annotated[
        list[str] | None,
        typer.Option("--sentence", "-s", metavar="LIST", help="Only these, such as 3 or 2,5-8."),
    ] = None,
    ids: Annotated[
        list[str] | None,
        typer.Option("--id", metavar="ID", help="Only the sentence of this id; may be repeated."),
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Of two analyses, also draw sentences that agree.")
    ] = False,
    framework: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Which graphs to draw, such as dm; enhanced draws DEPS."),
    ] = None,
    threshold: Annotated[
        float | None,
        typer.Option(
            min=0, max=1, metavar="P", help="Mark arcs of a lower confidence.  [default: 0.8]"
        ),
    ] = None,
    input_kind: Annotated[
        InputKind | None,
        typer.Option("--input", help="[default: by the file's name or first line, otherwise text]"),
    ] = None,
    output: Annotated[
        Medium | None, typer.Option(help="[default: by the name after -o, otherwise text]")
    ] = None,
    out: Annotated[
        str,
        typer.Option("--out", "-o", metavar="FILE", help="Where to write; - is standard output."),
    ] = STANDARD_STREAM,
    exceptions: ExceptionsOption = None,
    threads: Threads = None,
    supplier: Supplier = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Draw trees and graphs, or the differences between two files of them."""
    from twinarc.evaluation.figures import FigureBuilder

    if text is not None and file is not None:
        raise UsageError("give either FILE or --text.")
    if other is not None and model is not None:
        raise UsageError("compare FILE with either OTHER or --model.")
    if file == other == STANDARD_STREAM:
        raise UsageError("only one of the files can be standard input.")
    medium = output or medium_of(out)
    files = [TextFile(path, encoding) for path in (file or STANDARD_STREAM, other) if path]
    if text is None:
        if file and " " in file and not os.path.exists(file):
            raise InputError("no such file. To draw these words, put --text before them.", file)
        check_paths(files, out)
        if file is None and sys.stdin.isatty():
            print("Type or paste text, then press Ctrl-D on a new line.", file=sys.stderr)
    else:
        input_kind = input_kind or "text"
        files = [OpenedFile("--text", opened=string_blocks(text))]

    builder = FigureBuilder(
        Selection.of(sentence or (), ids or ()),
        input_kind,
        framework and framework.lower(),
        THRESHOLD if threshold is None else threshold,
        everything,
        model,
        partial(load, threads=threads, supplier=supplier, exceptions=exceptions, language=language),
    )
    title = text or " and ".join(each.name for each in files)
    write_figures(builder.figures(*files), title, medium, out)
    if builder.summary:
        print(builder.summary, file=sys.stderr)
