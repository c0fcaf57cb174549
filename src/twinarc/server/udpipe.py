"""UDPipe's REST protocol: ``/models`` and ``/process``."""

from __future__ import annotations

import asyncio
import re
import unicodedata
from collections.abc import Collection, Mapping
from functools import partial

import msgspec
from fastapi import APIRouter, Request, Response

from twinarc.document import Document
from twinarc.errors import UsageError
from twinarc.evaluation.validation import treebank_labels
from twinarc.formats.inputs import InputKind
from twinarc.model.spec import TOKENS
from twinarc.runtime.parser import Parser
from twinarc.server import forms, schema
from twinarc.server import udpipe_formats as formats
from twinarc.server.batching import Batcher, Job, PipeArguments
from twinarc.server.models import Models

_STEP_TASKS = {"tokenizer": (TOKENS,), "tagger": ("tags", "lemmas"), "parser": ("tree",)}
_TOKENIZER_OPTIONS = ("normalized_spaces", "presegmented", "ranges")
_INPUTS: dict[str, InputKind] = {
    "conllu": "conllu",
    "conllu=v2": "conllu",
    "horizontal": "tokens",
    "vertical": "tokens",
    "generic_tokenizer": "text",
}
# A step is on by its presence, but clients often give it a value that says so.
_ON = ("", "1", "yes", "true", "on", "default")
_URL = re.compile(r"https?://[^\s)]+")


def routes(models: Models, batcher: Batcher) -> APIRouter:
    router = APIRouter(tags=["UDPipe"])
    listing = schema.ModelList(
        models={name: _steps(parser) for name, parser in models.parsers.items()},
        default_model=models.default,
        tasks={name: list(parser.tasks) for name, parser in models.parsers.items()},
        graphs={name: list(parser.spec.graph_tasks) for name, parser in models.parsers.items()},
        languages={name: sorted(parser.languages) for name, parser in models.parsers.items()},
        labels={name: dict(treebank_labels(p.spec)) for name, p in models.parsers.items()},
    )

    async def list_models() -> Response:
        """The models that the server was started with."""
        return Response(msgspec.json.encode(listing), media_type="application/json")

    async def process(request: Request) -> Response:
        """Run the steps that are present. Parameters come in the query string or a form."""
        query, content_type = request.scope["query_string"], request.headers.get("content-type")
        body = await request.body()
        # Unquoting megabytes takes long enough to hold up other requests.
        job = await asyncio.to_thread(
            lambda: _job(forms.parameters(query, content_type, body), models)
        )
        return Response(await batcher.run(job), media_type="application/json")

    for method in ("GET", "POST"):
        add = partial(router.add_api_route, methods=[method])
        add("/models", list_models, openapi_extra=schema.returning(schema.ModelList))
        add("/process", process, openapi_extra=schema.process_operation(method))
    return router


def _steps(parser: Parser) -> list[str]:
    return [step for step, tasks in _STEP_TASKS.items() if set(tasks) & set(parser.tasks)]


def _job(parameters: Mapping[str, str], models: Models) -> Job:
    if "data" not in parameters:
        raise UsageError("the parameter 'data' is required.")
    name, parser = models.find(parameters.get("model"))
    text = unicodedata.normalize("NFC", parameters["data"])
    kind, layout = _reading(parameters)
    given: str | Document = formats.without_last_comments(text) if kind == "conllu" else text
    if kind == "tokens":
        given = formats.read_words(text, vertical=parameters["input"] == "vertical")
    output = _one_of(formats.WRITERS, parameters.get("output") or "conllu", "output format")
    links = _URL.findall(" ".join(parser.spec.card.credits))
    write = partial(_reply, name, links, kind, layout, output)
    language = models.language(parameters.get("model"))
    arguments = PipeArguments(kind, _tasks(parameters, parser), language=language)
    return Job(parser, arguments, given, len(text), write)


def _reply(
    model: str,
    links: list[str],
    kind: InputKind,
    layout: list[str],
    output: str,
    document: Document,
) -> bytes:
    if kind not in ("tokens", "conllu"):
        formats.record_layout(document, layout)
    if kind != "conllu" and document.sentences:
        document.sentences[0].comments.insert(0, "# newdoc")
    result = "".join(formats.WRITERS[output](document))
    return msgspec.json.encode(schema.Processed(model, links, result))


def _reading(parameters: Mapping[str, str]) -> tuple[InputKind, list[str]]:
    """The kind of input, and the tokenizer's options."""
    given = parameters.get("tokenizer")
    if given is None:
        named = parameters.get("input") or "conllu"
        if not named.startswith("generic_tokenizer="):
            return _INPUTS[_one_of(_INPUTS, named, "input format")], []
        given = named.partition("=")[2]
    names = [item.partition("=")[0] for item in given.split(";") if item.lower() not in _ON]
    options = [_one_of(_TOKENIZER_OPTIONS, name, "tokenizer option") for name in names]
    return "lines" if "presegmented" in options else "text", options


def _tasks(parameters: Mapping[str, str], parser: Parser) -> tuple[str, ...]:
    tasks: list[str] = []
    for step in ("tagger", "parser"):
        value = parameters.get(step, "none")
        if value == "none":
            continue
        if value.lower() not in _ON:
            raise UsageError(f"twinarc has no {step} option {value!r:.80}. Leave the value empty.")
        if step not in _steps(parser):
            raise UsageError(f"this model has no {step}. /models lists what each one has.")
        tasks += [task for task in _STEP_TASKS[step] if task in parser.tasks]
    return tuple(tasks) or (TOKENS,)


def _one_of(known: Collection[str], given: str, what: str) -> str:
    if given not in known:
        raise UsageError(f"twinarc has no {what} {given!r:.80}. Choose from: {', '.join(known)}.")
    return given
