"""``twinarc evaluate``."""

from __future__ import annotations

from typing import Annotated, TypeAlias

import typer

from twinarc.api import load
from twinarc.cli.options import (
    AsJson,
    Encoding,
    ExceptionsOption,
    Framework,
    Language,
    Supplier,
    Threads,
)
from twinarc.errors import UsageError
from twinarc.formats.files import TextFile, extension, write_text
from twinarc.formats.paths import check_paths
from twinarc.frameworks import bundled_frameworks
from twinarc.model.defaults import default_model
from twinarc.scoring.published import LENGTH_BOUNDARY

NoPunct: TypeAlias = Annotated[
    bool, typer.Option("--no-punct", help="Score UAS and LAS on whole labels, without punctuation.")
]


def evaluate(
    gold: Annotated[
        str, typer.Argument(metavar="GOLD", help="CoNLL-U, CoNLL-X, IOB2, MRP, SDP or UCCA's XML.")
    ],
    system: Annotated[
        str | None,
        typer.Argument(metavar="[SYSTEM]", help="A parse of the same text; - is standard input."),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option("--model", "-m", metavar="NAME|DIR", help="Score this model on GOLD's words."),
    ] = None,
    language: Language = None,
    raw: Annotated[
        bool, typer.Option("--raw", help="With --model, start from GOLD's text instead.")
    ] = False,
    no_punct: NoPunct = False,
    length_boundary: Annotated[
        int | None,
        typer.Option(
            min=2,
            metavar="N",
            help="With --no-punct, the fewest words in a long sentence.  "
            f"[default: {LENGTH_BOUNDARY}]",
        ),
    ] = None,
    report: Annotated[
        bool,
        typer.Option("--report", help="Add scores by relation and length, and confusions."),
    ] = False,
    out: Annotated[
        str | None,
        typer.Option("--out", "-o", metavar="FILE.html", help="Write the report, with plots."),
    ] = None,
    framework: Framework = None,
    as_json: AsJson = False,
    counts: Annotated[
        bool, typer.Option("--counts", help="Also give the correct, gold and system counts.")
    ] = False,
    exceptions: ExceptionsOption = None,
    threads: Threads = None,
    supplier: Supplier = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Score a parse, or a model, with the metrics that suit the files."""
    from twinarc.evaluation.printing import ScoreSheet
    from twinarc.evaluation.results import score_graphs, score_trees
    from twinarc.evaluation.scored_files import hold_graphs

    if system is None and model is None and (framework or language):
        model = default_model(framework, language)
    if (system is None) == (model is None):
        raise UsageError(
            "give either a SYSTEM file or --model, to score against GOLD. "
            f"For graphs, --framework {bundled_frameworks('or')} scores the bundled model."
        )
    if raw and model is None:
        raise UsageError("--raw goes with --model.")
    for flag, value in (("--exceptions", exceptions), ("--language", language)):
        if value is not None and model is None:
            raise UsageError(f"{flag} goes with --model.")
    if length_boundary and not no_punct:
        raise UsageError("--length-boundary goes with --no-punct.")
    files = [TextFile(path, encoding) for path in (gold, system) if path is not None]
    if out is not None:
        if extension(out) not in (".html", ".htm"):
            raise UsageError("-o writes the report as a web page. Name it FILE.html.")
        check_paths(files, out)
    graphs = hold_graphs(*files, no_punct=no_punct)
    parser = None
    if model is not None:
        parser = load(
            model, language=language, threads=threads, supplier=supplier, exceptions=exceptions
        )
    if graphs:
        result = score_graphs(files, parser, framework, raw=raw, reported=bool(report or out))
    else:
        boundary = (length_boundary or LENGTH_BOUNDARY) if no_punct else None
        result = score_trees(files, parser, boundary, raw=raw, reported=bool(report or out))
    sheet = ScoreSheet(result, counts=counts, report=report)
    if out:
        scored = files[1].name if parser is None else f"the model {model}"
        write_text(sheet.html(f"Scores of {scored} against {files[0].name}"), out)
    write_text([sheet.json() if as_json else sheet.text(), "\n"])
