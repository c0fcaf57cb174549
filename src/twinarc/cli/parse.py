"""``twinarc parse``."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from typing import Annotated, Literal, TypeAlias

import typer

from twinarc.api import load
from twinarc.cli.options import Encoding, Framework, Quiet, Supplier, Threads
from twinarc.cli.paths import check_paths
from twinarc.cli.progress import ProgressBar
from twinarc.document import Sentence
from twinarc.errors import UsageError
from twinarc.formats.files import STANDARD_STREAM, TextFile, extension, write_text
from twinarc.formats.graph_files import output_kind, write_graphs
from twinarc.formats.inputs import InputKind
from twinarc.formats.json import write_json
from twinarc.graph import UCCA
from twinarc.runtime.folder import DEFAULT_MODEL
from twinarc.runtime.parser import Parser
from twinarc.runtime.spec import UD
from twinarc.tasks.enhanced import ENHANCED

Output: TypeAlias = Literal["conllu", "json", "mrp", "sdp", "sdp2014", "ucca-xml"]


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
            "an annotated format.  [default: by the file's name, otherwise text]",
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
    out: Annotated[
        str,
        typer.Option("--out", "-o", metavar="FILE", help="Where to write; - is standard output."),
    ] = STANDARD_STREAM,
    threads: Threads = None,
    batch_size: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The most sentences in one batch.")
    ] = None,
    supplier: Supplier = None,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Parse text to CoNLL-U, JSON or a graph format."""
    inputs = [TextFile(path, encoding) for path in files or [STANDARD_STREAM]]
    check_paths(inputs, out)
    parser = load(model, tasks=tasks, threads=threads, batch_size=batch_size, supplier=supplier)
    output = output or _default_output(out, parser, framework)
    graph, wanted = _what_to_predict(parser, output, framework)
    if not files and sys.stdin.isatty() and not quiet:
        print("Type or paste text, then press Ctrl-D on a new line.", file=sys.stderr)
    # A bar and results cannot share a terminal.
    hidden = quiet or (out == STANDARD_STREAM and sys.stdout.isatty())
    with ProgressBar("parsing", hidden=hidden) as bar:
        sentences = _counted(parser.stream(*inputs, input=input_kind, tasks=wanted), inputs, bar)
        if output == "json":
            write_text(write_json(sentences), out)
        elif output == "conllu":
            write_text(map(Sentence.to_conllu, sentences), out)
        else:
            write_graphs((sentence.graph(graph) for sentence in sentences), output, out)


def _default_output(out: str, parser: Parser, framework: str | None) -> Output:
    by_name: dict[str, Output] = {".json": "json", ".conllu": "conllu"}
    only_graphs = all(name in parser.spec.graph_tasks for name in parser.tasks)
    graphs_wanted = only_graphs or framework not in (None, UD, ENHANCED)
    if output_kind(out) and not extension(out) and not parser.spec.graph_tasks:
        raise UsageError(f"{out} is a folder. Name a file after -o.")
    return by_name.get(extension(out)) or output_kind(out) or ("mrp" if graphs_wanted else "conllu")


def _what_to_predict(
    parser: Parser, output: Output, framework: str | None
) -> tuple[str | None, list[str]]:
    """The graph to write, if any, and the tasks whose results the output can hold."""
    graphs = parser.spec.graph_tasks
    others = [name for name in parser.tasks if name not in graphs]
    if output == "json" and framework is None:
        return None, list(parser.tasks)
    if framework in (UD, ENHANCED) or (output == "conllu" and framework is None):
        if output not in ("conllu", "json"):
            raise UsageError(f"{output} cannot hold {framework}. Use --output conllu.")
        if not others:
            raise UsageError("CoNLL-U cannot hold this model's graphs. Use --output mrp or json.")
        return None, [*others, *([ENHANCED] if framework == ENHANCED else [])]
    fitting = [n for n in parser.tasks if n in graphs and output in _outputs(graphs[n].framework)]
    name = parser.graph_name(fitting[0] if framework is None and len(fitting) == 1 else framework)
    if output not in (holds := _outputs(graphs[name].framework)):
        raise UsageError(f"{output} cannot hold {name}. Use --output {' or '.join(holds)}.")
    # SDP has columns for the lemma and tag of every word.
    beside = [
        n for n in others if output == "json" or ("sdp" in output and n in ("tags", "lemmas"))
    ]
    return name, [*beside, name]


def _outputs(framework: str) -> list[Output]:
    return ["mrp", "json", "ucca-xml"] if framework == UCCA else ["mrp", "json", "sdp", "sdp2014"]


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
