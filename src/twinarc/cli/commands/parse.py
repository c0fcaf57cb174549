"""``twinarc parse``."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, nullcontext
from functools import partial
from typing import Annotated, Any, Literal

import msgspec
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
from twinarc.cli.progress import Notices, ProgressBar, Skipped, counted
from twinarc.decode import Decoder
from twinarc.document import Sentence
from twinarc.errors import UsageError
from twinarc.formats.files import STANDARD_STREAM, TextFile
from twinarc.formats.inputs import DocumentStart, InputKind, read_files
from twinarc.formats.paths import check_paths, expand_folders
from twinarc.formats.records import Fields
from twinarc.model.exceptions import Exceptions
from twinarc.runtime.collector import discarding
from twinarc.runtime.every_core import parse_on_every_core
from twinarc.runtime.foreign_text import watching_language
from twinarc.runtime.outputs import (
    Output,
    model_for,
    placed_notices,
    plan_output,
    refuse_empty,
    write_parsed,
)
from twinarc.runtime.parts import Job, OnPart, Part
from twinarc.runtime.request import ParseOptions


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
            "[default: en, or en-semantic for DM and UCCA]",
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
    loading: dict[str, Any] = {"batch_size": batch_size, "supplier": supplier, "decoder": decoder}
    if language is not None:
        loading["language"] = language
    if exceptions is not None:  # read here, since Ray's workers may not see the file
        loading["exceptions"] = msgspec.to_builtins(Exceptions.read(exceptions))
    if model is None:
        model = model_for(STANDARD_STREAM if ray else out, output, framework, language)
    parser = load(model, tasks=tasks, threads=threads, device=device, **loading)
    options = ParseOptions(confidence=confidence, k_best=k_best, keep=keep)
    plan = plan_output(parser, STANDARD_STREAM if ray else out, output, framework, options)
    fields = Fields(text_field, id_field, others=plan.output == "jsonl")
    skipped = Skipped() if on_error == "skip" else None
    asked: ParseOptions = {**options, "on_error": skipped}
    read = read_files(inputs, input_kind, skipped, fields)
    read = watching_language(read, parser, partial(print, file=sys.stderr))
    items = parser._in_columns(read, plan.tasks, asked)
    job = Job(plan, options, skips=skipped is not None)
    notices = Notices()
    if ray:
        from twinarc.integrations.ray.driver import Reading, parse_on_ray
        from twinarc.integrations.ray.work import RayWork

        reading = Reading(
            input_kind, encoding, fields, parser._with_languages, parser._segmented, skipped
        )
        work = RayWork.of(model, loading, job)
        with ProgressBar("parsing", hidden=quiet) as bar:
            on_part = _reporting(bar, notices, skipped)
            parse_on_ray(
                files or [], out, reading, work, workers=threads, quiet=quiet, on_part=on_part
            )
    else:
        if not files and sys.stdin.isatty() and not quiet:
            print("Type or paste text, then press Ctrl-D on a new line.", file=sys.stderr)
        on_terminal = out == STANDARD_STREAM and sys.stdout.isatty()
        if on_terminal and plan.output == "parquet":
            raise UsageError("Parquet is not text. Name a file after -o.")
        hidden = quiet or on_terminal  # a bar and results cannot share a terminal

        def errors() -> int:
            return skipped.count if skipped else 0

        if parser.threads > 1 and device == "cpu":
            in_order = skipped.in_order() if skipped else nullcontext()
            with ProgressBar("parsing", hidden=hidden) as bar, in_order:
                on_part = _reporting(bar, notices, skipped)
                parse_on_every_core(parser, read, inputs, job, out, skipped, errors, on_part)
        else:
            with closing(counted("parsing", items, inputs, hidden=hidden)) as shown:
                kept = refuse_empty(_noted(shown, notices), inputs, plan.output, errors)
                write_parsed(discarding(kept), plan.output, plan.graph, out, skipped)
    notices.report()
    if skipped:
        skipped.report_count()


def _reporting(bar: ProgressBar, notices: Notices, skipped: Skipped | None) -> OnPart:
    words = 0

    def report(share: float | None, part: Part) -> None:
        nonlocal words
        words += part.words
        bar.count(share, words)
        notices.add(part.notices)
        if skipped:
            skipped.flush()

    return report


def _noted(
    items: Iterable[DocumentStart | Sentence], notices: Notices
) -> Iterator[DocumentStart | Sentence]:
    for item in items:
        if isinstance(item, Sentence) and item.notices:
            notices.add(placed_notices(item))
        yield item
