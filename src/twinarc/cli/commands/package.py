"""``twinarc package``."""

from __future__ import annotations

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from twinarc.errors import UsageError
from twinarc.formats.files import write_text
from twinarc.model.folder import ModelFolder, bundled_models


def package(
    model: Annotated[
        str, typer.Argument(metavar="MODEL", help="A model's name or folder, or hf:owner/name.")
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
    folder: Annotated[
        bool, typer.Option("--folder", help="Write FOLDER/NAME/, a plain model, to upload.")
    ] = False,
) -> None:
    """Make a wheel of a model, or a folder to upload. Neither holds its training run."""
    from twinarc.model.packaging import Pack

    if folder and (source or version):
        raise UsageError("--folder writes no Python package. Leave out --source and --version.")
    pack = Pack.of(ModelFolder.open(model), name, version)
    write = pack.write_folder if folder else pack.write_source if source else pack.write_wheel
    path = write(out).absolute()
    write_text([f"{path}\n"])
    quoted = shlex.quote(str(path))
    if folder:
        advice = f"After `hf upload OWNER/{pack.name} {quoted}`, use --model hf:OWNER/{pack.name}."
    elif pack.name in bundled_models():
        advice = f"{pack.name} will still mean the bundled model. Give the pack another --name."
    else:
        advice = f"After `pip install {quoted}`, use --model {pack.name}."
    print(advice, file=sys.stderr)
