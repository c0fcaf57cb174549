"""The command, and what happens on its sockets."""

import json
import signal
import socket
import subprocess
import sys
import time
from http.client import HTTPConnection, HTTPResponse

import pytest

from twinarc.server.guard import MAX_BODY_BYTES

from support import twinarc_error


def connect(client):
    return socket.create_connection((client.base_url.host, client.base_url.port), timeout=120)


def begin(connection, path, *headers):
    connection.sendall(
        "\r\n".join([f"POST {path} HTTP/1.1", "Host: localhost", *headers, "\r\n"]).encode()
    )


def answer(connection):
    response = HTTPResponse(connection)
    response.begin()
    return response.status, response.read().decode()


def wait_until_it_stops_listening(client):
    for _ in range(2400):
        try:
            connect(client).close()
        except ConnectionError:
            return
        time.sleep(0.05)
    pytest.fail("the server still takes connections")


@pytest.mark.parametrize("path", ["/parse", "/process"])
def test_a_large_body_is_refused_before_it_is_sent(client, path):
    with connect(client) as connection:
        begin(connection, path, f"Content-Length: {MAX_BODY_BYTES + 1}")
        status, message = answer(connection)
    assert status == 413
    assert "limit of 4 MiB" in message


def test_a_chunked_body_is_refused_before_it_ends(client):
    with connect(client) as connection:
        begin(connection, "/parse", "Transfer-Encoding: chunked")
        for size in (MAX_BODY_BYTES, 1):
            connection.sendall(b"%x\r\n%s\r\n" % (size, b" " * size))
        assert answer(connection)[0] == 413


def test_a_client_that_sends_all_before_it_reads_still_sees_the_refusal(client):
    connection = HTTPConnection(client.base_url.host, client.base_url.port, timeout=120)
    connection.request("POST", "/process", b" " * 3 * MAX_BODY_BYTES, {"Connection": "close"})
    with connection.getresponse() as response:
        assert response.status == 413


def test_a_chunked_body_at_the_limit_is_read(client):
    body = b'{"text": "Go"}'.ljust(MAX_BODY_BYTES)
    response = client.post("/parse", content=iter([body[:5], body[5:]]))
    assert response.json()["sentences"][0]["text"] == "Go"


def test_an_upload_that_breaks_off_harms_nothing(client):
    with connect(client) as connection:
        begin(connection, "/parse", "Content-Length: 100")
    assert client.get("/health").status_code == 200


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_accepted_work_is_finished_after_a_signal(serving, english, number):
    body = json.dumps({"text": "She left.", "output": "conllu"}).encode()
    with serving() as (process, client), connect(client) as connection:
        begin(connection, "/parse", f"Content-Length: {len(body)}", "Expect: 100-continue")
        assert connection.recv(100).startswith(b"HTTP/1.1 100")
        process.send_signal(number)
        wait_until_it_stops_listening(client)
        connection.sendall(body)
        assert answer(connection) == (200, english("She left.").to_conllu())
        assert process.wait(120) == 0


def test_a_second_ctrl_c_stops_at_once(serving):
    with serving(status=130) as (process, client), connect(client) as connection:
        begin(connection, "/parse", "Content-Length: 100", "Expect: 100-continue")
        assert connection.recv(100).startswith(b"HTTP/1.1 100")
        process.send_signal(signal.SIGINT)
        wait_until_it_stops_listening(client)
        process.send_signal(signal.SIGINT)
        assert connection.recv(100) == b""


def test_a_port_in_use(client):
    message = twinarc_error("serve", "--port", client.base_url.port)
    assert "already in use. Choose another --port." in message


def test_wrong_calls():
    assert "both be served as 'en'" in twinarc_error("serve", "-m", "en", "-m", "a/en", status=2)
    assert "nowhere" in twinarc_error("serve", "--port=0", "--model=nowhere")


def test_without_the_extra_only_serve_fails_and_says_what_to_install():
    program = "import sys; sys.modules['fastapi'] = None; import twinarc.cli; twinarc.cli.main()"
    result = subprocess.run(
        [sys.executable, "-c", program, "serve"], capture_output=True, text=True
    )
    assert result.returncode == 1
    assert "[serve]" in result.stderr
    assert "Traceback" not in result.stderr


def test_exceptions_and_origins_hold_for_every_request(serving, tmp_path):
    (tmp_path / "own.toml").write_text('[lemmas]\nlike = "fancy"\n')
    site = "https://site.example"
    with serving("--exceptions", tmp_path / "own.toml", "--allow-origin", site) as (_, client):
        assert client.get("/models", headers={"Host": "other.example"}).status_code == 403
        client.headers["Origin"] = site
        reply = client.post("/parse", json={"text": "We like it.", "output": "conllu"})
    assert "\tlike\tfancy\t" in reply.text
    assert reply.headers["access-control-allow-origin"] == site


def test_a_framework_finds_the_bundled_semantic_model(serving):
    text = "She wants to sell the old boat."
    with serving() as (_, client):
        reply = client.post("/parse", json={"text": text, "framework": "dm", "confidence": True})
        refused = client.post("/parse", json={"text": text, "framework": "pas"})
        plain = client.post("/parse", json={"text": text})
    (sentence,) = reply.json()["sentences"]
    assert (reply.json()["model"], plain.json()["model"]) == ("en-semantic", "en")
    assert list(sentence["graphs"]) == ["dm"]
    assert all(0.5 < edge["confidence"] <= 1 for edge in sentence["graphs"]["dm"]["edges"])
    assert refused.status_code == 400
    assert "LDC" in refused.text
