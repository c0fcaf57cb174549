"""``twinarc info``."""

from __future__ import annotations

import json
from typing import Annotated

import typer

from twinarc.cli.options import AsJson
from twinarc.errors import UsageError
from twinarc.formats.files import write_text
from twinarc.model.description import as_data, as_text
from twinarc.model.folder import DEFAULT_MODEL, ModelFolder


def info(
    name: Annotated[
        str | None,
        typer.Argument(metavar="[MODEL]", help="A model's name or folder.  [default: en]"),
    ] = None,
    model: Annotated[
        str | None, typer.Option("--model", "-m", metavar="NAME|DIR", help="The same as MODEL.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show a model's tasks, labels, size, training data, licence and scores."""
    if name and model:
        raise UsageError("name one model, as MODEL or with --model.")
    folder = ModelFolder.open(name or model or DEFAULT_MODEL)
    for file in folder.files():
        folder.checked(file)
    write_text([json.dumps(as_data(folder), indent=2) if as_json else as_text(folder), "\n"])
