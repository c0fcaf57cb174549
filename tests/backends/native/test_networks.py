"""Each forward pass against ONNX Runtime on the same file, and what is left to ONNX Runtime."""

import json
import shutil
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from msgspec.structs import replace

import twinarc
from twinarc.backends.native.backend import NativeBackend
from twinarc.backends.native.kinds import chosen_kernels
from twinarc.backends.onnx import OnnxBackend
from twinarc.engine.loading import load_engine
from twinarc.formats.text import Passage
from twinarc.model.folder import ModelFolder
from twinarc.model.treebanks import TREEBANK_STRIDE
from twinarc.nn.encoder import Encoder
from twinarc.nn.graph_decoder import GraphDecoder
from twinarc.nn.heads import TreeHead
from twinarc.nn.pretrained import architecture
from twinarc.nn.segmenter import SegmenterNetwork
from twinarc.settings.training import load_settings
from twinarc.tasks.tree.task import TreeTask
from twinarc.training.export.quantize import quantize
from twinarc.training.onnx_graph import to_onnx

from support import toy

STORED = Path(__file__).parents[2] / "promises"
TEXT = "The old dog didn't bark at Dr. Watson, who was holding 3 sticks. Why not? " * 2
OFFSETS = np.cumsum([0, *[2, 19, 5, 30] * 6])
ROWS = OFFSETS[-1]


@pytest.fixture(autouse=True)
def _default_kernels(monkeypatch):
    monkeypatch.delenv("TWINARC_KERNELS", raising=False)


def opened(folder, kernels=None):
    return NativeBackend.open(
        folder, kernels or chosen_kernels(), partial(OnnxBackend, folder, None)
    )


class Compared:
    """Runs both backends. A last bit may tip a rounding to bytes, so a few rows differ by more."""

    def __init__(self, folder, kernels=None, tolerance=1e-3):
        self.native, self.onnx = opened(folder, kernels), OnnxBackend(folder)
        self.tolerance, self.seen = tolerance, set()

    def run(self, network, inputs, offsets=None):
        before = {name: array.copy() for name, array in inputs.items()}
        found, expected = (each.run(network, inputs, offsets) for each in (self.native, self.onnx))
        assert all(np.array_equal(before[name], inputs[name]) for name in inputs)
        assert found.keys() == expected.keys()
        for name, own in expected.items():
            assert found[name].shape == own.shape
            assert np.abs(found[name] - own).mean() <= self.tolerance * np.abs(own).mean()
        self.seen.add(network)
        return found


@pytest.mark.parametrize(
    "model",
    ["en", "en-fast", "en-semantic", STORED / "format-1/model", STORED / "format-2/model"],
    ids=["en", "en-fast", "en-semantic", "format-1", "format-2"],
)
def test_a_stored_model_runs_wholly_on_the_kernels(model):
    folder = ModelFolder.open(model)
    engine = load_engine(folder, partial(Compared, tolerance=0.03))

    engine.annotate(engine.segment([Passage(TEXT, 0, 1, None, True)])[0], folder.spec.tasks)

    assert set(engine.backend.native.networks) == set(folder.spec.networks)
    assert {"encoder"} < engine.backend.seen


def exported(path, module, *, int8=True):
    """A folder with the module's networks, on random weights."""
    torch.manual_seed(0)
    with torch.no_grad():
        for parameter in module.parameters():
            parameter.add_(torch.randn_like(parameter) / 4)
    parts = module.eval().parts()
    spec = ModelFolder.open(STORED / "format-2/model").spec
    folder = ModelFolder(path, replace(spec, networks=tuple(parts), checksums={}))
    for name, part in parts.items():
        model = to_onnx(part)
        if int8:
            quantize(model)
        folder.network_file(name).write_bytes(model.SerializeToString())
    return folder


def numbers(limit, *shape):
    return np.random.default_rng(limit).integers(limit, size=(ROWS, *shape))


def vectors(width):
    return np.random.default_rng(0).normal(size=(ROWS, width)).astype(np.float32)


def exported_encoder(path, kind, *changes, treebanks=0):
    config = toy.encoder_config(kind)
    transformer = transformers.AutoModel.from_config(config, attn_implementation="eager")
    transformer.pooler = None
    (path / "encoder.json").write_bytes(architecture(transformer))
    return exported(path, Encoder(transformer, load_settings(overrides=changes).encoder, treebanks))


@pytest.mark.parametrize(
    ("kind", "change", "treebanks", "on_kernels"),
    [
        ("bert", "encoder.activation_limit=2", 3, True),
        ("roberta", "encoder.casing=false", 0, True),
        ("xlnet", "encoder.casing=true", 0, False),
    ],
)
def test_encoders(tmp_path, kind, change, treebanks, on_kernels):
    backend = Compared(exported_encoder(tmp_path, kind, change, treebanks=treebanks))
    shapes = numbers(12) + TREEBANK_STRIDE * numbers(treebanks or 1)

    backend.run("encoder", {"pieces": numbers(160), "shapes": shapes}, OFFSETS)

    assert ("encoder" in backend.native.networks) == on_kernels


@pytest.mark.parametrize(
    ("changes", "on_kernels"),
    [
        ("tree.layers=1 context.projection=10 context.pos_width=3", True),
        ("tree.siamese=true tree.attention=general", True),
        ("tree.siamese=non tree.attention=dot", True),
        ("tree.layers=2 tree.attention=concat", False),
        ("tree.layers=1 context.lstm_layers=1 context.lstm_width=4", False),
    ],
)
def test_tree_heads(tmp_path, changes, on_kernels):
    settings = load_settings(overrides=["tree.arc_width=9", "tree.label_width=5", *changes.split()])
    task = TreeTask(("root", "a", "b"), pos_input=("X",) if "pos" in changes else ())
    backend = Compared(exported(tmp_path, TreeHead(task, width=21, levels=1, settings=settings)))
    pos = {"pos": numbers(3)} if task.pos_input else {}

    found = backend.run("arcs", {"vectors": vectors(21), **pos}, OFFSETS)
    backend.run("labels", {role: found[role] for role in ("as_dependent", "as_head")})

    assert set(backend.native.networks) == ({"arcs", "labels"} if on_kernels else {"labels"})


@pytest.mark.parametrize(
    ("levels", "int8", "on_kernels"),
    [(1, True, {"g.edges", "g.labels"}), (2, True, {"g.labels"}), (1, False, set())],
)
def test_graph_decoders(tmp_path, levels, int8, on_kernels):
    settings = load_settings(overrides=["graph.edge_width=9", "graph.label_width=5"]).graph
    decoder = GraphDecoder("g", width=7, levels=levels, labels=3, settings=settings)
    backend = Compared(exported(tmp_path, decoder, int8=int8))

    backend.run("g.edges", {"vectors": vectors(7 * levels)}, OFFSETS)

    assert set(backend.native.networks) == on_kernels


def test_a_segmenter_of_several_treebanks_reads_across_its_runs(tmp_path):
    sizes = ["segmenter.width=20", "segmenter.feature_width=5", "segmenter.dilations=1,7"]
    settings = load_settings(overrides=sizes).segmenter
    network = SegmenterNetwork(known_features=900, settings=settings, classes=5, treebanks=3)
    backend, places = Compared(exported(tmp_path, network)), np.arange(4 * ROWS)
    inputs = {
        "features": np.tile(numbers(900, 9), (4, 1)),
        "classes": np.tile(numbers(5) + TREEBANK_STRIDE * numbers(3), 4),
        "before": places % 500,
        "after": 499 - places % 500,
    }

    found = backend.run("segmenter", inputs)["ends"]

    assert np.array_equal(found, backend.native.networks["segmenter"](inputs)["ends"])


def test_a_sentence_gets_the_same_bits_in_any_batch(kernels):
    backend = opened(ModelFolder.open(STORED / "format-2/model"), kernels)

    def scores(rows, offsets):
        inputs = {"pieces": numbers(78)[rows], "shapes": numbers(12)[rows]}
        states = backend.run("encoder", inputs, offsets)["states"]
        return backend.run("arcs", {"vectors": states}, offsets)["arcs"]

    spans = pairwise(OFFSETS)
    alone = [scores(slice(start, stop), np.array([0, stop - start])) for start, stop in spans]

    assert np.array_equal(scores(slice(None), OFFSETS), np.concatenate(alone))


def test_a_head_can_compute_only_a_treebanks_labels():
    backend = opened(ModelFolder.open(STORED / "format-2/model"))
    kept = {"lemmas": {"scripts": np.array([2, 0])}, "labels": {"relations": np.array([3, 1, 0])}}
    inputs = {"vectors": vectors(32), "as_dependent": vectors(8), "as_head": vectors(8)[::-1]}

    for network, columns in kept.items():
        found, whole = (each.run(network, inputs) for each in (backend.keeping(kept), backend))
        assert all(np.array_equal(found[n], whole[n][:, own]) for n, own in columns.items())


@pytest.mark.parametrize("change", [{"hidden_act": "relu"}, {"num_attention_heads": 1}, None])
def test_a_wrong_description_of_the_encoder_changes_no_result(tmp_path, change):
    model = shutil.copytree(STORED / "format-2/model", tmp_path / "model")
    described = json.loads((model / "encoder.json").read_text())
    (model / "encoder.json").write_text(json.dumps(described | change) if change else "{")

    assert "encoder" not in opened(ModelFolder.open(model)).networks


def test_a_piece_beyond_the_table_is_a_damaged_model():
    backend = opened(ModelFolder.open(STORED / "format-2/model"))
    inputs = {"pieces": np.array([10**6]), "shapes": np.array([0])}

    with pytest.raises(twinarc.ModelError, match=r"encoder\.onnx: damaged.*beyond its table"):
        backend.run("encoder", inputs, np.array([0, 1]))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_file_with_changed_bytes_runs_or_is_refused(tmp_path):
    stored, random = ModelFolder.open(STORED / "format-2/model"), np.random.default_rng(0)
    folder = ModelFolder(tmp_path, replace(stored.spec, networks=("arcs",), checksums={}))
    data, outcomes = np.fromfile(stored.network_file("arcs"), np.uint8), set()
    for _ in range(100):
        changed = data.copy()
        changed[random.integers(len(data), size=2)] = random.integers(256, size=2)
        changed.tofile(folder.network_file("arcs"))
        backend = NativeBackend.open(folder, chosen_kernels(), lambda _: None)
        outcomes.add(bool(backend.networks))
        if backend.networks:
            found = backend.run("arcs", {"vectors": vectors(32)[:4]}, np.array([0, 4]))
            assert found["arcs"].shape == (16,)

    assert outcomes == {True, False}
