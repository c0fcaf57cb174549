"""twinarc's own routes: ``/parse`` and ``/health``."""

from __future__ import annotations

import codecs
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import TypeVar

import msgspec
from fastapi import APIRouter, HTTPException, Request, Response

import twinarc
from twinarc.errors import UsageError
from twinarc.jobs.outputs import tasks_for_rows
from twinarc.model.spec import UD
from twinarc.parser import Parser
from twinarc.rows import RowKind
from twinarc.server import schema
from twinarc.server.batching import Batcher, Job, PipeArguments
from twinarc.server.guard import MAX_BODY_BYTES
from twinarc.server.json_replies import Replies
from twinarc.server.models import Attribution, Models
from twinarc.tasks.graphs.enhanced import ENHANCED

Body = TypeVar("Body")

_DRAWING_COST = 10  # a reply with drawings is about this many times as large
_CUBED_WORDS_PER_CHARACTER = 5000  # marginals and k-best search take time with the cube
_TEXT_COST = 16  # in characters, for each of several texts, which may be empty
_NOTICES_IN_HEADER = 3
_WORD = re.compile(r"\w+|\S")
_MEDIA_TYPES = {"json": "application/json", "conllu": "text/plain"}


def routes(models: Models, batcher: Batcher) -> APIRouter:
    router = APIRouter(tags=["twinarc"])

    @router.post("/parse", openapi_extra=schema.parse_operation())
    async def parse(request: Request) -> Response:
        """Words, tags, trees, entities, triples and graphs, as from `twinarc parse`."""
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
        is_list_of_texts = str(error).endswith("got `str` - at `$.text[0]`")
        advice = " For several texts, send `texts`." if is_list_of_texts else ""
        raise UsageError(f"{error!s:.200}.{advice} /openapi.json describes the fields.") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise UsageError(f'{error}. Send JSON in UTF-8, such as {{"text": "Go!"}}.') from None


def _job(asked: schema.ParseRequest, models: Models) -> Job:
    texts, ids = _texts(asked)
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
    rows = (asked.rows,) if isinstance(asked.rows, str) else tuple(dict.fromkeys(asked.rows or ()))
    tasks = _tasks_for_rows(asked, rows, parser, tasks) if rows else tasks
    drawn, has_own_ids = tasks if asked.drawings else None, asked.input == "conllu"
    replies = Replies(Attribution.of(name, parser.spec), ids, rows, drawn, has_own_ids)
    write = replies.conllu if asked.output == "conllu" else replies.json
    options = asked.confidence, asked.k_best, asked.keep
    arguments = PipeArguments(
        asked.input, tasks, *options, asked.language or models.language(wanted)
    )
    return Job(parser, arguments, texts, _size(asked, texts), write)


def _texts(asked: schema.ParseRequest) -> tuple[list[schema.Text], list[str] | None]:
    """The request's texts and, if it has ``texts``, their ids. One with none gets its number."""
    if asked.texts is msgspec.UNSET and asked.text is not msgspec.UNSET:
        return [asked.text], None
    if asked.texts is msgspec.UNSET or asked.text is not msgspec.UNSET:
        raise UsageError('give either `text` or `texts`, as in {"texts": ["Go!", "Stop."]}.')
    given = [t if isinstance(t, schema.Record) else schema.Record(t) for t in asked.texts]
    # As in a file, a bare number could be another record's id.
    prefix = "" if all(record.id is None for record in given) else "texts:"
    ids = [f"{prefix}{n}" if r.id is None else str(r.id) for n, r in enumerate(given, 1)]
    return [record.text or "" for record in given], ids


def _tasks_for_rows(
    asked: schema.ParseRequest, rows: tuple[RowKind, ...], parser: Parser, tasks: tuple[str, ...]
) -> tuple[str, ...]:
    has_graph = asked.framework not in (None, "", UD, ENHANCED)
    if asked.output == "conllu" or asked.drawings or asked.k_best or has_graph:
        raise UsageError("rows come as JSON, with one tree a sentence, and no graphs or drawings.")
    if asked.confidence and "words" not in rows:
        raise UsageError("only rows of words can hold confidence.")
    parser.job(tasks, {})  # which refuses a task that the model lacks
    needed = {task for kind in rows for task in tasks_for_rows(parser.spec, tasks, kind)}
    return tuple(task for task in tasks if task in needed)


def _size(asked: schema.ParseRequest, texts: Sequence[schema.Text]) -> int:
    """A short body can ask for a huge reply, so the limit on bodies counts here too."""
    length = sum(map(_length, texts)) + _TEXT_COST * len(texts[1:])
    factor = (asked.k_best or 1) * (_DRAWING_COST if asked.drawings else 1)
    if length * factor > MAX_BODY_BYTES:
        raise HTTPException(
            413,
            f"with these options the limit is {MAX_BODY_BYTES // factor:,} characters, and the "
            f"text has {length:,}. Send it in parts, or ask for fewer trees or no drawings.",
        )
    if not (asked.confidence or asked.k_best):
        return length * factor
    lengths = (words for text in texts for words in _given_lengths(text, asked.input))
    return length * factor + search_size(lengths, asked.k_best or 1)


def _length(text: schema.Text) -> int:
    return len(text) if isinstance(text, str) else sum(len(w) + 1 for s in text for w in s)


def search_size(lengths: Iterable[int], trees: int = 1) -> int:
    """The work, in characters, of confidence and k-best search on sentences of these lengths."""
    size = sum(words**3 for words in lengths) * trees // _CUBED_WORDS_PER_CHARACTER
    if size > MAX_BODY_BYTES // 4:
        raise HTTPException(
            413, "the sentences are too long for confidence or so many trees. Split them."
        )
    return size


def _given_lengths(text: schema.Text, kind: str) -> Iterator[int]:
    """About how many words each sentence has, unless twinarc is to cut them, and so bounds them."""
    if not isinstance(text, str):
        return map(len, text)
    lines = io.StringIO(text, newline=None)
    if kind == "conllu":
        return (sum(1 for _ in block) for blank, block in groupby(lines, str.isspace) if not blank)
    if kind in ("lines", "tokens"):
        return (len(_WORD.findall(line)) for line in lines)
    return iter(())
