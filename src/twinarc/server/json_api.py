"""twinarc's own routes: ``/parse`` and ``/health``."""

from __future__ import annotations

import codecs
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import TypeVar

import msgspec
from fastapi import APIRouter, HTTPException, Request, Response

import twinarc
from twinarc.document import Document, Sentence
from twinarc.errors import UsageError
from twinarc.formats.json import sentence_object
from twinarc.model.spec import UD
from twinarc.server import schema
from twinarc.server.batching import Batcher, Job, PipeArguments, all_notices
from twinarc.server.guard import MAX_BODY_BYTES
from twinarc.server.models import Attribution, Models
from twinarc.tasks.graphs.enhanced import ENHANCED
from twinarc.views import svg

Body = TypeVar("Body")

_DRAWING_COST = 10  # a reply with drawings is about this many times as large
_CUBED_WORDS_PER_CHARACTER = 5000  # marginals and k-best search take time with the cube
_NOTICES_IN_HEADER = 3
_WORD = re.compile(r"\w+|\S")
_MEDIA_TYPES = {"json": "application/json", "conllu": "text/plain"}


def routes(models: Models, batcher: Batcher) -> APIRouter:
    router = APIRouter(tags=["twinarc"])

    @router.post("/parse", openapi_extra=schema.parse_operation())
    async def parse(request: Request) -> Response:
        """Words, tags, trees and graphs, as from `twinarc parse`."""
        asked = decoded(await request.body(), schema.ParseRequest)
        job = _job(asked, models)
        result = await batcher.run(job)
        return Response(result, 200, notice_header(job.notices), _MEDIA_TYPES[asked.output])

    @router.get("/health", openapi_extra=schema.returning(schema.Health))
    async def health() -> Response:
        """Answers once the models are loaded, however long the queue is."""
        state = schema.Health("ok", twinarc.__version__)
        return Response(msgspec.json.encode(state), media_type=_MEDIA_TYPES["json"])

    return router


def notice_header(notices: list[str]) -> dict[str, str]:
    """The first notices as a list in JSON, which escapes all that a header cannot hold."""
    return {"Twinarc-Notices": json.dumps(notices[:_NOTICES_IN_HEADER])} if notices else {}


def decoded(body: bytes, kind: type[Body]) -> Body:
    """A typed decoder stops at the first value that does not fit, however deep the rest is."""
    try:
        return msgspec.json.decode(body.removeprefix(codecs.BOM_UTF8), type=kind)
    except msgspec.ValidationError as error:
        raise UsageError(f"{error!s:.200}. /openapi.json describes the fields.") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise UsageError(f'{error}. Send JSON in UTF-8, such as {{"text": "Go!"}}.') from None


def _job(asked: schema.ParseRequest, models: Models) -> Job:
    has_graph = asked.framework not in (None, "", UD)
    wanted = asked.model or (models.having(str(asked.framework)) if has_graph else None)
    name, parser = models.find(wanted or (asked.language and models.speaking(asked.language)))
    tasks = parser.tasks if asked.tasks is None else asked.tasks
    if asked.framework and asked.framework not in (UD, ENHANCED):
        graph = parser.graph_name(asked.framework)
        if asked.output == "conllu":
            raise UsageError(f'CoNLL-U cannot hold {graph}. Use "output": "json".')
        tasks = (*(task for task in tasks if task not in parser.spec.graph_tasks), graph)
    if asked.output == "conllu":
        if asked.drawings:
            raise UsageError('CoNLL-U cannot hold drawings. Use "output": "json".')
        tasks = tuple(task for task in tasks if task not in parser.spec.graph_tasks) or tasks
    drawn = partial(_drawings, tasks=tasks) if asked.drawings else None
    attribution = Attribution.of(name, parser.spec)
    write = _conllu if asked.output == "conllu" else partial(_json, attribution, drawn)
    options = asked.confidence, asked.k_best, asked.keep
    arguments = PipeArguments(
        asked.input, tasks, *options, asked.language or models.language(wanted)
    )
    return Job(parser, arguments, asked.text, _size(asked), write)


def _conllu(document: Document) -> bytes:
    return document.to_conllu().encode()


def _json(
    attribution: Attribution,
    drawings: Callable[[Sentence], Iterable[schema.Drawing]] | None,
    document: Document,
) -> bytes:
    # A sentence at a time: this JSON is some forty times as long as its text.
    reply, model = io.BytesIO(), attribution.for_document(document).name
    reply.write(b'{"model":%b,"sentences":[' % msgspec.json.encode(model))
    for number, sentence in enumerate(document.sentences):
        drawn = {"drawings": list(drawings(sentence))} if drawings else {}
        reply.write(b"," if number else b"")
        reply.write(msgspec.json.encode(sentence_object(sentence) | drawn))
    reply.write(b'],"notices":%b}' % msgspec.json.encode(all_notices(document)))
    return reply.getvalue()


def _size(asked: schema.ParseRequest) -> int:
    """A short body can ask for a huge reply, so the limit on bodies counts here too."""
    text = asked.text
    length = len(text) if isinstance(text, str) else sum(len(w) + 1 for s in text for w in s)
    factor = (asked.k_best or 1) * (_DRAWING_COST if asked.drawings else 1)
    if length * factor > MAX_BODY_BYTES:
        raise HTTPException(
            413,
            f"with these options the limit is {MAX_BODY_BYTES // factor:,} characters, and the "
            f"text has {length:,}. Send it in parts, or ask for fewer trees or no drawings.",
        )
    if not (asked.confidence or asked.k_best):
        return length * factor
    return length * factor + search_size(_given_lengths(asked), asked.k_best or 1)


def search_size(lengths: Iterable[int], trees: int = 1) -> int:
    """The work, in characters, of confidence and k-best search on sentences of these lengths."""
    size = sum(words**3 for words in lengths) * trees // _CUBED_WORDS_PER_CHARACTER
    if size > MAX_BODY_BYTES // 4:
        raise HTTPException(
            413, "the sentences are too long for confidence or so many trees. Split them."
        )
    return size


def _given_lengths(asked: schema.ParseRequest) -> Iterator[int]:
    """About how many words each sentence has, unless twinarc is to cut them, and so bounds them."""
    if not isinstance(asked.text, str):
        return map(len, asked.text)
    lines = io.StringIO(asked.text, newline=None)
    if asked.input == "conllu":
        return (sum(1 for _ in block) for blank, block in groupby(lines, str.isspace) if not blank)
    if asked.input in ("lines", "tokens"):
        return (len(_WORD.findall(line)) for line in lines)
    return iter(())


def _drawings(sentence: Sentence, tasks: tuple[str, ...]) -> Iterator[schema.Drawing]:
    if sentence.root:
        for rank, tree in enumerate(sentence.alternatives() or [sentence], 1):
            against = sentence if rank > 1 else None
            yield schema.Drawing(UD, rank, svg(tree, graph=UD, against=against))
    for name in [*([ENHANCED] if ENHANCED in tasks else []), *sentence.graphs]:
        yield schema.Drawing(name, 1, svg(sentence, graph=name))
