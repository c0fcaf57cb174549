"""``twinarc select``."""

from __future__ import annotations

import sys
from functools import partial
from typing import Annotated

import typer

from twinarc.api import load
from twinarc.cli.options import Encoding, ExceptionsOption, Language, Model, Quiet, Threads
from twinarc.cli.progress import ProgressBar
from twinarc.errors import UsageError
from twinarc.formats.files import STANDARD_STREAM, TextFile, write_text
from twinarc.formats.inputs import InputKind
from twinarc.formats.paths import check_paths
from twinarc.formats.treebanks import read_treebank


def select(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="Text, CoNLL-U or CoNLL-X; - is standard input.")
    ],
    top: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The most sentences to choose.")
    ] = None,
    words: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The most words to choose.")
    ] = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="TREEBANK", help="Pass over its sentences; may be repeated."),
    ] = None,
    model: Model = None,
    language: Language = None,
    input_kind: Annotated[
        InputKind | None,
        typer.Option("--input", help="[default: by the file's name or first line, otherwise text]"),
    ] = None,
    out: Annotated[
        str,
        typer.Option("--out", "-o", metavar="FILE", help="Where to write the CoNLL-U."),
    ] = STANDARD_STREAM,
    exceptions: ExceptionsOption = None,
    threads: Threads = None,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Choose the sentences best worth annotating next: doubtful, and unlike each other."""
    from twinarc.evaluation import selection

    if top is None and words is None:
        raise UsageError("say how much to choose, with --top N sentences or --words N.")
    source, *finished = (TextFile(path, encoding) for path in (file, *(exclude or ())))
    check_paths([source, *finished], out)
    parser = load(model, language=language, threads=threads, exceptions=exceptions)
    with ProgressBar("selecting", hidden=quiet) as bar:
        pool = selection.candidates(parser, source, input_kind, partial(bar.count, None))
        known = (sentence for each in finished for sentence in read_treebank(each))
        chosen = selection.select(pool, top=top, words=words, exclude=known)
    write_text((sentence.to_conllu() for sentence in chosen), out)
    if not quiet:
        total = sum(len(sentence.words) for sentence in chosen)
        print(f"Sentences chosen: {len(chosen):,}, with {total:,} words.", file=sys.stderr)
