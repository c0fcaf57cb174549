"""Against a mock Hub on loopback. huggingface_hub reads its settings once, so each is a process."""

import hashlib
import json
import os
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from twinarc.errors import ModelError
from twinarc.model.folder import ModelFolder
from twinarc.model.hub import HubModel

import support

twinarc_output = partial(support.twinarc_output, env=os.environ)
twinarc_error = partial(support.twinarc_error, env=os.environ)
FIRST, SECOND = "1" * 40, "2" * 40
ENGLISH = {file.name: file.read_bytes() for file in ModelFolder.open("en").files()}


def english(**changes):
    return ENGLISH | {
        "model.json": json.dumps(json.loads(ENGLISH["model.json"]) | changes).encode()
    }


SUPPLIER = {f"supplier/{name}": data for name, data in ENGLISH.items()}
REVISIONS = {"main": SECOND, "v1": FIRST, FIRST: FIRST, SECOND: SECOND}
REPOSITORIES = {
    "us/en": ENGLISH | {"training/run.json": b"{}", "README.md": b"Hello"},
    "us/graphs": english(supplier="supplier") | SUPPLIER,
    "us/bert": {"config.json": b"{}"},
    "us/odd": english(networks=["../x"]),
}


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.command, self.path))
        repository, _, rest = self.path[1:].partition("/resolve/")
        revision, _, file = rest.partition("/")
        files = REPOSITORIES.get(repository, {})
        known = {"Repo": files, "Revision": revision in REVISIONS, "Entry": file in files}
        missing = [name for name, found in known.items() if not found]
        refusal = self.server.refusals.get(file)
        data = b"" if missing or refusal else files[file]
        self.send_response(refusal or (404 if missing else 200))
        if missing:
            self.send_header("X-Error-Code", f"{missing[0]}NotFound")
        elif not refusal:
            self.send_header("X-Repo-Commit", REVISIONS[revision])
            self.send_header("ETag", f'"{hashlib.sha256(data).hexdigest()}"')
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        return data

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.refusals = [], {}
        for name in list(os.environ):
            if name.startswith(("HF_", "HUGGING")) or name.lower().endswith(("_proxy", "_offline")):
                monkeypatch.delenv(name)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "cache"))
        monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
        monkeypatch.chdir(tmp_path)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()


def downloads(hub):
    paths = [path for method, path in hub.requests if method == "GET" and "/resolve/" in path]
    return {path.split("/", 5)[5] for path in paths}


def folder_of(model):
    return Path(json.loads(twinarc_output("info", model, "--json"))["path"])


def test_it_fetches_what_parsing_needs_and_then_works_offline(hub, english):
    expected = english("She left.").to_conllu()
    assert twinarc_output("parse", "--model", "hf:us/en", stdin="She left.") == expected
    assert downloads(hub) == set(ENGLISH)

    hub.requests.clear()
    assert folder_of("hf:us/en").name == SECOND
    assert hub.requests == [("HEAD", "/us/en/resolve/main/model.json")]

    hub.shutdown()
    hub.server_close()
    assert twinarc_output("parse", "--model", "hf:us/en", stdin="She left.") == expected


def test_a_revision_brings_every_file_from_one_commit(hub):
    folder = folder_of("hf:us/graphs@v1")
    assert folder.name == FIRST
    assert all((folder / name).is_file() for name in REPOSITORIES["us/graphs"])
    assert {path for _, path in hub.requests if FIRST not in path} == {
        "/us/graphs/resolve/v1/model.json"
    }
    hub.requests.clear()
    assert (folder_of(f"hf:us/graphs@{FIRST}"), hub.requests) == (folder, [])


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        ("hf:us/typo", "has no such model"),
        ("hf:us/en@v9", "has no such revision"),
        ("hf:us/bert", "has no model.json"),
        ("hf:us/a--b", "did not give model.json"),
    ],
)
def test_a_failed_look_up_says_why(hub, model, reason):
    expected = f"{model}: the Hugging Face Hub {reason}"
    assert expected in twinarc_error("info", model)


def test_an_update_that_fails_leaves_the_old_model_for_offline_use(hub, monkeypatch):
    monkeypatch.setitem(REVISIONS, "main", FIRST)
    assert folder_of("hf:us/en").name == FIRST
    monkeypatch.setitem(REVISIONS, "main", SECOND)
    hub.refusals["tags.onnx"] = 403
    assert "Hub refused access (403)" in twinarc_error("info", "hf:us/en")
    with monkeypatch.context() as offline:
        offline.setenv("HF_HUB_OFFLINE", "1")
        assert folder_of("hf:us/en").name == FIRST
    hub.refusals.clear()
    assert folder_of("hf:us/en").name == SECOND
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert folder_of("hf:us/en").name == SECOND


@pytest.mark.parametrize(
    ("status", "reason"), [(403, "refused access (403)"), (500, "did not give model.json")]
)
def test_an_answer_from_the_hub_is_no_network_fault(hub, status, reason):
    hub.refusals["model.json"] = status
    assert reason in twinarc_error("info", "hf:us/en")


def test_offline_with_an_empty_cache(hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert "Hub is out of reach" in twinarc_error("info", "hf:us/en")
    assert hub.requests == []


def test_a_foreign_description_fetches_nothing_more(hub):
    assert "not a plain word" in twinarc_error("info", "hf:us/odd")
    assert downloads(hub) == {"model.json"}


@pytest.mark.parametrize("model", ["runs/typo", "us/en", "us/en@v1"])
def test_a_name_without_the_prefix_makes_no_request(hub, model):
    message = twinarc_error("parse", "--model", model)
    assert f"{model}: no such model" in message
    assert f"hf:{model} " in message
    assert hub.requests == []


def test_what_counts_as_a_hub_model():
    assert not any(map(HubModel.named, ["a/b", "./hf:a/b", Path("hf:a/b")]))
    assert HubModel.named("hf:a/b") == HubModel("hf:a/b", "a/b", "main")
    assert HubModel.named("hf:a/b@refs/pr/1").revision == "refs/pr/1"
    for name in ("hf:", "hf:a", "hf://a/b", "hf:a/b/c", "hf:../b"):
        with pytest.raises(ModelError, match="Write hf:owner/name"):
            HubModel.named(name)
