import os

import pytest
import torch

from twinarc import InputError
from twinarc.training.data.workers import in_workers


@pytest.mark.parametrize("workers", [0, 2][: 1 + hasattr(os, "fork")])
def test_results_come_in_order_and_an_error_as_it_was_raised(workers):
    def work(index):
        if index == 7:
            raise InputError("bad.", "text.conllu", 3)
        return index, os.getpid()

    state, results = torch.get_rng_state(), []
    with pytest.raises(InputError, match=r"^text\.conllu:3: bad\.$"):
        results.extend(in_workers(work, 9, workers))
    assert [index for index, _ in results] == list(range(7))
    assert len({process for _, process in results} - {os.getpid()}) == workers
    assert torch.get_rng_state().equal(state)
