"""While one request holds the server's own parser, others are answered by a worker process."""

import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
from fastapi.testclient import TestClient

import twinarc
from twinarc.model.folder import ModelFolder
from twinarc.server import batching as workers
from twinarc.server.app import create_app


def replies(client):
    sent = [
        client.post("/parse", json={"text": "She left. Go!", "k_best": 2, "drawings": True}),
        client.post("/parse", json={"text": "1\tbroken", "input": "conllu"}),
        client.get("/process", params={"data": "She  left.", "tokenizer": "ranges", "parser": ""}),
    ]
    return [(reply.status_code, reply.text) for reply in sent]


def test_a_worker_gives_the_same_replies_and_is_replaced_if_it_dies(monkeypatch):
    parser = twinarc.load("en-fast", threads=2)
    holding, release, answers = threading.Event(), threading.Event(), workers.answers
    others = set(psutil.Process().children())

    def children():
        return set(psutil.Process().children()) - others

    def held(batch):
        holding.set()
        assert release.wait(600)
        return answers(batch)

    with workers.Workers(1) as own, ThreadPoolExecutor(1) as caller:
        app = create_app({"en-fast": parser}, own.answers)
        client = TestClient(app, base_url="http://127.0.0.1")
        expected = replies(client)
        assert [status for status, _ in expected] == [200, 400, 200]
        assert not children()

        monkeypatch.setattr(workers, "answers", held)
        first = caller.submit(client.post, "/parse", json={"text": "Hold on."})
        try:
            assert holding.wait(600)
            assert replies(client) == expected
            for _ in range(2):
                (child,) = children()
                child.kill()
                assert replies(client) == expected
        finally:
            release.set()
        assert first.result().status_code == 200
    assert not children()


def test_replies_outlast_a_replaced_model(tmp_path):
    ModelFolder.open("en-fast").copy_to(model := tmp_path / "model")
    parser = twinarc.load(model, threads=2)
    with workers.Workers(1) as own:
        client = TestClient(create_app({"m": parser}, own.answers), base_url="http://127.0.0.1")
        expected = replies(client)
        with own._parsing_here:
            ModelFolder.open("en").copy_to(model)
            assert replies(client) == expected
