"""The web page: its files, and the routes that it calls. They are no public interface."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable, Sequence
from importlib.resources import files
from pathlib import PurePath
from typing import Literal

import msgspec
from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from twinarc.document import Document
from twinarc.errors import TwinarcError
from twinarc.evaluation.correction import Corrector
from twinarc.formats.json import sentence_object
from twinarc.parser import Parser
from twinarc.server.batching import Batcher, Busy, Call
from twinarc.server.json_api import decoded, search_size
from twinarc.server.models import Models
from twinarc.server.page_cards import card
from twinarc.server.page_edits import apply_edits, parse_again
from twinarc.server.page_languages import Languages, in_language
from twinarc.server.page_opening import opened_parts
from twinarc.server.page_schema import (
    BatchRequest,
    EditRequest,
    Entry,
    ForeignRequest,
    JoinSentences,
    ModelRequest,
    SentenceRequest,
    treebank_doubt,
)
from twinarc.server.refusals import explained

# Named here, since the system's table of types may call JavaScript plain text.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def routes(models: Models, batcher: Batcher) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    languages = Languages(models)

    async def answer(
        asked: ModelRequest, size: int, work: Callable[[str, Parser], object]
    ) -> Response:
        """``work`` gets the model's name, and its parser in the language that is asked for."""
        name, parser = models.find(asked.model)
        parser = in_language(parser, asked.language)
        reply = await batcher.run(Call(lambda: msgspec.json.encode(work(name, parser)), size))
        return Response(reply, media_type="application/json")

    @router.post("/page/open")
    async def open_input(
        request: Request,
        model: str,
        name: str = "",
        language: str | None = None,
        input: Literal["text", "lines", "tokens", "conllu"] = "text",
    ) -> Response:
        """A line of JSON for each part, so that the page shows progress and can leave early."""
        data = await request.body()
        parts = opened_parts(in_language(models.find(model)[1], language), data, name, input)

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
        size = _size([asked.entry, asked.origin or asked.entry, *asked.previous])
        return await answer(asked, size, lambda name, parser: card(asked, name, parser, languages))

    @router.post("/page/edit")
    async def edit(request: Request) -> Response:
        asked = decoded(await request.body(), EditRequest)
        joined = [each.following for each in asked.edits if isinstance(each, JoinSentences)]
        whole = Entry("".join(entry.conllu for entry in (asked.entry, *joined)))
        size = _size([whole] * len(asked.edits))
        return await answer(asked, size, lambda _, own: apply_edits(asked.entry, asked.edits, own))

    @router.post("/page/sentences")
    async def sentences(request: Request) -> Response:
        asked = decoded(await request.body(), BatchRequest)
        return await answer(asked, _size(asked.entries), lambda _, parser: _batch(asked, parser))

    @router.post("/page/foreign")
    async def foreign(request: Request) -> Response:
        asked = decoded(await request.body(), ForeignRequest)
        language, text = asked.language, asked.text
        return await answer(asked, 0, lambda name, _: languages.foreign(name, language, text))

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


def _batch(asked: BatchRequest, parser: Parser) -> Sequence[object]:
    """An item for each entry. A download has the cells as given, and adds graphs."""
    if asked.output == "entries":
        return parse_again(asked.entries, parser)
    drafts = [entry.draft() for entry in asked.entries]
    sentences = [draft.sentence for draft in drafts]
    if asked.output == "doubts":
        return list(map(treebank_doubt, sentences, Corrector(parser).parses(drafts)))
    if parser.spec.graph_tasks:
        for sentence, parse in zip(sentences, Corrector(parser).parses(drafts), strict=True):
            sentence.graphs = parse.graphs
    if asked.output == "json":
        return list(map(sentence_object, sentences))
    return ["".join(map(Document([each]).to_mrp, each.graphs)) for each in sentences]
