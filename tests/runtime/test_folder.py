import json
import shutil

import pytest

import twinarc


@pytest.fixture
def copy(toy_model, tmp_path):
    return shutil.copytree(toy_model, tmp_path / "copy", ignore=shutil.ignore_patterns("training"))


def test_a_moved_model_needs_no_checkpoints(copy, toy_parser):
    assert twinarc.load(copy)("The cat pulled.") == toy_parser("The cat pulled.")


@pytest.mark.parametrize("name", ["model.json", "tokenizer.json", "encoder.onnx"])
@pytest.mark.parametrize("fault", ["cut short", "missing"])
def test_a_damaged_file_is_named(copy, name, fault):
    if fault == "missing":
        (copy / name).unlink()
    else:
        (copy / name).write_bytes((copy / name).read_bytes()[:500])
    with pytest.raises(twinarc.ModelError, match=name):
        twinarc.load(copy)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 2}, "Upgrade twinarc"), ({"networks": ["../x"]}, "plain word")],
)
def test_a_foreign_description_is_refused(copy, change, message):
    path = copy / "model.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | change))
    with pytest.raises(twinarc.ModelError, match=message):
        twinarc.load(copy)


def test_an_unknown_name_lists_the_bundled_models():
    with pytest.raises(twinarc.ModelError, match=r"english: no such model.*bundled model: en"):
        twinarc.load("english")
