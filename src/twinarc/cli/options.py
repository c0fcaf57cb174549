"""Options that several commands share."""

from __future__ import annotations

from typing import Annotated, TypeAlias

import typer

from twinarc.frameworks import bundled_frameworks

Encoding: TypeAlias = Annotated[
    str, typer.Option(metavar="NAME", help="The encoding of the input. Nothing is guessed.")
]
Threads: TypeAlias = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Threads to use.  [default: every core]")
]
Quiet: TypeAlias = Annotated[bool, typer.Option("--quiet", "-q", help="Show no progress.")]
AsJson: TypeAlias = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Framework: TypeAlias = Annotated[
    str | None,
    typer.Option(metavar="NAME", help=f"Which graphs, such as {bundled_frameworks('or')}."),
]
Supplier: TypeAlias = Annotated[
    str | None,
    typer.Option(
        metavar="NAME|DIR",
        help="The model that gives a graph model tokens and POS tags.  [default: as in training]",
    ),
]
Model: TypeAlias = Annotated[
    str | None,
    typer.Option(
        "--model",
        "-m",
        metavar="NAME|DIR",
        help="A bundled model, a pack, a folder, or hf:owner/name on the Hub.  [default: en]",
    ),
]
Overrides: TypeAlias = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="One setting, over all others. Repeatable."),
]
ExceptionsOption: TypeAlias = Annotated[
    str | None,
    typer.Option(
        "--exceptions", metavar="FILE", help="Your own abbreviations, tokens and lemmas, in TOML."
    ),
]
Device: TypeAlias = Annotated[
    str,
    typer.Option(metavar="NAME", help="cpu, or cuda or cuda:N to parse on a GPU through torch."),
]
TextField: TypeAlias = Annotated[
    str, typer.Option(metavar="NAME", help="The field with the text, in JSONL, CSV or Parquet.")
]
IdField: TypeAlias = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The field with each record's id.  [default: id, if any]"),
]
Language: TypeAlias = Annotated[
    str | None,
    typer.Option(
        "--language",
        "-l",
        metavar="CODE",
        help="The text's language, such as de, or auto. With no --model, it chooses one.  "
        "[default: auto, among the model's languages]",
    ),
]
