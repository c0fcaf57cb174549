"""``twinarc validate``."""

from __future__ import annotations

import json
import sys
from typing import Annotated

import typer

from twinarc.cli.options import AsJson, Encoding, Language
from twinarc.formats.files import STANDARD_STREAM, TextFile, write_text
from twinarc.formats.paths import check_paths
from twinarc.language.choice import LanguageChoice
from twinarc.model.defaults import default_model
from twinarc.model.folder import ModelFolder
from twinarc.model.spec import ModelSpec


def validate(
    treebanks: Annotated[list[str], typer.Argument(metavar="FILE...", help="CoNLL-U or CoNLL-X.")],
    model: Annotated[
        str | None,
        typer.Option(
            "--model", "-m", metavar="NAME|DIR", help="Allow only the labels of this model."
        ),
    ] = None,
    any_labels: Annotated[
        bool, typer.Option("--any-labels", help="Allow tags and relations that are not UD's.")
    ] = False,
    partial: Annotated[
        bool, typer.Option("--partial", help="Allow empty cells, and no sent_id or text.")
    ] = False,
    as_json: AsJson = False,
    encoding: Encoding = "utf-8",
    language: Language = None,
) -> None:
    """Check a treebank by UD's rules for the format, and against the labels of any --model."""
    from twinarc.evaluation.validation import Validator, treebank_labels
    from twinarc.views import printable

    files = [TextFile(path, encoding) for path in treebanks]
    check_paths(files, STANDARD_STREAM)
    has_model = (model or language) and not any_labels
    labels = treebank_labels(_spec(model, language)) if has_model else {}
    validator = Validator(labels, "own" if any_labels else "ud", partial=partial)
    problems = [problem for file in files for problem in validator.problems(file)]
    if as_json:
        found = [{"source": p.source, "line": p.line, "message": p.message} for p in problems]
        write_text([json.dumps(found, indent=1), "\n"])
    else:
        write_text(printable(str(problem)) + "\n" for problem in problems)
    print(f"Sentences read: {validator.sentences:,}. Problems: {len(problems):,}.", file=sys.stderr)
    raise typer.Exit(1 if problems else 0)


def _spec(model: str | None, language: str | None) -> ModelSpec:
    """With no language, a model of several treebanks allows the labels of them all."""
    spec = ModelFolder.open(model or default_model(None, language)).spec
    chosen = LanguageChoice(spec, language).chosen_treebank
    return spec.of_treebank(chosen) if chosen else spec
