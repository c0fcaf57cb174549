"""``twinarc parse``."""

from __future__ import annotations

import sys
from contextlib import closing
from typing import Annotated, Literal

import typer

from twinarc.api import load
from twinarc.cli.options import Device, Encoding, Framework, Model, Quiet, Supplier, Threads
from twinarc.cli.progress import ProgressBar, Skipped, counted
from twinarc.decode import Decoder
from twinarc.errors import UsageError
from twinarc.formats.files import STANDARD_STREAM, TextFile
from twinarc.formats.inputs import InputKind
from twinarc.formats.paths import check_paths
from twinarc.model.folder import DEFAULT_MODEL
from twinarc.runtime.outputs import (
    Output,
    check_options,
    default_output,
    what_to_predict,
    write_parsed,
)
from twinarc.runtime.request import ParseOptions


def parse(
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE]...", help="May be gzipped.  [default: standard input]"),
    ] = None,
    model: Model = DEFAULT_MODEL,
    input_kind: Annotated[
        InputKind | None,
        typer.Option(
            "--input",
            help="Running text, one paragraph a line, one sentence a line, the same with its words "
            "already split, or an annotated format.  [default: by the file's name, otherwise text]",
        ),
    ] = None,
    output: Annotated[
        Output | None, typer.Option(help="[default: by the name after -o, otherwise conllu]")
    ] = None,
    framework: Framework = None,
    tasks: Annotated[
        str | None,
        typer.Option(
            metavar="LIST", help="What to predict, such as tags,lemmas,tree.  [default: all]"
        ),
    ] = None,
    confidence: Annotated[
        bool, typer.Option("--confidence", help="Say how sure the parser is of each arc.")
    ] = False,
    k_best: Annotated[
        int | None, typer.Option(min=1, metavar="K", help="Write each sentence's K best trees.")
    ] = None,
    keep: Annotated[
        bool, typer.Option("--keep", help="Keep every cell that the input fills, and fit the rest.")
    ] = False,
    decoder: Annotated[
        Decoder | None,
        typer.Option(help="Eisner gives only projective trees.  [default: as in training]"),
    ] = None,
    out: Annotated[
        str,
        typer.Option("--out", "-o", metavar="FILE", help="Where to write; - is standard output."),
    ] = STANDARD_STREAM,
    on_error: Annotated[
        Literal["stop", "skip"],
        typer.Option(help="At a bad sentence: stop, or report it and write the rest."),
    ] = "stop",
    device: Device = "cpu",
    threads: Threads = None,
    batch_size: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The most sentences in one batch.")
    ] = None,
    supplier: Supplier = None,
    encoding: Encoding = "utf-8",
    ray: Annotated[
        bool,
        typer.Option(
            "--ray",
            help="Share the files among --threads workers, and write into the folder after -o. "
            "A running cluster's HOST:PORT may follow; otherwise Ray starts here.",
        ),
    ] = False,
    quiet: Quiet = False,
) -> None:
    """Parse text to CoNLL-U, JSON or a graph format."""
    inputs = [TextFile(path, encoding) for path in files or [STANDARD_STREAM]]
    if ray and device != "cpu":
        raise UsageError("--ray parses on processors. Leave out --device.")
    if not ray:
        check_paths(inputs, out)
    parser = load(
        model,
        tasks=tasks,
        threads=threads,
        batch_size=batch_size,
        supplier=supplier,
        decoder=decoder,
        device=device,
    )
    output = output or default_output(STANDARD_STREAM if ray else out, parser, framework)
    graph, wanted = what_to_predict(parser, output, framework)
    wishes = ParseOptions(confidence=confidence, k_best=k_best, keep=keep)
    check_options(output, wishes)
    skipped = Skipped() if on_error == "skip" else None
    asked: ParseOptions = {**wishes, "on_error": skipped}
    sentences = parser.stream(*inputs, input=input_kind, tasks=wanted, **asked)
    if ray:
        from twinarc.integrations.ray.driver import parse_on_ray
        from twinarc.runtime.workers import Job

        job = Job(
            model,
            supplier,
            decoder,
            batch_size,
            input_kind,
            encoding,
            wanted,
            wishes,
            output,
            graph,
            skips=skipped is not None,
        )
        with ProgressBar("parsing", hidden=quiet) as bar:
            parse_on_ray(
                files or [], out, job, skipped, workers=threads, quiet=quiet, progress=bar.count
            )
    else:
        if not files and sys.stdin.isatty() and not quiet:
            print("Type or paste text, then press Ctrl-D on a new line.", file=sys.stderr)
        # A bar and results cannot share a terminal.
        hidden = quiet or (out == STANDARD_STREAM and sys.stdout.isatty())
        with closing(counted("parsing", sentences, inputs, hidden=hidden)) as shown:
            written = skipped.survivors(shown) if skipped else shown
            write_parsed(written, output, graph, out, skipped)
    if skipped:
        skipped.report_count()
