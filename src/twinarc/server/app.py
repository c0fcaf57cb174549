"""The routes and the web page, as one ASGI application."""

from __future__ import annotations

from collections.abc import Mapping

from fastapi import FastAPI
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

import twinarc
from twinarc.model.languages import AUTO
from twinarc.parser import Parser
from twinarc.server import json_api, page_api, schema, udpipe
from twinarc.server.access import Access
from twinarc.server.batching import Answers, Batcher, Busy, answers
from twinarc.server.guard import Guard
from twinarc.server.models import Models
from twinarc.server.refusals import refuse


def create_app(
    parsers: Mapping[str, Parser], short_answers: Answers = answers, *, access: Access | None = None
) -> ASGIApp:
    """The application. By default it parses on threads; ``Workers.answers`` adds processes."""
    app = FastAPI(
        title="twinarc",
        version=twinarc.__version__,
        docs_url=None,  # both of these pages load their scripts from a CDN
        redoc_url=None,
        redirect_slashes=False,  # which would echo the query string in a header
    )
    models = Models(parsers)
    batcher = Batcher(max(parser.threads for parser in parsers.values()), short_answers)
    app.include_router(json_api.routes(models, batcher))
    app.include_router(udpipe.routes(models, batcher))
    # The page names its model, and corrects a sentence at a time, so no text may go to a pack.
    named = Models({name: parser.in_language(AUTO) for name, parser in parsers.items()})
    app.include_router(page_api.routes(named, batcher))
    for kind in (twinarc.TwinarcError, Busy, HTTPException, Exception):
        app.add_exception_handler(kind, refuse)
    described = app.openapi() | {"components": schema.components()}
    app.openapi = lambda: described  # type: ignore[method-assign]
    access = access or Access()
    guarded = Guard(app, access)
    if not access.origins:
        return guarded
    return CORSMiddleware(guarded, access.origins, ("GET", "POST"), allow_headers=["*"])
