"""``twinarc info``."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Sequence
from typing import Annotated

import msgspec
import typer

from twinarc.cli.options import AsJson
from twinarc.errors import UsageError
from twinarc.formats.files import write_text
from twinarc.model.card import facts, score_rows, size
from twinarc.model.folder import DEFAULT_MODEL, ModelFolder
from twinarc.views.tables import table

_LONGEST_LISTED = 70
_INDENT = 18


def info(
    name: Annotated[
        str | None,
        typer.Argument(metavar="[MODEL]", help="A bundled model or a folder.  [default: en]"),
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
    write_text([_json(folder) if as_json else _text(folder), "\n"])


def _json(folder: ModelFolder) -> str:
    described = {
        **msgspec.to_builtins(folder.spec.card),
        "format_version": folder.spec.format_version,
        "path": str(folder.path),
        "bytes": size(folder),
        "tasks": folder.spec.task_names,
        "labels": folder.labels(),
    }
    return json.dumps(described, indent=2)


def _text(folder: ModelFolder) -> str:
    card = folder.spec.card
    about = [("Model", card.name), *facts(folder).items(), *(("Credit", c) for c in card.credits)]
    labels = [(name, _listed(labels)) for name, labels in folder.labels().items()]
    sections = ["\n".join(_entry(*entry) for entry in entries) for entries in (about, labels)]
    return "\n\n".join([*sections, *([table(score_rows(card))] if card.scores else [])])


def _listed(labels: Sequence[str]) -> str:
    if len(labels) > _LONGEST_LISTED:
        return f"{len(labels):,} (--json lists them)"
    return f"{len(labels)}: {' '.join(sorted(labels))}".removesuffix(": ")


def _entry(name: str, value: str) -> str:
    lines = textwrap.wrap(value, 100 - _INDENT, break_long_words=False, break_on_hyphens=False)
    return f"{name} ".ljust(_INDENT) + ("\n" + " " * _INDENT).join(lines)
