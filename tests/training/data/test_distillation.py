import os

import pytest
import torch

import twinarc
from twinarc.formats.files import TextFile
from twinarc.formats.treebanks import read_treebank
from twinarc.model.folder import ModelFolder
from twinarc.nn.pretrained import load_transformer
from twinarc.settings.network import EncoderSettings
from twinarc.training.data import labelling

from support import sentences_of, toy, twinarc_error, twinarc_output


@pytest.fixture
def text(tmp_path):
    path = tmp_path / "text.txt"
    path.write_text("\n".join(s.text for s in sentences_of(toy.treebank(300, seed=5))), "utf-8")
    return path


def test_a_pruned_student_learns_what_only_the_teacher_showed_it(
    toy_model, toy_files, toy_encoder, text, tmp_path
):
    gold = tmp_path / "gold.conllu"
    # These have every label, and are too few to learn the language from.
    gold.write_text(toy.treebank(6, seed=1), "utf-8")
    sets = toy.overrides(toy_encoder, "tasks=tags,tree", "encoder.layers=1", "training.epochs=6")
    arguments = ["--train", gold, "--dev", toy_files[1], *(f"--set={each}" for each in sets)]
    arguments += ["--out", tmp_path / "student"]
    twinarc_output("distill", text, "--input", "paragraphs", "--teacher", toy_model, *arguments)
    card = twinarc.load(tmp_path / "student").spec.card
    assert card.scores["dev, gold words"]["LAS"] > 95
    assert card.lessons.endswith("words of text.txt, model-labelled by toy")
    assert "that began it" in twinarc_error("train", *arguments, "--resume", status=2)


def test_parsed_text_teaches_every_stage_and_workers_change_nothing(
    toy_files, toy_encoder, toy_parser, text, tmp_path
):
    gold, parsed = tmp_path / "gold.conllu", tmp_path / "parsed.conllu"
    gold.write_text(toy.treebank(6, seed=1), "utf-8")
    parsed.write_text(toy_parser(text.read_text(), input="paragraphs").to_conllu(), "utf-8")
    changes = "training.epochs=6", "segmenter.text_ratio=50", "segmenter.break_dilations=1,2"
    arguments = ["--labelled-by", "a peer", "--train", gold, "--dev", toy_files[1]]
    arguments += [f"--set={each}" for each in toy.overrides(toy_encoder, *changes)]
    for workers in (0, 2)[: 1 + hasattr(os, "fork")]:
        out = tmp_path / str(workers)
        twinarc_output("distill", parsed, *arguments, f"--set=machine.workers={workers}", "-o", out)
    spec = ModelFolder.open(out).spec
    assert spec.checksums == ModelFolder.open(tmp_path / "0").spec.checksums
    assert spec.card.scores["dev, raw text"]["LAS"] > 90
    assert spec.card.lessons.endswith("words of parsed.conllu, model-labelled by a peer")
    assert "name a --teacher" in twinarc_error("distill", text, *arguments, "-o", tmp_path / "no")
    assert "--labelled-by" in twinarc_error("distill", text, *arguments[2:], "-o", out, status=2)


def test_labelling_resumes_and_never_goes_stale(toy_model, toy_parser, text, tmp_path, monkeypatch):
    monkeypatch.setattr(labelling, "_WORDS_PER_SHARD", 500)

    def label(listener):
        models = [ModelFolder.open(toy_model)]
        labeller = labelling.Labeller(toy_parser, toy_parser, models, tmp_path / "labels", listener)
        return labeller.label([TextFile(text)], "lines"), len(listener.steps)

    with pytest.raises(KeyboardInterrupt):
        label(toy.Listener(("labelling", 2)))
    labelled, steps = label(toy.Listener())
    assert steps == len(labelled.files) - 2 > 0
    found = "".join(
        sentence.to_conllu() for file in labelled.files for sentence in read_treebank(file)
    )
    assert found == toy_parser(text.read_text(), input="lines").to_conllu()
    again, steps = label(toy.Listener())
    assert (again.digest, steps) == (labelled.digest, 0)
    text.write_text("The cat pulled.")
    assert label(toy.Listener())[0].description.startswith("4 words")


def test_pruning_keeps_what_carries_the_signal(toy_encoder, tmp_path):
    whole = load_transformer(EncoderSettings(name=str(toy_encoder))).eval()
    with torch.no_grad():
        whole.encoder.layer[0].output.dense.weight[:, ::2] = 0
    whole.save_pretrained(tmp_path)
    small = load_transformer(EncoderSettings(name=str(tmp_path), layers=1, feed_forward=32)).eval()
    pieces = torch.arange(5, 12)[None]
    expected = whole(pieces, output_hidden_states=True).hidden_states[1]
    torch.testing.assert_close(small(pieces).last_hidden_state, expected)
    narrow = load_transformer(EncoderSettings(name=str(tmp_path), width=16))
    assert narrow(pieces).last_hidden_state.shape == (1, 7, 16)


@pytest.mark.parametrize(
    ("sizes", "message"), [({"layers": 3}, "at most 2"), ({"width": 24}, "multiple of")]
)
def test_impossible_sizes_are_refused(toy_encoder, sizes, message):
    with pytest.raises(twinarc.UsageError, match=message):
        load_transformer(EncoderSettings(name=str(toy_encoder), **sizes))
