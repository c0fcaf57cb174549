"""``twinarc package``."""

from __future__ import annotations

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from twinarc.formats.files import write_text
from twinarc.model.folder import ModelFolder, bundled_models


def package(
    model: Annotated[
        str, typer.Argument(metavar="MODEL", help="A model's name, folder or id on the Hub.")
    ],
    out: Annotated[
        Path, typer.Option("--out", "-o", metavar="FOLDER", help="Where the pack goes.")
    ] = Path("dist"),
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="What it loads as.  [default: as on its card]"),
    ] = None,
    version: Annotated[
        str | None, typer.Option(metavar="N.N", help="[default: made from the model's contents]")
    ] = None,
    source: Annotated[
        bool, typer.Option("--source", help="Write FOLDER/NAME/ for pip to build, not a wheel.")
    ] = False,
) -> None:
    """Make a wheel of a model. Once it is installed, the model loads by its name."""
    from twinarc.model.packaging import Pack

    pack = Pack.of(ModelFolder.open(model), name, version)
    path = (pack.write_source(out) if source else pack.write_wheel(out)).absolute()
    write_text([f"{path}\n"])
    advice = f"After `pip install {shlex.quote(str(path))}`, use --model {pack.name}."
    if pack.name in bundled_models():
        advice = f"{pack.name} will still mean the bundled model. Give the pack another --name."
    print(advice, file=sys.stderr)
