"""How a request is refused: in plain text on UDPipe's paths, and otherwise in JSON."""

from __future__ import annotations

from collections.abc import Mapping

from fastapi import Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse
from starlette.exceptions import HTTPException

from twinarc.errors import InputError, TwinarcError
from twinarc.server.batching import Busy

UDPIPE_PATHS = ("/models", "/process")


def refusal(
    path: str, status: int, message: str, headers: Mapping[str, str] | None = None
) -> Response:
    if path in UDPIPE_PATHS:
        return PlainTextResponse(message + "\n", status, headers)
    return JSONResponse({"detail": message}, status, headers)


async def refuse(request: Request, error: Exception) -> Response:
    path = request.scope["path"]
    match error:
        case InputError(line=int()):
            return refusal(path, 400, f"line {error.line}: {error.message}")
        case TwinarcError():
            return refusal(path, 400, str(error))
        case Busy():
            return refusal(path, 503, "the queue is full. Try again soon.", {"Retry-After": "1"})
        case HTTPException():
            return refusal(path, error.status_code, error.detail, error.headers)
    return refusal(path, 500, "twinarc failed on this request. The server's log has the cause.")
