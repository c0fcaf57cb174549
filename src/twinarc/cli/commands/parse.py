"""``twinarc parse``."""

from __future__ import annotations

import sys
from contextlib import closing
from typing import Annotated, Literal

import typer

from twinarc.api import load
from twinarc.cli.options import (
    Device,
    Encoding,
    Framework,
    IdField,
    Model,
    Quiet,
    Supplier,
    TextField,
    Threads,
)
from twinarc.cli.progress import ProgressBar, Skipped, counted
from twinarc.decode import Decoder
from twinarc.errors import UsageError
from twinarc.formats.files import STANDARD_STREAM, TextFile
from twinarc.formats.inputs import InputKind, read_files
from twinarc.formats.paths import check_paths, expand_folders
from twinarc.formats.records import Fields
from twinarc.model.folder import DEFAULT_MODEL
from twinarc.runtime.outputs import Output, plan_output, refuse_empty, write_parsed
from twinarc.runtime.request import ParseOptions


def parse(
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FILE]...",
            help="Files, which may be compressed, or folders.  [default: standard input]",
        ),
    ] = None,
    model: Model = DEFAULT_MODEL,
    input_kind: Annotated[
        InputKind | None,
        typer.Option(
            "--input",
            help="Running text, one paragraph a line, one sentence a line, the same with its words "
            "already split, a page, records, or an annotated format.  "
            "[default: by the file's name, otherwise text]",
        ),
    ] = None,
    text_field: TextField = "text",
    id_field: IdField = None,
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
    """Parse text to CoNLL-U, JSON, a table or a graph format."""
    inputs = [TextFile(path, encoding) for path in files or [STANDARD_STREAM]]
    if ray and device != "cpu":
        raise UsageError("--ray parses on processors. Leave out --device.")
    if not ray:
        check_paths(inputs, out)
        inputs = expand_folders(inputs, input_kind)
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
    options = ParseOptions(confidence=confidence, k_best=k_best, keep=keep)
    plan = plan_output(parser, STANDARD_STREAM if ray else out, output, framework, options)
    fields = Fields(text_field, id_field, others=plan.output == "jsonl")
    skipped = Skipped() if on_error == "skip" else None
    asked: ParseOptions = {**options, "on_error": skipped}
    read = read_files(inputs, input_kind, skipped, fields)
    items = parser.parse_items(read, tasks=plan.tasks, **asked)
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
            plan.tasks,
            options,
            plan.output,
            plan.graph,
            skips=skipped is not None,
        )
        with ProgressBar("parsing", hidden=quiet) as bar:
            parse_on_ray(
                files or [], out, job, skipped, workers=threads, quiet=quiet, progress=bar.count
            )
    else:
        if not files and sys.stdin.isatty() and not quiet:
            print("Type or paste text, then press Ctrl-D on a new line.", file=sys.stderr)
        on_terminal = out == STANDARD_STREAM and sys.stdout.isatty()
        if on_terminal and plan.output == "parquet":
            raise UsageError("Parquet is not text. Name a file after -o.")
        # A bar and results cannot share a terminal.
        with closing(counted("parsing", items, inputs, hidden=quiet or on_terminal)) as shown:
            kept = refuse_empty(shown, inputs, plan.output, lambda: skipped.count if skipped else 0)
            write_parsed(kept, plan.output, plan.graph, out, skipped)
    if skipped:
        skipped.report_count()
