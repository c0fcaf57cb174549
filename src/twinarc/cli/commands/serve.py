"""``twinarc serve``."""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping
from typing import Annotated

import typer

from twinarc.api import load
from twinarc.cli.options import ExceptionsOption, Threads
from twinarc.errors import Notice, UsageError
from twinarc.extras import require
from twinarc.frameworks import SEMANTIC_MODEL
from twinarc.model.defaults import MULTILINGUAL_MODEL
from twinarc.model.folder import DEFAULT_MODEL
from twinarc.model.packs import installed_packs


def serve(
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="0.0.0.0 lets other machines connect.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")
    ] = 8000,
    models: Annotated[
        list[str] | None,
        typer.Option(
            "--model",
            "-m",
            metavar="NAME|DIR",
            help="Repeat it for several; the first is the default.  "
            "[default: en, en-semantic, and multi if it is installed]",
        ),
    ] = None,
    origins: Annotated[
        list[str] | None,
        typer.Option(
            "--allow-origin",
            metavar="ORIGIN",
            help="Let the pages of a site, such as https://example.org, call the server. "
            "Repeatable.",
        ),
    ] = None,
    exceptions: ExceptionsOption = None,
    threads: Threads = None,
) -> None:
    """Serve a web page, a JSON API and UDPipe's REST protocol."""
    require("serve", "fastapi", "uvicorn", "python_multipart")
    from twinarc.server.access import Access
    from twinarc.server.app import create_app
    from twinarc.server.batching import Workers
    from twinarc.server.running import listen, run

    if not host:  # as from an unset variable; a socket would take it to mean every address
        raise UsageError("--host is empty. Name an address, such as 127.0.0.1.")
    access = Access.from_options(origins or [], host)
    multilingual = installed_packs().keys() & {MULTILINGUAL_MODEL}
    named = _by_name(models or [DEFAULT_MODEL, SEMANTIC_MODEL, *multilingual])
    warnings.simplefilter("ignore", Notice)  # each client is told of its own
    with listen(host, port) as listener:
        # Loaded by no name, the default leaves foreign text to a pack.
        sources: Mapping[str, str | None] = named if models else {**named, DEFAULT_MODEL: None}
        parsers = {
            name: load(model, threads=threads, exceptions=exceptions)
            for name, model in sources.items()
        }
        with Workers(max(parser.threads for parser in parsers.values()) - 1) as workers:
            run(create_app(parsers, workers.answers, access=access), listener)


def _by_name(models: list[str]) -> dict[str, str]:
    """Clients see the last part of a model's path, and nothing of the rest."""
    named: dict[str, str] = {}
    for model in models:
        name = os.path.basename(os.path.abspath(model))
        if named.setdefault(name, model) != model:
            raise UsageError(
                f"{named[name]} and {model} would both be served as {name!r}. "
                "Rename one folder, or link to it under another name."
            )
    return named
