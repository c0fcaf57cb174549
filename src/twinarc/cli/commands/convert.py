"""``twinarc convert``."""

from __future__ import annotations

import sys
from collections import Counter
from typing import Annotated, Literal, TypeAlias, cast, get_args

import typer

from twinarc.cli.options import Encoding, Framework
from twinarc.document import Sentence
from twinarc.errors import InputError, UsageError
from twinarc.formats.conllx import conllx_losses, format_conllx
from twinarc.formats.files import STANDARD_STREAM, TextFile, write_text
from twinarc.formats.graph_files import (
    GraphInput,
    GraphOutput,
    graph_kind,
    output_kind,
    read_graphs,
    write_graphs,
)
from twinarc.formats.losses import losses
from twinarc.formats.paths import check_paths
from twinarc.formats.treebanks import TreebankKind, read_treebank, treebank_kind
from twinarc.graph import Graph

_Input: TypeAlias = Literal[TreebankKind, GraphInput]
_Output: TypeAlias = Literal[TreebankKind, GraphOutput]


def convert(
    file: Annotated[
        str,
        typer.Argument(
            metavar="FILE",
            help="CoNLL-U, CoNLL-X, MRP, SDP or UCCA's XML (a file, a folder or a tar archive).",
        ),
    ],
    target: Annotated[str | None, typer.Argument(metavar="[OUT]", help="The same as -o.")] = None,
    out: Annotated[
        str | None,
        typer.Option("--out", "-o", metavar="OUT", help="[default: standard output]"),
    ] = None,
    input_kind: Annotated[
        _Input | None, typer.Option("--input", "--from", help="[default: by FILE's name]")
    ] = None,
    to: Annotated[
        _Output | None, typer.Option("--output", "--to", help="[default: by OUT's name]")
    ] = None,
    framework: Framework = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Move trees or graphs to another format, and say what is lost."""
    if target and out:
        raise UsageError("name one output, as OUT or with -o.")
    source, out = TextFile(file, encoding), target or out or STANDARD_STREAM
    kind = to or treebank_kind(out) or output_kind(out)
    if kind is None:
        raise UsageError(
            "say what to write: --output conllu, conllx, mrp, sdp, sdp2014 or ucca-xml."
        )
    check_paths([source], out)
    given = input_kind or treebank_kind(file) or graph_kind(file)
    of_trees = kind in get_args(TreebankKind)
    if given and (given in get_args(TreebankKind)) != of_trees:
        raise UsageError(f"{given} cannot become {kind}: one holds trees, the other graphs.")
    if of_trees:
        _convert_trees(source, cast(TreebankKind | None, given), cast(TreebankKind, kind), out)
    else:
        graphs = read_graphs(source, cast(GraphInput | None, given), framework)
        _convert_graphs(graphs, cast(GraphOutput, kind), out)


def _convert_trees(
    file: TextFile, given: TreebankKind | None, kind: TreebankKind, out: str
) -> None:
    sentences = list(read_treebank(file, given))
    if not sentences:
        raise InputError("no sentences.", file.name)
    write_text(map(format_conllx if kind == "conllx" else Sentence.to_conllu, sentences), out)
    if kind == "conllx":
        lost = Counter(loss for sentence in sentences for loss in conllx_losses(sentence))
        _report(lost, f"{len(sentences):,} sentences")


def _convert_graphs(graphs: list[Graph], kind: GraphOutput, out: str) -> None:
    frameworks = sorted({graph.framework for graph in graphs})
    if kind != "mrp" and len(frameworks) > 1:
        held = ", ".join(frameworks)
        raise UsageError(f"{graphs[0].source} has {held}. Choose one with --framework.")
    write_graphs(graphs, kind, out)
    _report(losses(graphs, kind), f"{len(graphs):,} graphs")


def _report(lost: Counter[str], whole: str) -> None:
    for loss, count in sorted(lost.items()):
        print(f"Lost in {count:,} of {whole}: {loss}.", file=sys.stderr)
