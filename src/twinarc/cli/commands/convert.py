"""``twinarc convert``."""

from __future__ import annotations

import sys
from typing import Annotated

import typer

from twinarc.cli.options import Encoding, Framework
from twinarc.errors import UsageError
from twinarc.formats.conversion import Source, Target, convert_file
from twinarc.formats.files import STANDARD_STREAM, TextFile


def convert(
    file: Annotated[
        str,
        typer.Argument(
            metavar="FILE",
            help="CoNLL-U, CoNLL-X, IOB2, MRP, SDP or UCCA's XML (a file, folder or tar archive).",
        ),
    ],
    target: Annotated[str | None, typer.Argument(metavar="[OUT]", help="The same as -o.")] = None,
    out: Annotated[
        str | None,
        typer.Option("--out", "-o", metavar="OUT", help="[default: standard output]"),
    ] = None,
    input_kind: Annotated[
        Source | None, typer.Option("--input", help="[default: by FILE's name]")
    ] = None,
    output: Annotated[
        Target | None, typer.Option("--output", help="[default: by OUT's name]")
    ] = None,
    framework: Framework = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Move trees, entities or graphs to another format, and say what is lost."""
    if target and out:
        raise UsageError("name one output, as OUT or with -o.")
    out = target or out or STANDARD_STREAM
    for loss in convert_file(TextFile(file, encoding), out, input_kind, output, framework):
        print(loss, file=sys.stderr)
