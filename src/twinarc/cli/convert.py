"""``twinarc convert``."""

from __future__ import annotations

import sys
from typing import Annotated

import typer

from twinarc.cli.options import Encoding, Framework
from twinarc.cli.paths import check_paths
from twinarc.errors import UsageError
from twinarc.formats.files import STANDARD_STREAM, TextFile
from twinarc.formats.graph_files import (
    GraphInput,
    GraphOutput,
    output_kind,
    read_graphs,
    write_graphs,
)
from twinarc.formats.losses import losses


def convert(
    file: Annotated[
        str,
        typer.Argument(
            metavar="FILE", help="MRP, SDP or UCCA's XML (a file, a folder or a tar archive)."
        ),
    ],
    target: Annotated[str | None, typer.Argument(metavar="[OUT]", help="The same as -o.")] = None,
    out: Annotated[
        str | None,
        typer.Option("--out", "-o", metavar="OUT", help="[default: standard output]"),
    ] = None,
    input_kind: Annotated[
        GraphInput | None, typer.Option("--input", "--from", help="[default: by FILE's name]")
    ] = None,
    to: Annotated[
        GraphOutput | None, typer.Option("--output", "--to", help="[default: by OUT's name]")
    ] = None,
    framework: Framework = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Move graphs between MRP, SDP and UCCA's XML, and say what is lost."""
    if target and out:
        raise UsageError("name one output, as OUT or with -o.")
    source, out = TextFile(file, encoding), target or out or STANDARD_STREAM
    kind = to or output_kind(out)
    if kind is None:
        raise UsageError("say what to write: --output mrp, sdp, sdp2014 or ucca-xml.")
    check_paths([source], out)
    graphs = read_graphs(source, input_kind, framework)
    frameworks = sorted({graph.framework for graph in graphs})
    if kind != "mrp" and len(frameworks) > 1:
        raise UsageError(f"{file} has {', '.join(frameworks)}. Choose one with --framework.")
    write_graphs(graphs, kind, out)
    for loss, count in sorted(losses(graphs, kind).items()):
        print(f"Lost in {count:,} of {len(graphs):,} graphs: {loss}.", file=sys.stderr)
