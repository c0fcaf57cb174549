import pickle
from unittest.mock import Mock

import pytest
import torch

import twinarc
from twinarc.engine.loading import load_engine
from twinarc.model.folder import ModelFolder
from twinarc.nn.torch_backend import torch_backend
from twinarc.training.data.corpus import read_splits
from twinarc.training.train import train

from support import ROOT, toy, twinarc_error

TOY = ROOT / "tests/promises/format-2/model"
TEXT = "She gave me Zuckerberg's book. I didn't read it."


def test_the_recovered_networks_parse_as_the_exported_ones(english):
    folder, state = ModelFolder.open("en"), torch.get_rng_state()
    parser = twinarc.Parser(
        load_engine(folder, lambda own: torch_backend(own, torch.device("cpu"))), threads=1
    )
    assert parser(TEXT) == english(TEXT)
    assert torch.get_rng_state().equal(state)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
def test_a_gpu_parses_as_the_processor(english):
    assert twinarc.load("en", device="cuda")(TEXT) == english(TEXT)


@pytest.mark.parametrize(("device", "message"), [("cuda:99", "--device cpu"), ("gpu", "cuda:N")])
def test_a_missing_gpu_is_explained(device, message):
    with pytest.raises(twinarc.UsageError, match=message):
        twinarc.load("en", device=device)


@pytest.fixture
def find_gpu(monkeypatch):
    """The processor stands in for a GPU. The mock is called for each model that is put there."""
    monkeypatch.setattr("twinarc.nn.torch_backend.gpu", mock := Mock(return_value="cpu"))
    return mock


def test_loading_moves_the_supplier_too_and_seeds_no_gpu(find_gpu, monkeypatch):
    monkeypatch.setattr(torch.cuda, "manual_seed_all", seed := Mock())
    parser = twinarc.load(TOY, supplier="en-fast", device="cuda")
    parser(TEXT)  # a bundled supplier's networks are opened at their first use
    assert (find_gpu.call_count, seed.call_count) == (2, 0)
    assert b"Tensor" not in (sent := pickle.dumps(parser))
    assert len(sent) < 2000
    torch.manual_seed(torch.initial_seed())
    assert seed.called


@pytest.mark.parametrize(
    ("step", "error", "advice"),
    [
        ("to", RuntimeError("CUDA error: out of memory"), "does not fit"),
        ("__call__", torch.OutOfMemoryError("Tried to allocate 2 GiB"), "--batch-size"),
    ],
)
def test_a_full_gpu_is_explained(find_gpu, monkeypatch, step, error, advice):
    monkeypatch.setattr(torch.nn.Module, step, Mock(side_effect=error))
    message = twinarc_error("parse", "--model", TOY, "--device", "cuda", stdin="Go.")
    assert "the GPU is out of memory" in message
    assert advice in message


def test_a_full_gpu_is_explained_in_training(toy_files, monkeypatch, tmp_path):
    monkeypatch.setattr(torch.nn.Module, "__call__", Mock(side_effect=torch.OutOfMemoryError))
    data, settings = read_splits(*[toy_files[1:]] * 2), toy.settings("unused", "tasks=tokens")
    with pytest.raises(twinarc.TwinarcError, match=r"out of memory.*training\.batch_pieces"):
        train(data, tmp_path, settings, toy.Listener())
