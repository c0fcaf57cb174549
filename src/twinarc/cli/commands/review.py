"""``twinarc review``."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from json import dumps
from typing import Annotated

import typer

from twinarc.api import load
from twinarc.cli.options import AsJson, Encoding, Model, Quiet, Threads
from twinarc.cli.progress import counted
from twinarc.document import Sentence
from twinarc.evaluation.review import Doubt
from twinarc.evaluation.review import review as find_doubts
from twinarc.formats.files import STANDARD_STREAM, TextFile, write_text
from twinarc.formats.paths import check_paths
from twinarc.formats.treebanks import read_treebank
from twinarc.model.folder import DEFAULT_MODEL


def review(
    treebanks: Annotated[
        list[str], typer.Argument(metavar="TREEBANK...", help="CoNLL-U or CoNLL-X.")
    ],
    model: Model = DEFAULT_MODEL,
    tasks: Annotated[
        str, typer.Option(metavar="LIST", help="What to check, of tree and tags.")
    ] = "tree",
    top: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="List only the first N.")
    ] = None,
    as_json: AsJson = False,
    threads: Threads = None,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """List the annotations that the model most confidently disagrees with."""
    from twinarc.views import printable

    files = [TextFile(path, encoding) for path in treebanks]
    check_paths(files, STANDARD_STREAM)
    parser = load(model, tasks=tasks, threads=threads)
    doubts = find_doubts(parser, counted("reviewing", _sentences(files), files, hidden=quiet))[:top]
    if as_json:
        write_text([dumps([asdict(doubt) for doubt in doubts], indent=1), "\n"])
    else:
        write_text(printable(_line(doubt)) + "\n" for doubt in doubts)


def _sentences(files: list[TextFile]) -> Iterator[Sentence]:
    for file in files:
        yield from read_treebank(file)


def _line(doubt: Doubt) -> str:
    return (
        f"{doubt.source}:{doubt.line}: {doubt.form!r} is {_described(doubt.given)}, but the model "
        f"says {_described(doubt.suggested)} [{doubt.strength:.1f}]"
    )


def _described(cells: Mapping[str, object]) -> str:
    if "head" not in cells:
        return " ".join(f"{column.upper()} {value}" for column, value in cells.items())
    head = f"{cells['head']} {cells['head_form']!r}" if cells["head"] else "0"
    return f"{cells['deprel'] or '_'} of {head}"
