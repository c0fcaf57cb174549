"""``twinarc info``."""

from __future__ import annotations

import json
from typing import Annotated

import typer

from twinarc.cli.options import AsJson
from twinarc.formats.files import write_text
from twinarc.model.description import as_data, as_text
from twinarc.model.folder import DEFAULT_MODEL, ModelFolder


def info(
    model: Annotated[
        str, typer.Argument(metavar="[MODEL]", help="A model's name or folder.")
    ] = DEFAULT_MODEL,
    as_json: AsJson = False,
) -> None:
    """Show a model's tasks, labels, size, training data, licence and scores."""
    folder = ModelFolder.open(model)
    for file in folder.files():
        folder.checked(file)
    write_text([json.dumps(as_data(folder), indent=2) if as_json else as_text(folder), "\n"])
