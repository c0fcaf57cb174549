"""UDPipe's REST protocol: ``/models`` and ``/process``."""

from __future__ import annotations

import asyncio
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from functools import partial

import msgspec
from fastapi import APIRouter, Request, Response

from twinarc.document import Document
from twinarc.errors import UsageError
from twinarc.evaluation.validation import treebank_labels
from twinarc.formats.inputs import InputKind
from twinarc.model.spec import TOKENS
from twinarc.parser import Parser
from twinarc.server import forms, schema
from twinarc.server import udpipe_formats as formats
from twinarc.server.batching import Batcher, Job, PipeArguments, all_notices
from twinarc.server.json_api import notice_header
from twinarc.server.models import Attribution, Models

_STEP_TASKS = {"tokenizer": (TOKENS,), "tagger": ("tags", "lemmas"), "parser": ("tree",)}
_INPUTS: dict[str, InputKind] = {
    "conllu": "conllu",
    "horizontal": "tokens",
    "vertical": "tokens",
    "generic_tokenizer": "text",
}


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
        result = await batcher.run(job)
        return Response(result, 200, notice_header(job.notices), "application/json")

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
    input_format, layout = _input_format(parameters)
    kind = _INPUTS[input_format]
    if kind == "text" and "presegmented" in layout:
        kind = "lines"
    given: str | Document = formats.without_last_comments(text) if kind == "conllu" else text
    if kind == "tokens":
        given = formats.read_words(text, vertical=input_format == "vertical")
    write = partial(_reply, Attribution.of(name, parser.spec), kind, layout, _writer(parameters))
    language = models.language(parameters.get("model"))
    arguments = PipeArguments(kind, _tasks(parameters, parser), language=language)
    return Job(parser, arguments, [given], len(text), write)


def _reply(
    attribution: Attribution,
    kind: InputKind,
    layout: list[str],
    writer: formats.Writer,
    documents: Sequence[Document],
) -> bytes:
    (document,) = documents
    if kind not in ("tokens", "conllu"):
        formats.record_layout(document, layout)
    if kind != "conllu" and document.sentences:
        document.sentences[0].comments.insert(0, "# newdoc")
    result = "".join(writer(document))
    model = attribution.for_document(document)
    notices = all_notices(document) or msgspec.UNSET
    return msgspec.json.encode(schema.Processed(model.name, model.links, result, notices))


def _input_format(parameters: Mapping[str, str]) -> tuple[str, list[str]]:
    """The name of the input's format, and its options. A tokenizer goes before ``input``."""
    if "tokenizer" in parameters:
        return "generic_tokenizer", _option_names(parameters["tokenizer"])
    return _named_format(_INPUTS, parameters.get("input"), "input")


def _writer(parameters: Mapping[str, str]) -> formats.Writer:
    name, options = _named_format(formats.WRITERS, parameters.get("output"), "output")
    variants = (formats.WRITER_VARIANTS.get((name, option)) for option in options)
    return next(filter(None, variants), formats.WRITERS[name])


def _named_format(known: Collection[str], given: str | None, role: str) -> tuple[str, list[str]]:
    """Split ``NAME=OPTIONS``. The default is CoNLL-U."""
    name, _, rest = (given or "conllu").partition("=")
    options = _option_names(rest)
    if name not in known or (name == "conllu" and "v1" in options):
        choices = ", ".join(known)
        raise UsageError(f"twinarc has no {role} format {given!r:.80}. Choose from: {choices}.")
    return name, options


def _option_names(options: str) -> list[str]:
    """The names in ``a;b=value``. As in UDPipe, one that nothing looks for is ignored."""
    return [option.partition("=")[0] for option in options.split(";")]


def _tasks(parameters: Mapping[str, str], parser: Parser) -> tuple[str, ...]:
    tasks: list[str] = []
    for step in ("tagger", "parser"):
        if parameters.get(step, "none") == "none":
            continue
        if step not in _steps(parser):
            raise UsageError(f"this model has no {step}. /models lists what each one has.")
        tasks += [task for task in _STEP_TASKS[step] if task in parser.tasks]
    return tuple(tasks) or (TOKENS,)
