import os
import socket

import pytest
import torch

import twinarc
from twinarc.settings.training import load_settings
from twinarc.training.data.corpus import read_splits
from twinarc.training.optimizer import Optimizer
from twinarc.training.run.folder import Run
from twinarc.training.train import train

from support import command, toy

EPOCHS = {"segmenter": 3, "network": 5}
# The real command, but each process saves its gradients before each stage's first step.
SCRIPT = """
import os, torch
from twinarc.cli import main
from twinarc.training.optimizer import Optimizer

stages, update = ["segmenter", "network"], Optimizer.update

def saving(self):
    if not self.state:
        gradients = [p.grad for group in self.param_groups for p in group["params"]]
        torch.save(gradients, f"{stages.pop(0)}-{os.environ['RANK']}.pt")
    update(self)

Optimizer.update = saving
main()
"""


def gradients_without_steps(data, out, settings, monkeypatch):
    """For each stage, the gradients of one epoch's batches, all at the initial weights."""
    found = {}

    def record(self):
        gradients = [p.grad for group in self.param_groups for p in group["params"]]
        found.setdefault(self, []).append(gradients)
        self.zero_grad()

    monkeypatch.setattr(Optimizer, "update", record)
    train(data, out, settings, toy.Listener())
    return dict(zip(EPOCHS, found.values(), strict=True))


def test_two_processes_average_the_gradients_of_two_batches(
    toy_files, toy_encoder, tmp_path, monkeypatch
):
    def overrides(segmenter, network):
        epochs = f"segmenter.epochs={segmenter}", f"training.epochs={network}"
        return toy.overrides(toy_encoder, *epochs, "training.clip=0", "machine.device=cpu")

    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    (tmp_path / "script.py").write_text(SCRIPT)
    result = command(
        *("torchrun", "--nproc-per-node", 2, "--master-addr", "127.0.0.1", "--master-port", port),
        *("script.py", "train", "--train", toy_files[0], "--dev", toy_files[1], "--out", "two"),
        *(f"--set={each}" for each in overrides(**EPOCHS)),
        env=os.environ | {"GLOO_SOCKET_IFNAME": socket.if_nameindex()[0][1]},  # the loopback
        cwd=tmp_path,
    )
    assert result.returncode == 0, result.stderr.decode()
    assert result.stderr.decode().count("2 processes") == 1
    assert twinarc.load(tmp_path / "two")("The cat pulled.").sentences[0].root.form == "pulled"

    data, settings = (
        read_splits(toy_files[:1], toy_files[1:]),
        load_settings(overrides=overrides(1, 1)),
    )
    alone = gradients_without_steps(data, tmp_path / "one", settings, monkeypatch)
    for stage, batches in alone.items():
        mean = [a if a is None else (a + b) / 2 for a, b in zip(*batches[:2], strict=True)]
        for rank in (0, 1):
            found = torch.load(tmp_path / f"{stage}-{rank}.pt")
            torch.testing.assert_close(found, mean, rtol=1e-4, atol=1e-6)
        shared = Run.open(tmp_path / "two").checkpoints(stage).progress()
        assert shared.step == pytest.approx(EPOCHS[stage] * len(batches) / 2, rel=0.15)
        assert shared.history[-1].loss < shared.history[0].loss / 3
