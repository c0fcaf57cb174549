import runpy

import pytest

import twinarc
from twinarc.backends import open_backend
from twinarc.backends.native.backend import NativeBackend
from twinarc.backends.onnx import OnnxBackend
from twinarc.model.folder import ModelFolder

from support import ROOT, twinarc_output
from support.entities import found

TEXT = "Lima's cats pulled the dog. The farmer painted the goats."
EXPECTED = [("Lima", "LOC"), ("The farmer", "PER")]
QUICKLY = ("--threads", "1", "--set=machine.precision=float32", "--set=training.rate=2e-2")


def test_a_student_learns_entities_and_unmarked_text_does_not_unteach_them(entity_parser):
    doc = entity_parser(TEXT)
    assert found(doc) == EXPECTED
    assert [TEXT[entity.start : entity.end] for entity in doc.entities] == ["Lima", "The farmer"]
    scores = entity_parser.spec.card.scores
    assert all(scores[f"dev, {way}"]["Entities"] > 95 for way in ("gold words", "before export"))


def test_the_head_runs_on_the_kernels_and_on_onnx_runtime(entity_model, monkeypatch):
    if isinstance(backend := open_backend(ModelFolder.open(entity_model)), NativeBackend):
        assert "entities" in backend.networks
    monkeypatch.setattr("twinarc.api.open_backend", OnnxBackend)
    assert found(twinarc.load(entity_model, threads=1)(TEXT)) == EXPECTED


def test_a_parse_without_the_task_does_not_pretend_to_have_none(toy_parser, entity_parser):
    for doc in (toy_parser(TEXT), toy_parser([["Lima"]]), entity_parser(TEXT, tasks="tree")):
        with pytest.raises(twinarc.UsageError, match="task 'entities'"):
            _ = doc.entities
    assert entity_parser("The cats pulled the dog.").entities == []
    assert found(toy_parser(entity_parser(TEXT))) == EXPECTED


def test_a_head_on_a_frozen_encoder_goes_into_a_copy_of_the_model(
    toy_model, toy_parser, entity_model, tmp_path
):
    twinarc_output(
        *("train", "--init", toy_model, "--out", tmp_path / "head", *QUICKLY),
        *("--train", entity_model / "train.conllu", "--dev", entity_model / "dev.conllu"),
        *("--set=tasks=entities", "--set=encoder.frozen=true", "--set=entities.width=32"),
    )
    add_entities = runpy.run_path(str(ROOT / "recipes/english/add_entities.py"))["add_entities"]
    model = ModelFolder.open(toy_model)
    add_entities(model, ModelFolder.open(tmp_path / "head"), tmp_path / "both")
    for file in model.files()[1:]:
        assert (tmp_path / "both" / file.name).read_bytes() == file.read_bytes()
    both = twinarc.load(tmp_path / "both", threads=1)
    assert both(TEXT, tasks=toy_parser.tasks) == toy_parser(TEXT)
    assert found(both(TEXT))[0] == ("Lima", "LOC")  # the toy's vectors say little of farmers
    with pytest.raises(SystemExit, match="another encoder"):
        add_entities(model, ModelFolder.open(entity_model), tmp_path / "wrong")
