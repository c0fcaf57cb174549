"""``pytest --quick``: the tests that need only the bundled models and this one process.

The rules are below. A test that passes them all and still takes seconds gets the mark ``slow``.
"""

import re
import subprocess
from pathlib import Path

import pytest

# Beside the files at the top of tests/. The other folders train, serve, or run whole pages.
_FOLDERS = {"backends", "bundled", "cli", "decode", "formats", "jobs", "phrases", "tasks"}
_TESTS = Path(__file__).resolve().parent
_SLOW_MODULE = re.compile(  # it imports a large library, or reads a pack
    r"^(import|from) (torch|spacy|ray|twinarc\.(nn|training))\b|\"packs/", re.MULTILINE
)
_TRAINING_FIXTURE = "toy_encoder"  # every toy model is trained from it


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="Run only the quick tier.")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: left out of the quick tier")


def pytest_ignore_collect(collection_path, config):
    if not config.getoption("quick"):
        return None
    if collection_path.suffix == ".py" and _SLOW_MODULE.search(collection_path.read_text("utf-8")):
        return True
    is_folder = collection_path.is_dir() and collection_path.parent == _TESTS
    return True if is_folder and collection_path.name not in _FOLDERS else None


def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        config.hook.pytest_deselected(items=[item for item in items if _is_slow(item)])
        items[:] = [item for item in items if not _is_slow(item)]


def _is_slow(item):
    reads_corpora = any("shared" in m.kwargs.get("reason", "") for m in item.iter_markers("skipif"))
    is_marked = item.get_closest_marker("slow") is not None
    return _TRAINING_FIXTURE in item.fixturenames or reads_corpora or is_marked


@pytest.fixture(autouse=True)
def _one_process(request, monkeypatch):
    """Skip a test that starts a process, which spends a second on its imports."""

    def skip(*arguments, **options):
        pytest.skip("starts a process")

    if request.config.getoption("quick"):
        monkeypatch.setattr(subprocess, "run", skip)
        monkeypatch.setattr(subprocess, "Popen", skip)
