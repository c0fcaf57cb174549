"""The queues, with a parser that is held still so that every order of events is certain."""

import asyncio
import threading

import httpx
import pytest

from twinarc.server import batching, guard
from twinarc.server.app import create_app

HOLD = "Hold on."


class HeldParser:
    """Records its batches. It waits for ``release`` on ``HOLD``, and has a bug on ``Crash``."""

    def __init__(self, parser):
        self.spec, self.tasks, self.threads = parser.spec, parser.tasks, 1
        self.languages, self.batches = parser.languages, []
        self.holding, self.release = threading.Event(), threading.Event()
        self._parser = parser

    def in_language(self, _):
        return self

    def pipe(self, texts, **keywords):
        self.batches.append([text.strip() for text in texts])
        if HOLD in self.batches[-1]:
            self.holding.set()
            assert self.release.wait(120)
        if "Crash" in texts:
            raise ZeroDivisionError
        return self._parser.pipe(texts, **keywords)


@pytest.fixture
def held(english):
    parser = HeldParser(english)
    yield parser
    parser.release.set()


def run(held, scenario, hold=HOLD):
    """Play ``scenario(send)`` while a first request occupies a worker, then gather what it sent."""

    async def play():
        transport = httpx.ASGITransport(create_app({"en": held}), raise_app_exceptions=False)
        async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1") as client:

            async def send(text, **fields):
                body = {"text": text, "output": "conllu", **fields}
                request = asyncio.create_task(client.post("/parse", json=body))
                await settle()
                return request

            first = await send(hold)
            assert await asyncio.to_thread(held.holding.wait, 120)
            requests = await scenario(send)
            held.release.set()
            assert (await first).status_code == 200
            return await asyncio.gather(*requests)

    return asyncio.run(play())


async def settle():
    """Let every task run until it waits for something outside the event loop."""
    for _ in range(100):
        await asyncio.sleep(0)


def test_waiting_requests_of_one_kind_share_a_batch(held, english):
    async def scenario(send):
        return [await send("One."), await send("Two", input="lines"), await send("Three.")]

    responses = run(held, scenario)
    assert held.batches == [[HOLD], ["One.", "Three."], ["Two"]]
    assert [r.text for r in responses] == [
        english(t).to_conllu() for t in ("One.", "Two", "Three.")
    ]


def test_no_request_sways_the_language_of_another(held):
    async def scenario(send):
        return [await send(text, **named) for named in ({}, {"language": "en"}) for text in "AB"]

    held.languages = ("en", "de")
    run(held, scenario)
    assert held.batches == [[HOLD], ["A"], ["B"], ["A", "B"]]


def test_a_fault_is_its_own_requests_alone(held, english):
    texts = ["One", "a " * 3001, "Two", "Crash", "Three"]

    async def scenario(send):
        return [await send(text, input="tokens") for text in texts]

    responses = run(held, scenario)
    assert len(held.batches[1]) == len(texts)
    assert [response.status_code for response in responses] == [200, 400, 200, 500, 200]
    assert [r.text for r in responses[::2]] == [
        english(t, input="tokens").to_conllu() for t in texts[::2]
    ]
    assert "log" in responses[3].json()["detail"]


def test_a_full_queue_refuses_at_once_and_keeps_what_it_has(held, monkeypatch):
    monkeypatch.setattr(batching, "MAX_WAITING", 2)

    async def scenario(send):
        requests = [await send(text) for text in ("One", "Two", "Three")]
        assert [request.done() for request in requests] == [False, False, True]
        return requests

    responses = run(held, scenario)
    assert [response.status_code for response in responses] == [200, 200, 503]
    assert responses[2].headers["retry-after"] == "1"


def test_a_short_request_does_not_wait_for_a_long_one(held):
    async def scenario(send):
        short = await send("Go.")
        await short
        return [short]

    (response,) = run(held, scenario, hold=HOLD + " " * batching.BATCH_CHARACTERS)
    assert response.status_code == 200


async def post(app, body, more_body=False):
    """A bare request: the queue of what the client sends, what the app sent, and the app's task."""
    incoming, sent = asyncio.Queue(), []
    incoming.put_nowait({"type": "http.request", "body": body.encode(), "more_body": more_body})
    scope = {"type": "http", "method": "POST", "path": "/parse", "headers": [], "query_string": b""}

    async def send(message):
        sent.append(message)

    task = asyncio.create_task(app(scope, incoming.get, send))
    await settle()
    return incoming, sent, task


def test_the_work_of_a_client_that_leaves_is_dropped(held, monkeypatch):
    monkeypatch.setattr(batching, "MAX_WAITING", 1)
    app = create_app({"en": held})

    async def play():
        *_, first = await post(app, f'{{"text": "{HOLD}"}}')
        assert await asyncio.to_thread(held.holding.wait, 120)
        incoming, _, leaving = await post(app, '{"text": "Gone."}')
        incoming.put_nowait({"type": "http.disconnect"})
        await leaving
        *_, staying = await post(app, '{"text": "Here."}')
        held.release.set()
        await asyncio.gather(first, staying)

    asyncio.run(play())
    assert held.batches == [[HOLD], ["Here."]]


def test_a_stalled_upload_is_given_up(held, monkeypatch):
    monkeypatch.setattr(guard, "SILENT_SECONDS", 0)

    async def play():
        incoming, sent, request = await post(create_app({"en": held}), "{", more_body=True)
        incoming.put_nowait({"type": "http.disconnect"})
        await request
        return sent[0]["status"]

    assert asyncio.run(play()) == 408
