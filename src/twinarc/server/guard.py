"""What every request passes through: who may send it, limits on its body, and reply headers."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from contextlib import suppress

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from twinarc.server.access import Access
from twinarc.server.refusals import refusal

MAX_BODY_BYTES = 4 * 2**20  # as in UDPipe
SILENT_SECONDS = 30  # a stalled upload would otherwise hold up a shutdown for ever
_LINGER_SECONDS = 5
_PART_BYTES = 2**18
_TOO_LARGE = (
    f"the request is over the limit of {MAX_BODY_BYTES // 2**20} MiB. "
    "Send the text in parts, or use twinarc parse."
)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Reads the whole body before ``app`` runs, and cancels ``app`` if the client leaves."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":  # which is no request, and has no headers
            await self._app(scope, receive, send)
            return

        async def reply(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            for part in _in_parts(message):
                await send(part)

        with suppress(ClientDisconnect):
            try:
                if objection := self._access.objection(scope):
                    raise HTTPException(403, objection)
                body = await _body(scope, receive)
            except HTTPException as error:
                await _refuse_unread(scope, receive, reply, error)
            else:
                await self._answer(scope, body, receive, reply)

    async def _answer(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        replay = asyncio.Queue[Message]()
        replay.put_nowait({"type": "http.request", "body": body})
        answering = asyncio.ensure_future(self._app(scope, replay.get, send))
        leaving = asyncio.ensure_future(receive())
        leaving.add_done_callback(lambda _: answering.cancel())
        with suppress(asyncio.CancelledError):
            await answering


def _in_parts(message: Message) -> Iterator[Message]:
    """The server would copy a long body whole, twice over."""
    body = message.get("body", b"")
    *earlier, last = range(0, len(body) or 1, _PART_BYTES)
    for start in earlier:
        yield {**message, "body": body[start : start + _PART_BYTES], "more_body": True}
    yield {**message, "body": body[last:]} if earlier else message


async def _body(scope: Scope, receive: Receive) -> bytes:
    if int(Headers(scope=scope).get("content-length", 0)) > MAX_BODY_BYTES:
        raise HTTPException(413, _TOO_LARGE)
    body = bytearray()
    try:
        async with asyncio.timeout(SILENT_SECONDS) as silence:
            async for chunk in Request(scope, receive).stream():
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    raise HTTPException(413, _TOO_LARGE)
                silence.reschedule(asyncio.get_running_loop().time() + SILENT_SECONDS)
    except TimeoutError:
        raise HTTPException(408, "the request's body stopped arriving. Send it again.") from None
    return bytes(body)


async def _refuse_unread(scope: Scope, receive: Receive, send: Send, error: HTTPException) -> None:
    response = refusal(scope["path"], error.status_code, error.detail, {"Connection": "close"})
    start = {"status": response.status_code, "headers": response.raw_headers}
    await send({"type": "http.response.start", **start})
    await send({"type": "http.response.body", "body": response.body, "more_body": True})
    # Closing on a client that is still sending would show it a reset in place of the message.
    with suppress(TimeoutError):
        async with asyncio.timeout(_LINGER_SECONDS):
            while (await receive()).get("more_body"):
                pass
    await send({"type": "http.response.body"})
