"""Listening on a port, and serving until a signal says to stop."""

from __future__ import annotations

import errno
import logging
import os
import signal
import socket
import sys
from types import FrameType

import uvicorn
from starlette.types import ASGIApp

from twinarc.errors import TwinarcError
from twinarc.server.guard import SILENT_SECONDS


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


class _Server(uvicorn.Server):
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """uvicorn's own ends a clean stop in failure, and a second Ctrl-C in tracebacks."""
        if self.should_exit and sig == signal.SIGINT:
            os._exit(128 + sig)
        self.should_exit = True


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Return after SIGTERM or Ctrl-C, once every accepted request has its answer."""
    # No access log: a query string holds the user's text.
    config = uvicorn.Config(
        app, http="h11", ws="none", lifespan="off", log_level="warning", access_log=False
    )
    server = _Server(config)
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # the client is told
    # From here on, and not only once uvicorn is up, a signal means a clean stop.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)
    host, port = listener.getsockname()[:2]
    address = f"[{host}]" if ":" in host else host
    print(f"Serving at http://{address}:{port}/ (Ctrl-C stops)", file=sys.stderr, flush=True)
    server.run([listener])
