"""The routes and the web page, as one ASGI application."""

from __future__ import annotations

from collections.abc import Mapping
from importlib.resources import files

from fastapi import FastAPI, Response
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

import twinarc
from twinarc.runtime.parser import Parser
from twinarc.server import json_api, schema, udpipe
from twinarc.server.batching import Batcher, Busy
from twinarc.server.guard import Guard
from twinarc.server.models import Models
from twinarc.server.refusals import refuse

# Named here, since the system's table of types may call JavaScript plain text.
_PAGE_FILES = {
    "/": ("index.html", "text/html"),
    "/page/style.css": ("style.css", "text/css"),
    "/page/main.js": ("main.js", "text/javascript"),
    "/page/icon.svg": ("icon.svg", "image/svg+xml"),
}


def create_app(parsers: Mapping[str, Parser]) -> ASGIApp:
    app = FastAPI(
        title="twinarc",
        version=twinarc.__version__,
        docs_url=None,  # both of these pages load their scripts from a CDN
        redoc_url=None,
        redirect_slashes=False,  # which would echo the query string in a header
    )
    models = Models(parsers)
    batcher = Batcher(max(parser.threads for parser in parsers.values()))
    app.include_router(json_api.routes(models, batcher))
    app.include_router(udpipe.routes(models, batcher))
    for path, (name, media_type) in _PAGE_FILES.items():
        _add_page_file(app, path, name, media_type)
    for kind in (twinarc.TwinarcError, Busy, HTTPException, Exception):
        app.add_exception_handler(kind, refuse)
    described = app.openapi() | {"components": schema.components()}
    app.openapi = lambda: described  # type: ignore[method-assign]
    return Guard(app)


def _add_page_file(app: FastAPI, path: str, name: str, media_type: str) -> None:
    content = (files("twinarc.server") / "page" / name).read_bytes()

    @app.api_route(path, methods=["GET", "HEAD"], include_in_schema=False)
    async def page_file() -> Response:
        return Response(content, media_type=media_type)
