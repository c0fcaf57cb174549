"""Listening on a port, and serving until a signal says to stop."""

from __future__ import annotations

import asyncio
import ctypes
import errno
import logging
import os
import signal
import socket
import sys
from types import FrameType

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

from twinarc.errors import TwinarcError
from twinarc.server.guard import SILENT_SECONDS

HEADER_SECONDS = 30
_TICKS_BETWEEN_TRIMS = 20  # uvicorn ticks ten times a second


def listen(host: str, port: int) -> socket.socket:
    place = f"cannot listen on {host} port {port}"
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except TypeError:  # what an impossible host name raises
        raise TwinarcError(f"{place}: not a host's name. Choose another --host.") from None
    except OSError as error:
        flag = "--port" if error.errno in (errno.EADDRINUSE, errno.EACCES) else "--host"
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such host"
        raise TwinarcError(f"{place}: {reason}. Choose another {flag}.") from None
    # asyncio sets this only on its own sockets. Without it, a reply may wait 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if hasattr(socket, "TCP_USER_TIMEOUT"):  # a client that stops reading would hold up a shutdown
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, SILENT_SECONDS * 1000)
    return listener


class _Protocol(H11Protocol):
    """Closes a connection whose next header is late. uvicorn itself would wait for ever."""

    _deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._await_header()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._await_header()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

    def _await_header(self) -> None:
        self._stop_waiting()
        if not self.transport.is_closing():
            self._deadline = self.loop.call_later(HEADER_SECONDS, self._close_if_idle)

    def _stop_waiting(self) -> None:
        if self._deadline:
            self._deadline.cancel()

    def _close_if_idle(self) -> None:
        if self.cycle is None or self.cycle.response_complete:
            self.transport.close()


def _return_freed_memory() -> None:
    """glibc keeps what each thread has freed, so batches of changing shape make a process creep."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


class _Server(uvicorn.Server):
    async def on_tick(self, counter: int) -> bool:
        if counter % _TICKS_BETWEEN_TRIMS == 0:
            _return_freed_memory()
        return await super().on_tick(counter)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """uvicorn's own ends a clean stop in failure, and a second Ctrl-C in tracebacks."""
        if self.should_exit and sig == signal.SIGINT:
            os._exit(128 + sig)
        self.should_exit = True


def configuration(app: ASGIApp) -> uvicorn.Config:
    # No access log: a query string holds the user's text.
    return uvicorn.Config(
        app, http=_Protocol, ws="none", lifespan="off", log_level="warning", access_log=False
    )


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Return after SIGTERM or Ctrl-C, once every accepted request has its answer."""
    server = _Server(configuration(app))
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # the client is told
    # From here on, and not only once uvicorn is up, a signal means a clean stop.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)
    host, port = listener.getsockname()[:2]
    address = f"[{host}]" if ":" in host else host
    print(f"Serving at http://{address}:{port}/ (Ctrl-C stops)", file=sys.stderr, flush=True)
    server.run([listener])
