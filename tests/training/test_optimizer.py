import math

import pytest
import torch
from torch import nn

from twinarc.training.checkpoint import Checkpoints, Progress
from twinarc.training.optimizer import Optimizer, clip_gradients, use_sparse_gradients

# Repeats, padding, a row that rests while it has momentum, and one that comes late.
BATCHES = [[3, 3, 0, 7], [5, 7], [0], [9, 1, 5], [3, 11]]


def network(sparse):
    torch.manual_seed(0)
    return nn.Sequential(nn.Embedding(20, 6, padding_idx=0, sparse=sparse), nn.Linear(6, 2))


def groups(module, decay):
    return [{"params": list(module.parameters()), "lr": 0.05, "weight_decay": decay}]


def backward(module, batch):
    module(torch.tensor(batch)).square().sum().backward()


def train(module, optimizer, batches, limit):
    for batch in batches:
        backward(module, batch)
        clip_gradients(module, limit)
        optimizer.update()


@pytest.mark.parametrize("decay", [0.0, 0.1])
@pytest.mark.parametrize("limit", [0.5, math.inf])
@pytest.mark.parametrize("sparse", [True, False])
def test_steps_are_those_of_torch_on_dense_gradients(sparse, limit, decay):
    ours, theirs = network(sparse), network(False)
    optimizer, reference = Optimizer(groups(ours, decay)), torch.optim.AdamW(groups(theirs, decay))
    for batch in BATCHES:
        backward(ours, batch)
        backward(theirs, batch)
        norm = nn.utils.clip_grad_norm_(theirs.parameters(), limit)
        assert clip_gradients(ours, limit) == pytest.approx(norm.item(), rel=1e-4)
        optimizer.update()
        reference.step()
        reference.zero_grad()
        torch.testing.assert_close(ours.state_dict(), theirs.state_dict())
    torch.testing.assert_close(optimizer.state_dict()["state"], reference.state_dict()["state"])


@pytest.mark.parametrize(
    ("sparse_before", "sparse_after"), [(True, True), (False, True), (True, False)]
)
def test_a_checkpoint_resumes_with_either_kind_of_gradient(tmp_path, sparse_before, sparse_after):
    whole, checkpoints = network(sparse_before), Checkpoints(tmp_path, "network")
    optimizer = Optimizer(groups(whole, 0.0))
    train(whole, optimizer, BATCHES[:2], 0.5)
    checkpoints.save_state(whole, optimizer, Progress(step=2))
    train(whole, optimizer, BATCHES[2:], 0.5)

    resumed = network(sparse_after)
    optimizer = Optimizer(groups(resumed, 0.0))
    checkpoints.load_state(resumed, optimizer)
    train(resumed, optimizer, BATCHES[2:], 0.5)
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict())


@pytest.mark.parametrize("bad", [math.nan, math.inf])
def test_a_diverged_row_shows_in_the_norm(bad):
    table = nn.Embedding(4, 2, sparse=True)
    (table(torch.tensor([1])) * bad).sum().backward()
    assert not math.isfinite(clip_gradients(table, 1.0))


def test_only_large_tables_get_sparse_gradients():
    with torch.device("meta"):
        tables = nn.ModuleList([nn.Embedding(119_547, 768), nn.Embedding(512, 768)])
    use_sparse_gradients(tables)
    assert [table.sparse for table in tables] == [True, False]
