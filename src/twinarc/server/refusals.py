"""How a request is refused: in plain text on UDPipe's paths, and otherwise in JSON."""

from __future__ import annotations

import re
from collections.abc import Mapping

from fastapi import Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse
from starlette.exceptions import HTTPException

from twinarc.errors import InputError, TwinarcError
from twinarc.server.batching import Busy

UDPIPE_PATHS = ("/models", "/process")
_INPUT_FLAG = re.compile(r"(say |use )?--input (\w+)")
_PAGE_INPUTS = {"text": "Running text", "tokens": "Words already split", "conllu": "CoNLL-U"}
_UDPIPE_INPUTS = {"text": "the parameter tokenizer", "tokens": "input=horizontal"}


def refusal(
    path: str, status: int, message: str, headers: Mapping[str, str] | None = None
) -> Response:
    if path in UDPIPE_PATHS:
        return PlainTextResponse(message + "\n", status, headers)
    return JSONResponse({"detail": message}, status, headers)


def explained(path: str, error: TwinarcError | Busy) -> str:
    """The error's message, with the command line's ``--input`` put in the terms of this route."""
    if isinstance(error, Busy):
        return "the queue is full. Try again soon."
    message = str(error)
    if isinstance(error, InputError):
        message = f"line {error.line}: {error.message}" if error.line else error.message

    def reworded(flag: re.Match[str]) -> str:
        verb, kind = flag[1] or "", flag[2]
        if path.startswith("/page/"):
            return f"{verb and 'choose '}“{_PAGE_INPUTS.get(kind, kind)}” under Input"
        if path in UDPIPE_PATHS:
            return verb + _UDPIPE_INPUTS.get(kind, f"input={kind}")
        return f'{verb}"input": "{kind}"'

    return _INPUT_FLAG.sub(reworded, message).replace(", or use --encoding", "")


async def refuse(request: Request, error: Exception) -> Response:
    path = request.scope["path"]
    match error:
        case TwinarcError():
            return refusal(path, 400, explained(path, error))
        case Busy():
            return refusal(path, 503, explained(path, error), {"Retry-After": "1"})
        case HTTPException():
            return refusal(path, error.status_code, error.detail, error.headers)
    return refusal(path, 500, "twinarc failed on this request. The server's log has the cause.")
