from itertools import pairwise

import numpy as np
import pytest
import torch
from torch.optim.optimizer import register_optimizer_step_pre_hook

import twinarc
from twinarc.formats.conllx import format_conllx
from twinarc.model.pieces import unpack
from twinarc.settings.training import load_settings
from twinarc.training.data.corpus import read_splits
from twinarc.training.data.training_data import TrainingData
from twinarc.training.export.onnx_models import export
from twinarc.training.run.starting import started_run
from twinarc.training.stages.network_setup import network_stage
from twinarc.training.train import train

from support import assert_tree, rows, sentences_of, toy

TINY = ("context.projection=8", "context.lstm_width=8", "tree.arc_width=8", "tree.label_width=4")


def tiny(preset, encoder, *changes):
    machine = ("machine.threads=1", "machine.precision=float32", "machine.device=cpu")
    return load_settings(preset, overrides=[f"encoder.name={encoder}", *TINY, *machine, *changes])


@pytest.fixture(scope="module")
def penn(tmp_path_factory):
    path = tmp_path_factory.mktemp("penn") / "train.conllx"
    text = toy.treebank(60, seed=1) + rows("1 cats _ NOUN _ _ 0 root")
    path.write_text("".join(map(format_conllx, sentences_of(text))).replace("root", "ROOT"))
    return read_splits([path], [path])


def test_the_presets_are_as_published():
    found = {name: load_settings(f"paper-{name}") for name in ("ptb", "ctb", "ud")}
    assert {
        name: (s.tree.layers, s.training.epochs, s.context.pos_width, s.tree.decoder)
        for name, s in found.items()
    } == {
        "ptb": (5, 8, 0, "eisner"),
        "ctb": (6, 20, 50, "eisner"),
        "ud": (5, 8, 50, "chu-liu-edmonds"),
    }
    assert {(s.training.keep, s.tree.objective) for s in found.values()} == {
        ("last", "probability")
    }


@pytest.mark.parametrize(
    ("preset", "architecture", "frame"),
    [("paper-ud", "bert", "[CLS] cat root [SEP]"), ("paper-ptb", "xlnet", "cat root [SEP] [CLS]")],
)
def test_a_published_model_trains_and_parses(penn, tmp_path, preset, architecture, frame):
    encoder = toy.save_encoder(tmp_path / "encoder", architecture)
    run = train(penn, tmp_path, tiny(preset, encoder, "training.epochs=1"), toy.Listener())
    (window,) = run.splitter()(["cat"]).windows
    pieces, shapes = (each.tolist() for each in unpack(np.array(window.codes)).values())
    names = [
        "root" if s == 1 else {2: "[CLS]", 3: "[SEP]"}.get(p, "cat")
        for p, s in zip(pieces, shapes, strict=True)
    ]
    assert " ".join(names) == frame
    assert [names[column] for column in window.kept] == ["cat", "root"]

    parser = twinarc.load(export(run, tmp_path, {"dev": [penn["ud"].dev]}).path)
    (sentence,) = parser(twinarc.Document(penn["ud"].dev.sentences[:1])).sentences
    assert sentence.root.deprel == "ROOT"
    sentence.root.deprel = "root"
    assert_tree(sentence)


def test_batches_and_loss_are_as_published(penn, toy_encoder, tmp_path):
    losses = {}
    for divisor in ("words", "none", "sentences"):
        training_data = TrainingData(
            penn, tiny("paper-ud", toy_encoder, f"training.loss_divisor={divisor}")
        )
        stage = network_stage(started_run(tmp_path, training_data), training_data)
        plans = stage.plan(np.random.default_rng(0))
        stage.module.eval()
        losses[divisor], words = stage.loss(stage.batch(plans[0], np.random.default_rng(0)))
    assert [len(examples) for _, examples in plans] == [24, 24, 12]
    lengths = [len(example.forms) for _, examples in plans for example in examples]
    assert all(2 <= a <= b for a, b in pairwise(lengths))
    torch.testing.assert_close(losses["none"], losses["words"] * words)
    torch.testing.assert_close(losses["sentences"], losses["none"] / 24)


def test_the_rate_falls_once_an_epoch_and_components_are_clipped_apart(penn, toy_encoder, tmp_path):
    rates, norms = [], []

    def watch(optimizer, *_):
        rates.append([group["lr"] for group in optimizer.param_groups[::2]])
        groups = optimizer.param_groups
        norms.append(
            sum((p.grad**2).sum() for g in groups for p in g["params"] if p.grad is not None) ** 0.5
        )

    settings = tiny("paper-ud", toy_encoder, "training.epochs=2", "training.clip=1e-3")
    with register_optimizer_step_pre_hook(watch):
        train(penn, tmp_path, settings, toy.Listener())
    np.testing.assert_allclose(rates, [[1e-5, 5e-4]] * 3 + [[5e-6, 2.5e-4]] * 3)
    assert 1.4e-3 < norms[-1] < 2.5e-3  # several of six components, each clipped to 1e-3
