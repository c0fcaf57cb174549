import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

import twinarc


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
    """Serves ``en``, and the same model as ``second-copy``."""
    link = tmp_path_factory.mktemp("served") / "second-copy"
    link.symlink_to(Path(twinarc.__file__).parent / "models/en")
    with _serving("--model=en", f"--model={link}") as (_, client):
        yield client


@pytest.fixture(scope="session")
def graph_client(graph_model):
    with _serving(f"--model={graph_model}") as (_, client):
        yield client
