"""``twinarc parse``."""

from __future__ import annotations

import sys
from contextlib import closing
from functools import partial
from typing import Annotated, Literal

import typer

from twinarc.api import load
from twinarc.cli.options import (
    Device,
    Encoding,
    ExceptionsOption,
    Framework,
    IdField,
    Language,
    Quiet,
    Supplier,
    TextField,
    Threads,
)
from twinarc.cli.progress import Notices, Skipped, WordCounter, share_read
from twinarc.decode import Decoder
from twinarc.engine.request import ParseOptions
from twinarc.errors import UsageError, errors_in_place
from twinarc.formats.files import STANDARD_STREAM, TextFile
from twinarc.formats.inputs import InputKind, read_files
from twinarc.formats.paths import check_paths, expand_folders
from twinarc.formats.records import Fields
from twinarc.jobs.outputs import Output, model_for, plan_output, refuse_empty
from twinarc.jobs.running import run
from twinarc.jobs.sinks import number_sentences
from twinarc.rows import RowKind


def parse(
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FILE]...",
            help="Files, which may be compressed, or folders.  [default: standard input]",
        ),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(
            "--model",
            "-m",
            metavar="NAME|DIR",
            help="A bundled model, a pack, a folder, or hf:owner/name on the Hub.  "
            "[default: en, or en-semantic for semantic graphs]",
        ),
    ] = None,
    language: Language = None,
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
    rows: Annotated[
        RowKind | None,
        typer.Option(help="Write a table, in CSV, TSV, JSONL or Parquet, with a row for each."),
    ] = None,
    framework: Framework = None,
    tasks: Annotated[
        str | None,
        typer.Option(
            metavar="LIST", help="What to predict, such as tags,lemmas,tree.  [default: all]"
        ),
    ] = None,
    confidence: Annotated[
        bool, typer.Option("--confidence", help="Say how sure the parser is of each edge.")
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
    exceptions: ExceptionsOption = None,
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
            "Both may be in an object store, such as s3://bucket/corpus. "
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
    target = STANDARD_STREAM if ray else out
    parser = load(
        model_for(target, output, framework) if model is None else model,
        tasks=tasks,
        threads=threads,
        batch_size=batch_size,
        supplier=supplier,
        decoder=decoder,
        device=device,
        exceptions=exceptions,
        language=language,
    )
    options = ParseOptions(confidence=confidence, k_best=k_best, keep=keep)
    plan = plan_output(parser.spec, parser.tasks, target, output, framework, options, rows)
    job = parser.job(plan.tasks, options, plan)
    fields = Fields(text_field, id_field, others=plan.repeats_records)
    skipped, notices = Skipped() if on_error == "skip" else None, Notices()
    if ray:
        from twinarc.integrations.ray.driver import FolderRun

        folder_run = FolderRun(job, files or [], out, input_kind, encoding, fields, skipped)
        if not quiet:
            print(folder_run, file=sys.stderr)
        with WordCounter("parsing", folder_run.share_read, hidden=quiet) as counter:
            folder_run.run(threads, lambda parsed: counter.watch(notices.collect(parsed)))
    else:
        if not files and sys.stdin.isatty() and not quiet:
            print("Type or paste text, then press Ctrl-D on a new line.", file=sys.stderr)
        on_terminal = out == STANDARD_STREAM and sys.stdout.isatty()
        if on_terminal and plan.output == "parquet":
            raise UsageError("Parquet is not text. Name a file after -o.")
        read = partial(read_files, inputs, input_kind, fields=fields)
        parsed = run(
            job,
            errors_in_place(read, skips=skipped is not None),
            threads=parser.threads,
            processes=parser.threads if device == "cpu" else 1,
            batch_size=parser.batch_size,
        )
        hidden = quiet or on_terminal  # a bar and results cannot share a terminal
        with closing(parsed), WordCounter("parsing", share_read(inputs), hidden=hidden) as counter:
            pieces = number_sentences(counter.watch(notices.collect(parsed)), skipped)
            errors = skipped.count if skipped else int
            plan.write(refuse_empty(pieces, inputs, plan, errors), out, skipped)
    notices.report()
    if skipped:
        skipped.report_count()
