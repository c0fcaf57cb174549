"""The web page: its files, and the routes that it calls. They are no public interface."""

from __future__ import annotations

from collections.abc import AsyncIterator, Sequence
from functools import partial
from importlib.resources import files
from pathlib import PurePath
from typing import Literal

import msgspec
from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from twinarc.document import Document
from twinarc.errors import TwinarcError
from twinarc.evaluation.correction import Corrector
from twinarc.evaluation.validation import treebank_labels
from twinarc.formats.json import sentence_object
from twinarc.server.batching import Batcher, Busy, Call
from twinarc.server.json_api import decoded, search_size
from twinarc.server.models import Models
from twinarc.server.page_cards import card
from twinarc.server.page_opening import opened_parts
from twinarc.server.page_schema import BatchRequest, Entry, SentenceRequest, entry_of
from twinarc.server.refusals import explained

# Named here, since the system's table of types may call JavaScript plain text.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_JSON = "application/json"


def routes(models: Models, batcher: Batcher) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    correctors = {name: Corrector(parser) for name, parser in models.parsers.items()}
    labels = {name: treebank_labels(parser.spec) for name, parser in models.parsers.items()}

    @router.post("/page/open")
    async def open_input(
        request: Request,
        model: str,
        name: str = "",
        input: Literal["text", "lines", "tokens", "conllu"] = "text",
    ) -> Response:
        """A line of JSON for each part, so that the page shows progress and can leave early."""
        data = await request.body()
        parts = opened_parts(models.find(model)[1], data, name, input)

        async def next_line() -> bytes:
            return await batcher.run(Call(lambda: _line(next(parts, None)), len(data)))

        async def lines(line: bytes) -> AsyncIterator[bytes]:
            try:
                while line:
                    yield line
                    line = await next_line()
            except (TwinarcError, Busy) as error:
                yield _line({"detail": explained(request.scope["path"], error)})

        return StreamingResponse(lines(await next_line()), media_type="application/x-ndjson")

    @router.post("/page/sentence")
    async def sentence(request: Request) -> Response:
        asked = decoded(await request.body(), SentenceRequest)
        name, _ = models.find(asked.model)
        work = Call(
            lambda: _line(card(asked, correctors[name], labels[name])), _size([asked.entry])
        )
        return Response(await batcher.run(work), media_type=_JSON)

    @router.post("/page/sentences")
    async def sentences(request: Request) -> Response:
        asked = decoded(await request.body(), BatchRequest)
        name, parser = models.find(asked.model)
        work = partial(_batch, asked, correctors[name], bool(parser.spec.graph_tasks))
        return Response(await batcher.run(Call(work, _size(asked.entries))), media_type=_JSON)

    for file in (files("twinarc.server") / "page").iterdir():
        if media_type := _MEDIA_TYPES.get(PurePath(file.name).suffix):
            path = "/" if file.name == "index.html" else f"/page/{file.name}"
            _add_file(router, path, file.read_bytes(), media_type)
    return router


def _add_file(router: APIRouter, path: str, content: bytes, media_type: str) -> None:
    @router.api_route(path, methods=["GET", "HEAD"])
    async def page_file() -> Response:
        return Response(content, media_type=media_type)


def _line(value: object) -> bytes:
    return b"" if value is None else msgspec.json.encode(value) + b"\n"


def _size(entries: Sequence[Entry]) -> int:
    searching = search_size(entry.conllu.count("\n") for entry in entries)
    return searching + sum(len(entry.conllu) for entry in entries)


def _batch(asked: BatchRequest, corrector: Corrector, has_graphs: bool) -> bytes:
    """A list with an item for each entry. A download has the cells as given, and adds graphs."""
    drafts = [entry.draft() for entry in asked.entries]
    if asked.output == "entries":
        return _line(list(map(entry_of, drafts, corrector.parses(drafts))))
    sentences = [draft.sentence for draft in drafts]
    for sentence, parse in zip(
        sentences, corrector.parses(drafts) if has_graphs else (), strict=False
    ):
        sentence.graphs = parse.graphs
    if asked.output == "json":
        return _line(list(map(sentence_object, sentences)))
    return _line(["".join(map(Document([each]).to_mrp, each.graphs)) for each in sentences])
