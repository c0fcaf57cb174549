import os
import socket

import pytest

import twinarc
from twinarc.training.data.corpus import read_splits
from twinarc.training.run.folder import Run
from twinarc.training.train import train

from support import command, toy

SHORT = ("training.epochs=5", "segmenter.epochs=3")


def test_two_processes_learn_like_one_with_twice_the_batch(toy_files, toy_encoder, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    result = command(
        *("torchrun", "--nproc-per-node", 2, "--master-addr", "127.0.0.1", "--master-port", port),
        *("-m", "twinarc", "train", "--train", toy_files[0], "--dev", toy_files[1]),
        *("--out", tmp_path / "two", *(f"--set={s}" for s in toy.overrides(toy_encoder, *SHORT))),
        env=os.environ | {"GLOO_SOCKET_IFNAME": socket.if_nameindex()[0][1]},  # the loopback
    )
    assert result.returncode == 0, result.stderr.decode()
    assert result.stderr.decode().count("2 processes") == 1
    assert twinarc.load(tmp_path / "two")("The cat pulled.").sentences[0].root.form == "pulled"

    doubled = ("training.batch_pieces=400", "segmenter.batch_characters=600")
    settings = toy.settings(toy_encoder, *SHORT, *doubled)
    one = train(
        read_splits(toy_files[:1], toy_files[1:]), tmp_path / "one", settings, toy.Listener()
    )
    for stage in ("segmenter", "network"):
        alone, shared = (r.checkpoints(stage).progress() for r in (one, Run.open(tmp_path / "two")))
        assert shared.step == pytest.approx(alone.step, rel=0.15)
        assert shared.history[-1].loss < shared.history[0].loss / 3
        assert shared.history[-1].loss == pytest.approx(alone.history[-1].loss, rel=0.3)
