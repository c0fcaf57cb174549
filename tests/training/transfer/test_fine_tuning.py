import shutil

import numpy as np
import pytest
import torch
from onnx.numpy_helper import to_array

import twinarc
from twinarc.model.folder import ModelFolder
from twinarc.nn.parts import Part
from twinarc.nn.recovery import recovered_weights
from twinarc.settings.training import load_settings
from twinarc.training.data.corpus import read_splits
from twinarc.training.export.onnx_models import export
from twinarc.training.export.quantize import quantize
from twinarc.training.onnx_graph import to_onnx
from twinarc.training.run.folder import Run
from twinarc.training.train import train
from twinarc.training.transfer.fine_tuning import inherited_settings

from support import rows, sentences_of, toy, twinarc_error, twinarc_output

ONE_THREAD = ("machine.threads=1", "machine.precision=float32")


def fine_tuned(model, files, out, *changes):
    base, listener = ModelFolder.open(model), toy.Listener()
    settings = load_settings(overrides=[*ONE_THREAD, *changes], base=inherited_settings(base))
    run = train(read_splits(files, files), out, settings, listener, init=base)
    return twinarc.load(export(run, out, {}).path, threads=1), listener.messages


def test_with_no_steps_the_bundled_model_comes_back_offline(
    english, renamed, tmp_path, monkeypatch
):
    monkeypatch.setattr("transformers.AutoModel.from_pretrained", None)
    parser, messages = fine_tuned("en", [renamed], tmp_path, "training.epochs=0")
    text = "She gave me Zuckerberg's book. I didn't read it, as the geese were sleeping."
    assert parser(text).to_conllu() == english(text).to_conllu()
    assert any("deprel: dobj" in message for message in messages)
    before, after = (recovered_weights(ModelFolder.open(m), "encoder") for m in ("en", tmp_path))
    for name, weight in before.items():
        torch.testing.assert_close(after[name], weight, rtol=1e-6, atol=0)
    card = parser.spec.card
    assert card.origin.startswith("en, trained on UD_English-EWT")
    assert (card.licence, card.credits) == (english.spec.card.licence, english.spec.card.credits)


def test_with_no_steps_graphs_come_back(graph_model, graph_parser, graph_files, tmp_path):
    files = [graph_files["dev.sdp"], graph_files["dev.mrp"]]
    parser, messages = fine_tuned(graph_model, files, tmp_path, "training.epochs=0")
    assert parser.tasks == tuple(graph_parser.spec.graph_tasks)
    assert any("Leaving out the model's task 'tree'" in message for message in messages)
    words = [["The", "cats", "pulled", "the", "dog", "."]]
    assert (
        parser(words).sentences[0].graphs
        == graph_parser(words, tasks=parser.tasks).sentences[0].graphs
    )


def test_new_labels_are_learned_and_the_run_needs_its_base_no_more(toy_model, renamed, tmp_path):
    base, out = tmp_path / "base", tmp_path / "out"
    shutil.copytree(toy_model, base, ignore=shutil.ignore_patterns("training"))
    changes = ("training.epochs=20", "training.rate=1e-2", "training.batch_pieces=100", *ONE_THREAD)
    arguments = ["train", "--init", base, "--train", renamed, "--dev", renamed]
    twinarc_output(*arguments, "--out", out, *(f"--set={each}" for each in changes))
    assert "--init starts from" in twinarc_error(*arguments, "--out", base, "--overwrite", status=2)
    shutil.rmtree(base)
    parser = twinarc.load(export(Run.open(out), tmp_path / "again", {}).path)
    words = list(parser("Lima's cats pulled the dog.").words)
    assert (words[1].upos, words[5].deprel) == ("PRT", "dobj")
    assert twinarc.load(out).spec.tree.calibration.head.weights


def test_the_shape_of_the_weights_cannot_change(toy_model, renamed, tmp_path):
    with pytest.raises(twinarc.UsageError, match=r"tree\.layers=3, which shapes"):
        fine_tuned(toy_model, [renamed], tmp_path, "tree.layers=2")


def test_a_task_can_be_added(toy_model, graph_files, tmp_path):
    changes = ("tasks=tree,enhanced", "graph.edge_width=8", "training.epochs=1")
    parser, _ = fine_tuned(toy_model, [graph_files["dev.conllu"]], tmp_path, *changes)
    assert all(word.deps for word in parser([["The", "cats", "pulled"]]).words)


@pytest.mark.parametrize(
    ("cells", "taught"),
    [
        ("_ _ _ _ _ _", set()),
        ("_ _ _ _ _ det", set()),
        ("_ _ _ _ 2 _", {"stack"}),
        ("_ _ _ _ 0 _", {"stack"}),
        ("_ _ _ _ 2 det", {"stack", "labels"}),
        ("_ DET _ _ _ _", {"upos"}),
        ("the _ _ Number=Sing _ _", {"scripts", "feats"}),
    ],
)
def test_what_is_not_annotated_adds_no_loss(toy_model, cells, taught):
    run, random = Run.open(toy_model), np.random.default_rng(0)
    network, settings = run.new_network(), run.record.settings
    sentences = sentences_of(rows(f"1 Thes {cells}".replace("the ", "Thes "), "2 cats"))
    examples = toy.examples(run, sentences)
    (plan,) = examples.plan(settings.training, random)
    network(examples.collate(plan, settings, random).on(torch.device("cpu"))).backward()
    moved = [name for name, p in network.named_parameters() if p.grad is not None and p.grad.any()]
    outputs = ("stack.mixture", "labels.u2", "upos", "xpos", "feats", "scripts")
    assert {o.partition(".")[0] for o in outputs if any(o in name for name in moved)} == taught
    assert bool(moved) == bool(taught)


def test_a_handful_of_sentences_teach_a_new_label_and_keep_the_calibration(english, tmp_path):
    text = "The cat saw a dog. A man read the book. We sold the house. She wants a car. " * 2
    path = tmp_path / "few.conllu"
    path.write_text(
        english(text).to_conllu().replace("\tdet\t", "\tdet:art\t").replace("DET", "ART")
    )
    parser, _ = fine_tuned("en", [path], tmp_path / "out", "tasks=tags,tree")
    article = parser([["They", "painted", "the", "fence"]]).words[2]
    assert (article.upos, article.deprel) == ("ART", "det:art")
    assert parser.spec.tree.calibration == english.spec.tree.calibration.widened(1)
    history = Run.open(tmp_path / "out").checkpoints("network").progress().history
    assert (history[0].number, history[0].scores["UAS"]) == (0, 100)


def test_alternatives_are_not_learned_as_gold(english, tmp_path):
    text = english("Dogs chase cats.", k_best=2).to_conllu()
    (tmp_path / "k.conllu").write_text(text)
    line = text.splitlines().index("") + 2
    with pytest.raises(twinarc.InputError, match=f":{line}: a second tree"):
        read_splits([tmp_path / "k.conllu"], [tmp_path / "k.conllu"])


def test_export_keeps_changes_smaller_than_one_level():
    layer, random = torch.nn.Linear(4000, 1), torch.Generator().manual_seed(0)
    levels = torch.randint(-50, 50, (1, 4000), generator=random).float()
    levels[0, 0] = 63
    with torch.no_grad():
        layer.weight.copy_(levels)
        layer.weight[0, 1:] += 0.2
    model = to_onnx(Part(layer, {"x": torch.zeros(2, 4000)}, ("y",)))
    quantize(model, dither=True)
    (stored,) = (t for t in model.graph.initializer if t.name == "weight.T.int8")
    assert (to_array(stored).T - levels.numpy()).mean() == pytest.approx(0.2, abs=0.03)


def test_export_rounds_plainly_where_the_weights_have_left_their_levels():
    torch.manual_seed(0)
    part = Part(torch.nn.Linear(4000, 1), {"x": torch.zeros(2, 4000)}, ("y",))
    tuned, fresh = to_onnx(part), to_onnx(part)
    quantize(tuned, dither=True)
    quantize(fresh)
    assert tuned == fresh
