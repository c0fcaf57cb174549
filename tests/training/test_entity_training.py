import runpy

import pytest

import twinarc
from twinarc.backends import open_backend
from twinarc.backends.native.backend import NativeBackend
from twinarc.backends.onnx import OnnxBackend
from twinarc.evaluation.assessment import assess
from twinarc.formats.iob2 import format_iob2
from twinarc.model.folder import ModelFolder

from support import ROOT, run_twinarc, toy, twinarc_error, twinarc_output
from support.entities import found, toy_entities

TEXT = "Lima's cats pulled the dog. The farmer painted the goats."
EXPECTED = [("Lima", "LOC"), ("The farmer", "PER")]
QUICKLY = ("--threads", "1", "--set=machine.precision=float32")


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


def iob2_files(folder, *, text=True):
    """The options that name toy files with the types PLACE and JOB."""
    for name, count, seed in (("train", 80, 5), ("dev", 20, 6)):
        document = toy_entities(count, seed, name="PLACE", farmer="JOB")
        blocks = [f"# text = {s.text}\n" * text + format_iob2(s) for s in document]
        (folder / f"{name}.txt").write_text("".join(blocks), "utf-8")
    return "--train", folder / "train.txt", "--dev", folder / "dev.txt"


def trained(out, *arguments):
    result = run_twinarc("train", "--out", out, *QUICKLY, *arguments)
    assert result.returncode == 0, result.stderr.decode()
    return twinarc.load(out, threads=1), result.stderr.decode()


def test_own_types_replace_the_models_and_the_parser_stays_as_it_was(
    entity_model, entity_parser, tmp_path
):
    arguments = "--init", entity_model, *iob2_files(tmp_path, text=False)
    parser, messages = trained(tmp_path / "own", *arguments)
    assert found(parser(TEXT))[0] == ("Lima", "PLACE")
    assert parser.spec.tasks["entities"].types == ("JOB", "PLACE")
    assert "Leaving out the model's types LOC PER" in messages
    for network in set(entity_parser.spec.networks) - {"entities"}:
        before, after = (m / f"{network}.onnx" for m in (entity_model, tmp_path / "own"))
        assert after.read_bytes() == before.read_bytes()
    others = {"tasks": "tags,lemmas,tree", "confidence": True}
    assert parser(TEXT, **others) == entity_parser(TEXT, **others)
    assert "JOB PLACE" in twinarc_output("info", tmp_path / "own")
    assert "is finished" in trained(tmp_path / "own", *arguments, "--resume")[1]


def test_with_the_encoder_free_the_parser_rehearses_its_own_labels(toy_model, toy_files, tmp_path):
    sets = "--set=encoder.frozen=false", "--set=training.encoder_rate=5e-3"
    parser, _ = trained(tmp_path / "own", "--init", toy_model, *iob2_files(tmp_path), *sets)
    assert [entity.label for entity in parser(TEXT).entities] == ["PLACE", "JOB"]
    assert assess(parser, twinarc.read(toy_files[1]), raw=False)["LAS"].f1 > 90


def test_a_treebank_without_marks_leaves_the_entities_working(entity_model, renamed, tmp_path):
    sets = (
        "--set=training.encoder_rate=5e-3",
        "--set=segmenter.epochs=0",
        "--set=training.keep=last",
    )
    files = "--train", renamed, "--dev", renamed
    parser, messages = trained(tmp_path, "--init", entity_model, *files, *sets)
    assert "does not teach entities" in messages
    assert found(parser(TEXT)) == EXPECTED


def test_a_model_of_several_languages_keeps_them_all(bilingual_model, bilingual, tmp_path):
    parser, _ = trained(tmp_path / "own", "--init", bilingual_model, *iob2_files(tmp_path))
    assert found(parser(TEXT, language="en"))[0] == ("Lima", "PLACE")
    german = "Der Hund sucht den Vogel im Wald."
    assert parser(german, language="de", tasks=bilingual.tasks) == bilingual(german, language="de")


@pytest.mark.parametrize(
    ("company", "tasks"),
    [
        ("text", ("tokens", "entities")),
        ("nothing", ("entities",)),
        ("treebank", ("tokens", "tags", "lemmas", "tree", "entities")),
    ],
)
def test_iob2_trains_from_the_start(company, tasks, toy_encoder, toy_files, tmp_path):
    arguments = [*iob2_files(tmp_path, text=company == "text")]
    if company == "treebank":
        arguments += ["--train", toy_files[1], "--dev", toy_files[1]]
    segmenter = f"segmenter.epochs={16 if company == 'text' else 8}"
    sets = toy.overrides(toy_encoder, "training.epochs=5", segmenter)
    parser, _ = trained(tmp_path / "own", *arguments, *(f"--set={each}" for each in sets))
    assert parser.tasks == tasks
    assert not parser.spec.treebanks
    assert found(parser("Lima's cats pulled the dog."))[0] == ("Lima", "PLACE")


def test_a_file_with_no_entity_is_refused(toy_model, tmp_path):
    (empty := tmp_path / "none.iob2").write_text("The O\ncats O\n")
    files = "--train", empty, "--dev", empty, "--out", tmp_path / "own"
    assert "none.iob2: no entity is marked" in twinarc_error("train", "--init", toy_model, *files)
