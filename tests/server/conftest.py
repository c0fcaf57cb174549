import json
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import sync_playwright

import twinarc

from support import ROOT
from support.page import OFFLINE, PATIENCE, opened, program_path

GRAPH_MODEL = ROOT / "tests/promises/format-1/model"


@contextmanager
def _serving(*arguments, status=0):
    """The real command, on a free port. It must end with ``status``, and log nothing."""
    command = [Path(sys.executable).with_name("twinarc"), "serve", "--port=0", "--threads=2"]
    with subprocess.Popen([*command, *arguments], stderr=subprocess.PIPE, text=True) as process:
        try:
            said = process.stderr.readline()
            address = re.search(r"http://127\.0\.0\.1:\d+", said)
            assert address, said
            with httpx.Client(base_url=address[0], trust_env=False, timeout=120) as client:
                yield process, client
            process.terminate()
            assert process.wait(120) == status
            assert process.stderr.read() == ""
        finally:
            process.kill()


@pytest.fixture(scope="session")
def serving():
    return _serving


@pytest.fixture(scope="session")
def client(tmp_path_factory):
    """Serves ``en``, ``en-fast`` as ``second-copy``, and a toy model with graphs as ``graphs``."""
    folder = tmp_path_factory.mktemp("served")
    (folder / "second-copy").symlink_to(Path(twinarc.__file__).parent / "models/en-fast")
    (folder / "graphs").symlink_to(GRAPH_MODEL)
    models = ("en", folder / "second-copy", folder / "graphs")
    with _serving(*(f"--model={model}" for model in models)) as (_, client):
        yield client


@pytest.fixture(scope="session")
def graphs_only_model(tmp_path_factory):
    """The toy model without its treebank's tasks. Its words come from ``en``."""
    folder = shutil.copytree(GRAPH_MODEL, tmp_path_factory.mktemp("graphs") / "graphs-only")
    spec = json.loads((folder / "model.json").read_bytes())
    spec |= {"tasks": {name: spec["tasks"][name] for name in ("dm", "ucca")}, "segmentation": None}
    (folder / "model.json").write_text(json.dumps(spec))
    return folder


@pytest.fixture(scope="session")
def served_graphs():
    """The parser that ``client`` has as ``graphs``."""
    return twinarc.load(GRAPH_MODEL, threads=1)


@pytest.fixture(scope="module")
def browser():
    """The Chromium that is on PATH."""
    path = program_path("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE, timeout=PATIENCE)


@pytest.fixture
def page(browser, client):
    with opened(browser, client) as page:
        yield page
