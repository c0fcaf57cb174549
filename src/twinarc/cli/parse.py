"""``twinarc parse``."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from typing import Annotated, Literal

import typer

from twinarc.api import load
from twinarc.cli.options import Encoding, Quiet, Threads
from twinarc.cli.progress import ProgressBar
from twinarc.document import Sentence
from twinarc.errors import InputError, UsageError
from twinarc.formats.files import STANDARD_STREAM, TextFile, extension, open_output
from twinarc.formats.inputs import InputKind
from twinarc.formats.json import write_json
from twinarc.runtime.folder import DEFAULT_MODEL


def parse(
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE]...", help="May be gzipped.  [default: standard input]"),
    ] = None,
    model: Annotated[
        str, typer.Option("--model", "-m", metavar="NAME|DIR", help="A bundled model or a folder.")
    ] = DEFAULT_MODEL,
    input_kind: Annotated[
        InputKind | None,
        typer.Option(
            "--input",
            help="Running text, one sentence a line, the same with its words already split, or "
            "CoNLL-U.  [default: conllu for .conllu, otherwise text]",
        ),
    ] = None,
    output_kind: Annotated[
        Literal["conllu", "json"] | None,
        typer.Option("--output", help="[default: json for -o *.json, otherwise conllu]"),
    ] = None,
    tasks: Annotated[
        str | None,
        typer.Option(
            metavar="LIST", help="What to predict, of tokens,tags,lemmas,tree.  [default: all]"
        ),
    ] = None,
    out: Annotated[
        str,
        typer.Option("--out", "-o", metavar="FILE", help="Where to write; - is standard output."),
    ] = STANDARD_STREAM,
    threads: Threads = None,
    batch_size: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The most sentences in one batch.")
    ] = None,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Parse text to CoNLL-U or JSON."""
    inputs = [TextFile(path, encoding) for path in files or [STANDARD_STREAM]]
    _check_files(inputs, out)
    parser = load(model, tasks=tasks, threads=threads, batch_size=batch_size)
    if not files and sys.stdin.isatty() and not quiet:
        print("Type or paste text, then press Ctrl-D on a new line.", file=sys.stderr)
    sentences = parser.stream(*inputs, input=input_kind)
    # A bar and results cannot share a terminal.
    hidden = quiet or (out == STANDARD_STREAM and sys.stdout.isatty())
    as_json = output_kind == "json" or (output_kind is None and extension(out) == ".json")
    with open_output(out) as stream, ProgressBar("parsing", hidden=hidden) as bar:
        counted = _counted(sentences, inputs, bar)
        for text in write_json(counted) if as_json else map(Sentence.to_conllu, counted):
            stream.write(text.encode())


def _check_files(inputs: list[TextFile], out: str) -> None:
    """Fail now, not hours in."""
    for file in inputs:
        from_stdin = file.path == STANDARD_STREAM
        if not from_stdin and not os.path.exists(file.path):
            raise InputError(
                "no such file. Name a file, or send text to standard input.", file.name
            )
        if not from_stdin and os.path.isdir(file.path):
            raise InputError("a folder. Name the files inside it.", file.name)
        status = os.fstat(sys.stdin.fileno()) if from_stdin else os.stat(file.path)
        if os.path.isfile(out) and os.path.samestat(status, os.stat(out)):
            raise UsageError(f"{out} is also the input, which would be lost. Choose another -o.")


def _counted(
    sentences: Iterator[Sentence], inputs: list[TextFile], bar: ProgressBar
) -> Iterator[Sentence]:
    sizes = [os.path.getsize(file.path) for file in inputs if os.path.isfile(file.path)]
    total = sum(sizes) if len(sizes) == len(inputs) else 0
    words = 0
    for sentence in sentences:
        yield sentence
        words += len(sentence.words)
        if bar.due:
            done = sum(file.bytes_read for file in inputs) / total if total else None
            bar.update(done, words, f"{words:,} words")
