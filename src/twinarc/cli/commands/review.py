"""``twinarc review``."""

from __future__ import annotations

from dataclasses import asdict
from json import dumps
from typing import Annotated

import typer

from twinarc.api import load
from twinarc.cli.options import AsJson, Encoding, Language, Model, Quiet, Threads
from twinarc.cli.progress import WordCounter, share_read
from twinarc.formats.files import STANDARD_STREAM, TextFile, write_text
from twinarc.formats.paths import check_paths
from twinarc.formats.treebanks import read_treebank


def review(
    treebanks: Annotated[
        list[str], typer.Argument(metavar="TREEBANK...", help="CoNLL-U or CoNLL-X.")
    ],
    model: Model = None,
    language: Language = None,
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
    from twinarc.evaluation.printing import doubt_line
    from twinarc.evaluation.review import review as find_doubts

    files = [TextFile(path, encoding) for path in treebanks]
    check_paths(files, STANDARD_STREAM)
    parser = load(model, language=language, tasks=tasks, threads=threads)
    sentences = (sentence for file in files for sentence in read_treebank(file))
    with WordCounter("reviewing", share_read(files), hidden=quiet) as counter:
        doubts = find_doubts(parser, counter.watch(sentences))[:top]
    if as_json:
        write_text([dumps([asdict(doubt) for doubt in doubts], indent=1), "\n"])
    else:
        write_text(doubt_line(doubt) + "\n" for doubt in doubts)
