"""The same inputs through every door: the command, Python, the server and Ray.

Each door gives, for each input, its CoNLL-U, the messages of its errors, and its notices.
"""

import json
import re
import warnings
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

import twinarc
from twinarc.engine.request import MAX_SENTENCE_WORDS
from twinarc.jobs import running
from twinarc.server.app import create_app
from twinarc.server.batching import Workers

from support import rows, run_twinarc
from support.ray import ray_environment

MODEL = "en-fast"
INPUTS = {
    "prose.txt": "She gave me a book. I didn't\r\nread it.\n\nA cafe\u0301 and 👩‍👩‍👧\n\nGo!",
    "foreign.txt": "Der Hund hat gestern im Garten gespielt.",
    "stale.conllu": rows("1 Go _ _ _ _ 0 root 0:root", "2 on _ _ _ _ 1 advmod 1:obj"),
    "broken.conllu": rows("1 Fine") + rows("1 a", "3 b"),
    "cycle.conllu": rows("1 Fine") + rows("1 a _ _ _ _ 2", "2 b _ _ _ _ 1"),
    "long.conllu": rows("1 Fine") + rows(*(f"{n + 1} a" for n in range(MAX_SENTENCE_WORDS + 1))),
}
ERRORS = {"broken.conllu": "ID 3", "cycle.conllu": "own ancestor", "long.conllu": "over the limit"}
NOTICES = {"foreign.txt": "another language (de)", "stale.conllu": "DEPS contradicts"}


def kind(name):
    return "conllu" if name.endswith(".conllu") else "text"


def unplaced(message):
    """A message with only its line, since each door has its own names for inputs and options."""
    place = r"^(warning: )?(\S+\.(txt|conllu):? ?|the text |item 0, line |line )?"
    return re.sub(place, "", message).replace('"input": "text"', "--input text")


def said(stderr, name):
    return [unplaced(line) for line in stderr.decode().splitlines() if name in line]


def command(threads):
    def door():
        for name in INPUTS:
            options = ["-m", MODEL, "--keep", "--on-error", "skip", "--threads", threads]
            result = run_twinarc("parse", name, *options)
            yield result.stdout.decode(), said(result.stderr, name)

    return door


def pipe(threads, processes=None):
    def door():
        parser = twinarc.load(MODEL, threads=threads)
        for name, text in INPUTS.items():
            errors, options = [], {"input": kind(name), "keep": True, "processes": processes}
            with warnings.catch_warnings(record=True, action="always") as caught:
                (document,) = parser.pipe([text], on_error=errors.append, **options)
            assert [str(warning.message) for warning in caught] == document.notices
            notices = [f"{s.line}: {notice}" for s in document.sentences for notice in s.notices]
            messages = [*map(str, errors), *document.notices, *notices]
            yield document.to_conllu(), list(map(unplaced, messages))

    return door


def server(*, busy):
    def door():
        with Workers(1) as workers, warnings.catch_warnings(action="ignore"):
            if busy:
                workers._parsing_here.acquire()
            app = create_app({MODEL: twinarc.load(MODEL, threads=1)}, workers.answers)
            client = TestClient(app, base_url="http://127.0.0.1")
            for name, text in INPUTS.items():
                asked = {"text": text, "input": kind(name), "keep": True}
                reply = client.post("/parse", json=asked | {"output": "conllu"})
                if reply.status_code == 400:
                    yield None, [unplaced(reply.json()["detail"])]
                    continue
                notices = json.loads(reply.headers.get("Twinarc-Notices", "[]"))
                assert client.post("/parse", json=asked).json()["notices"] == notices
                yield reply.text, list(map(unplaced, notices))

    return door


def ray():
    pytest.importorskip("ray")
    with ray_environment():
        options = ["-m", MODEL, "--keep", "--on-error", "skip", "--threads", 1, "-o", "out"]
        result = run_twinarc("parse", "--ray", *INPUTS, *options)
    for name in INPUTS:
        yield Path("out", name).with_suffix(".conllu").read_text(), said(result.stderr, name)


DOORS = {
    "command in processes": command(2),
    "pipe": pipe(1),
    "pipe on threads": pipe(3),
    "pipe in processes": pipe(1, 2),
    "server": server(busy=False),
    "server's worker": server(busy=True),
    "ray": ray,
}


# The quick tier cannot skip from the thread that starts the server's worker.
@pytest.mark.parametrize(
    "door", [pytest.param(d, marks=[pytest.mark.slow] if "worker" in d else []) for d in DOORS]
)
def test_every_door_gives_the_same_results_errors_and_notices(door, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in INPUTS.items():
        Path(name).write_bytes(text.encode())
    expected = list(command(1)())
    for name, (_, messages) in zip(INPUTS, expected, strict=True):
        wanted = (ERRORS | NOTICES).get(name)
        assert [wanted in message for message in messages] == ([True] if wanted else [])
    if "server" in door:  # it refuses a request whole, where the others can skip a sentence
        expected = [
            (None if n in ERRORS else out, m) for n, (out, m) in zip(INPUTS, expected, strict=True)
        ]
    monkeypatch.setattr(running, "SHARD_CHARACTERS", 16)
    assert list(DOORS[door]()) == expected
