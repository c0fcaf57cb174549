import pytest
import torch

import twinarc
from twinarc.engine.loading import load_engine
from twinarc.model.folder import ModelFolder
from twinarc.nn.torch_backend import torch_backend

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
