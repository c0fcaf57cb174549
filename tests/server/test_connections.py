"""Connections that never finish a header, on a server in this process that waits only briefly."""

import socket
import threading
from http.client import HTTPResponse

import pytest
import uvicorn
from fastapi import Request, Response

from twinarc.server import running

REQUEST = b"POST / HTTP/1.1\r\nHost: x\r\nContent-Length: 2\r\n\r\n"


async def echo(scope, receive, send):
    await Response(await Request(scope, receive).body())(scope, receive, send)


@pytest.fixture
def connect(monkeypatch):
    monkeypatch.setattr(running, "HEADER_SECONDS", 0.2)
    config = running.configuration(echo)
    config.timeout_keep_alive = 600
    server = uvicorn.Server(config)
    with running.listen("127.0.0.1", 0) as listener:
        address = listener.getsockname()
        thread = threading.Thread(target=server.run, args=[[listener]])
        yield lambda: socket.create_connection(address, timeout=120), thread.start
        server.should_exit = True
        thread.join()


def reply(connection):
    response = HTTPResponse(connection)
    response.begin()
    return response.read()


def test_late_headers_end_a_connection_and_a_slow_body_does_not(connect):
    opened, start = connect
    with opened() as slow, opened() as answered, opened() as half, opened() as silent:
        # All is sent before the server starts, so that a slow machine cannot make it late.
        slow.sendall(REQUEST)
        answered.sendall(REQUEST + b"ok" + REQUEST[:20])
        half.sendall(REQUEST[:20])
        start()
        assert reply(answered) == b"ok"
        assert answered.recv(1) == half.recv(1) == silent.recv(1) == b""
        slow.sendall(b"ok")
        assert reply(slow) == b"ok"
