import json
import os
import shutil

import numpy as np
import onnx
import pytest

import twinarc
from twinarc.model.spec import FORMAT_VERSION
from twinarc.nn.pretrained import blank_transformer


@pytest.fixture
def copy(toy_model, tmp_path):
    return shutil.copytree(toy_model, tmp_path / "copy", ignore=shutil.ignore_patterns("training"))


def test_a_moved_model_needs_no_checkpoints(copy, toy_parser):
    assert twinarc.load(copy)("The cat pulled.") == toy_parser("The cat pulled.")


@pytest.mark.parametrize("name", ["model.json", "tokenizer.json", "encoder.onnx"])
@pytest.mark.parametrize("fault", ["cut short", "missing", "a link", "a pipe"])
def test_a_damaged_file_is_named(copy, name, fault):
    outside = (copy / name).rename(copy.parent / name)
    if fault == "cut short":
        (copy / name).write_bytes(outside.read_bytes()[:500])
    elif fault == "a link":
        (copy / name).symlink_to(outside)
    elif fault == "a pipe":
        os.mkfifo(copy / name)
    with pytest.raises(twinarc.ModelError, match=name):
        twinarc.load(copy)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": FORMAT_VERSION + 1}, "Upgrade twinarc"),
        ({"networks": ["../x"]}, "plain word"),
    ],
)
def test_a_foreign_description_is_refused(copy, change, message):
    path = copy / "model.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | change))
    with pytest.raises(twinarc.ModelError, match=message):
        twinarc.load(copy)


def test_an_unknown_name_lists_the_bundled_models():
    with pytest.raises(twinarc.ModelError, match=r"english: no such model.*bundled model: en"):
        twinarc.load("english")


def test_one_flipped_bit_is_noticed(copy):
    data = bytearray((copy / "encoder.onnx").read_bytes())
    data[-2000] ^= 1
    (copy / "encoder.onnx").write_bytes(data)
    with pytest.raises(twinarc.ModelError, match=r"encoder\.onnx.*checksum"):
        twinarc.load(copy)


def edited(folder, change):
    described = json.loads((folder / "model.json").read_bytes()) | {"checksums": {}}
    change(described)
    (folder / "model.json").write_text(json.dumps(described))


@pytest.mark.parametrize(
    "change",
    [
        lambda spec: spec["tasks"]["tree"]["relations"].pop(),
        lambda spec: spec["tasks"]["tags"]["columns"]["upos"].pop(),
        lambda spec: spec["tasks"]["lemmas"]["scripts"].pop(),
        lambda spec: spec["tasks"]["tree"]["calibration"]["head"]["weights"].pop(),
        lambda spec: spec["networks"].remove("labels"),
        lambda spec: spec["pieces"].update(window=0),
        lambda spec: spec["pieces"].update(root=10**6),
        lambda spec: spec.update(pieces=None),
    ],
)
def test_a_description_that_does_not_fit_the_networks_is_refused(copy, change):
    edited(copy, change)
    with pytest.raises(twinarc.ModelError, match="damaged"):
        twinarc.load(copy)("The cat pulled.", confidence=True)


@pytest.mark.parametrize("place", ["initializer", "constant", "subgraph"])
def test_weights_are_never_read_from_another_file(copy, place):
    model = onnx.load(copy / "tags.onnx")
    if place != "initializer":
        tensor = onnx.numpy_helper.from_array(np.ones(10_000, np.float32), "large")
        node = onnx.helper.make_node("Constant", [], ["large"], value=tensor)
        if place == "subgraph":
            branch = onnx.helper.make_graph([node], "branch", [], [])
            node = onnx.helper.make_node("If", ["test"], [], then_branch=branch)
        model.graph.node.append(node)
    limit = 0 if place == "initializer" else 40_000
    external = {"size_threshold": limit, "convert_attribute": place != "initializer"}
    onnx.save(model, copy / "tags.onnx", save_as_external_data=True, **external)
    edited(copy, dict)
    with pytest.raises(twinarc.ModelError, match="another file"):
        twinarc.load(copy)


def test_a_network_may_hold_the_word_that_marks_external_weights(copy, toy_parser):
    model = onnx.load(copy / "tags.onnx")
    model.graph.node[0].name = model.graph.initializer[0].doc_string = "location"
    onnx.save(model, copy / "tags.onnx")
    edited(copy, dict)
    assert twinarc.load(copy)("The cat pulled.") == toy_parser("The cat pulled.")
    (copy / "tags.onnx").write_bytes(model.SerializeToString()[:-50])
    with pytest.raises(twinarc.ModelError, match=r"tags\.onnx: damaged"):
        twinarc.load(copy)


def test_descriptions_may_be_saved_as_on_windows(copy, toy_parser):
    for name in ("encoder.json", "model.json"):
        text = json.dumps(json.loads((copy / name).read_bytes()), indent=2)
        (copy / name).write_text(text, "utf-8-sig", newline="\r\n")
    assert twinarc.load(copy)("The cat pulled.") == toy_parser("The cat pulled.")
    assert blank_transformer(copy / "encoder.json").config.model_type == "bert"
    (copy / "model.json").write_text(text, "utf-16")
    with pytest.raises(twinarc.ModelError, match="not UTF-8"):
        twinarc.load(copy)


def test_an_architecture_cannot_name_code_to_run(copy):
    path = copy / "encoder.json"
    code = {"auto_map": {"AutoModel": "own.Model"}, "_attn_implementation_internal": "./own"}
    path.write_text(json.dumps(json.loads(path.read_bytes()) | code))
    (copy / "own.py").write_text("raise SystemExit('ran')")
    config = blank_transformer(path).config
    assert (config._attn_implementation, getattr(config, "auto_map", None)) == ("eager", None)
