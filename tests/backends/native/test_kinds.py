"""Choosing the kernels, with and without the compiled library."""

import sys

import pytest

import twinarc
from twinarc.backends import open_backend
from twinarc.backends.native import kinds
from twinarc.backends.onnx import OnnxBackend
from twinarc.model.folder import ModelFolder

from support import twinarc_output

OPERATIONS = "twinarc.backends.native.operations"


@pytest.fixture(autouse=True)
def _undecided(monkeypatch):
    monkeypatch.delenv(kinds.VARIABLE, raising=False)
    for cached in (kinds.checked_kernels, kinds._fastest_kernels):
        cached.cache_clear()
    yield
    for cached in (kinds.checked_kernels, kinds._fastest_kernels):
        cached.cache_clear()


@pytest.fixture
def library():
    return pytest.importorskip("twinarc.backends.native._kernels")


def processor_with(monkeypatch, library, *names):
    """Each of these kinds is there, and is AVX2 underneath."""
    avx2 = library.kind("avx2")
    monkeypatch.setattr(library, "kind", lambda name: avx2 if name in names else None)


def test_the_version_names_the_fastest_kind_that_has_run(monkeypatch, library):
    processor_with(monkeypatch, library, "amx", "vnni", "avx2")

    assert twinarc_output("--version") == f"twinarc {twinarc.__version__} (kernels: vnni)\n"


@pytest.mark.parametrize("name", ["amx", "avx2", "onnx"])
def test_the_variable_forces_a_kind(monkeypatch, library, name):
    processor_with(monkeypatch, library, "amx", "vnni", "avx2")
    monkeypatch.setenv(kinds.VARIABLE, name)

    assert f"(kernels: {name})" in twinarc_output("--version")


@pytest.mark.parametrize(("name", "problem"), [("vnni", "processor lacks"), ("gpu", "Choose from")])
def test_a_kind_that_is_not_there_is_an_error(monkeypatch, library, name, problem):
    processor_with(monkeypatch, library, "avx2")
    monkeypatch.setenv(kinds.VARIABLE, name)

    with pytest.raises(twinarc.UsageError, match=problem):
        twinarc.load("en-fast")


def test_kernels_that_get_a_product_wrong_are_not_used(monkeypatch, library):
    processor_with(monkeypatch, library, "avx2")
    monkeypatch.setattr(library, "product", lambda *arguments: arguments[-1].fill(0))

    with pytest.warns(UserWarning, match="avx2 kernels fail their check"):
        assert kinds.chosen_kernels() is None
    monkeypatch.setenv(kinds.VARIABLE, "avx2")
    with pytest.raises(twinarc.UsageError, match="fail their check"):
        kinds.chosen_kernels()


def test_without_the_library_onnx_runtime_is_used(monkeypatch, toy_model):
    monkeypatch.setitem(sys.modules, OPERATIONS, None)

    assert isinstance(open_backend(ModelFolder.open(toy_model)), OnnxBackend)
    monkeypatch.setenv(kinds.VARIABLE, "avx2")
    with pytest.raises(twinarc.UsageError, match="without its compiled kernels"):
        kinds.chosen_kernels()
