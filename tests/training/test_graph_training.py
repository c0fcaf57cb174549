from collections import Counter

import numpy as np
import pytest
import torch

import twinarc
from twinarc.batch import Batch
from twinarc.engine.engine import Engine
from twinarc.engine.loading import load_supplier
from twinarc.formats.graph_words import word_spans
from twinarc.nn.parts import TorchBackend
from twinarc.settings.training import load_settings
from twinarc.training.data.corpus import read_splits
from twinarc.training.data.training_data import TrainingData
from twinarc.training.export.onnx_models import export
from twinarc.training.run.folder import Run
from twinarc.training.stages.network import NetworkStage
from twinarc.training.train import train

from support import rows, sentences_of, toy
from support.backends import Comparing
from support.graphs import assert_well_formed_ucca

TINY_JBNU = (
    "reader.piece_lstm_width=6",
    "reader.word_width=8",
    "reader.pos_width=4",
    "reader.lstm_width=8",
    "graph.edge_width=8",
    "graph.label_width=4",
    "training.max_steps=6",
    "machine.precision=auto",
)


def jbnu(encoder, *changes):
    return load_settings("jbnu", overrides=toy.overrides(encoder, *TINY_JBNU, *changes))


@pytest.fixture(scope="module")
def data(graph_files):
    files = [graph_files["dev.sdp"], graph_files["dev.mrp"]]
    return read_splits(files, files)


def test_one_model_learns_a_treebank_and_two_frameworks(graph_parser):
    scores = graph_parser.spec.card.scores
    assert graph_parser.tasks == ("tokens", "tags", "lemmas", "tree", "enhanced", "dm", "ucca")
    assert min(scores["dev, raw text"][metric] for metric in ("LAS", "ELAS")) > 95
    assert min(scores["dm dev, gold words"][metric] for metric in ("LF", "Top", "MRP")) > 95
    assert min(scores["ucca dev, gold words"][metric] for metric in ("UCCA", "MRP")) > 95


@pytest.mark.parametrize("variant", ["published", "multi-level", "no BERT", "GloVe"])
def test_jbnu_variants_export_to_what_torch_computes(data, toy_encoder, tmp_path, variant):
    (tmp_path / "glove.txt").write_text("the 1 2 3\ncat 3 2 1\nzebra 0 1 0\n")
    changes = {
        "published": [],
        "multi-level": ["graph.multi_level=true"],
        "no BERT": ["encoder.name="],
        "GloVe": ["encoder.name=", f"reader.vectors={tmp_path / 'glove.txt'}"],
    }
    run = train(data, tmp_path / "run", jbnu(toy_encoder, *changes[variant]), toy.Listener())
    (tmp_path / "glove.txt").unlink()
    assert ("zebra" in run.record.reader.words) == (variant == "GloVe")
    text = "The cat pulled the dog. Oslo's zebras greeted! Yes"

    folder = export(run, tmp_path / "float32", {}, int8=False)
    backend, supplier = Comparing(folder, run), load_supplier("en")
    parsed, by_torch = (
        twinarc.Parser(Engine(folder.spec, folder.splitter(), each, supplier))(text)
        for each in (backend, backend.torch)
    )
    assert parsed == by_torch
    assert backend.seen >= {"reader", "dm.edges", "dm.nodes", "ucca.labels", "ucca.remote.edges"}

    export(run, run.out, {})
    parsed = twinarc.load(run.out)(text * 3)
    assert parsed == twinarc.load(run.out, batch_size=1)(text * 3)
    for sentence in parsed.sentences:
        assert sentence.words[0].xpos is None
        assert sentence.graphs["dm"].tops
        assert_well_formed_ucca(sentence.graphs["ucca"], word_spans(sentence)[1])


def test_export_calibrates_the_graphs_and_the_card_does_not_deny_it(graph_model, graph_parser):
    assert all(task.calibration.weights for task in graph_parser.spec.graph_tasks.values())
    assert "not calibrated" not in (graph_model / "MODEL_CARD.md").read_text()


def test_export_lets_dm_join_its_parts_and_training_records_its_rules(graph_parser):
    task = graph_parser.spec.tasks["dm"]
    assert (task.single_roles, task.least_chances.joining) == (("ARG1", "ARG2", "BV"), 0.001)


def test_onnx_and_torch_give_the_same_trained_graphs(graph_model, graph_parser, graph_files):
    run = Run.open(graph_model)
    parts = run.trained_parts()
    in_torch = twinarc.Parser(Engine(run.model_spec(parts), run.splitter(), TorchBackend(parts)))
    given = twinarc.read(graph_files["dev.sdp"])
    assert graph_parser(given) == in_torch(given)


def test_tasks_are_drawn_by_the_root_of_their_size_and_update_only_their_own_head(graph_model):
    run = Run.open(graph_model)
    network, (sentence,) = run.new_network(), sentences_of(rows("1 cat cat NOUN"))
    small, large = (
        toy.examples(run, [sentence] * size, name)
        for name, size in (("tags", 300), ("lemmas", 2700))
    )
    stage = NetworkStage(
        network,
        {"small": small, "large": large},
        dict,
        toy.settings("x", "training.batch_pieces=1"),
    )
    random = np.random.default_rng(0)
    plan = stage.plan(random)
    assert Counter(corpus for corpus, _ in plan)[small] / len(plan) == pytest.approx(
        1 / 4, abs=0.03
    )

    torch.autograd.backward(
        stage.loss(stage.batch(next(p for p in plan if p[0] is small), random))[0]
    )
    moved = {name for name, p in network.named_parameters() if p.grad is not None}
    assert {name.split(".")[1] for name in moved if name.startswith("heads.")} == {"tags"}
    assert any(name.startswith("encoder.transformer") for name in moved)


def test_multi_task_training_resumes_to_the_same_weights(data, toy_encoder, tmp_path):
    settings = jbnu(toy_encoder, "machine.checkpoint_seconds=0", "machine.device=cpu")
    unbroken = train(data, tmp_path / "a", settings, toy.Listener())
    with pytest.raises(KeyboardInterrupt):
        train(data, tmp_path / "b", settings, toy.Listener(("network", 3)))
    resumed = train(data, tmp_path / "b", settings, toy.Listener(), resume=True)
    files = [run.checkpoints("network").weights.read_bytes() for run in (unbroken, resumed)]
    assert files[0] == files[1]


@pytest.mark.parametrize(
    ("last_tag", "fed"), [("ZZ", ["XX", "YY", "ZZ"]), ("_", ["NNS", "VBD", "."])]
)
def test_a_pos_column_with_gaps_is_never_fed(tmp_path, last_tag, fed):
    path = tmp_path / "dm.sdp"
    table = f"1 Dogs dog XX - - ARG1\n2 barked bark YY + + _\n3 . _ {last_tag} - - _\n"
    path.write_text(table.replace(" ", "\t"))
    training_data = TrainingData(read_splits([path], [path]), jbnu("unused"))
    assert training_data.tags["dm"].values() == fed
    in_parsing = training_data.supplier.tags(Batch.of(twinarc.read(path)), "xpos", trust_given=True)
    assert in_parsing.values() == fed


def test_one_gap_in_a_corpus_rules_out_all_given_tags(tmp_path):
    path = tmp_path / "dm.sdp"
    path.write_text("1 Dogs dog XX + -\n\n1 Cats cat _ + -\n".replace(" ", "\t"))
    training_data = TrainingData(read_splits([path], [path]), jbnu("unused"))
    assert not training_data.trusts_given_pos
    assert training_data.tags["dm"].values()[0] != "XX"


def test_mrp_takes_its_words_from_the_supplier_and_its_anchors(tmp_path):
    path = tmp_path / "dm.mrp"
    path.write_text(
        '{"id": "1", "framework": "dm", "input": "I didn\'t go ice-skating.", "tops": [0], '
        '"nodes": [{"id": 0, "anchors": [{"from": 12, "to": 23}]}]}'
    )
    (sentence,) = TrainingData(read_splits([path], [path]), jbnu("unused")).sentences["dm"]
    assert [word.form for word in sentence.words] == ["I", "did", "n't", "go", "ice-skating", "."]


def test_a_supplier_that_is_not_bundled_travels_with_the_model(data, toy_model, tmp_path):
    settings = jbnu("", f"supplier={toy_model}")
    run = train(data, tmp_path / "run", settings, toy.Listener())
    export(run, tmp_path / "model", {})
    parser = twinarc.load((tmp_path / "model").rename(tmp_path / "moved"))
    assert parser.spec.supplier == "supplier"
    assert "ice cream" in [word.form for word in parser("The ice cream pulled.").words]


@pytest.mark.parametrize(
    ("trains", "devs", "message"),
    [
        (["dev.mrp", "train.mrp"], ["dev.mrp"], "NAME=FILE"),
        (["dev.mrp"], ["dev.sdp"], "--train has ucca, but --dev has dm"),
        (["a=dev.mrp"], ["a=dev.sdp"], r"a \(ucca\), but --dev has a \(dm\)"),
        (["tree=dev.mrp"], ["tree=dev.mrp"], "cannot name a graph"),
    ],
)
def test_data_that_does_not_pair_up_is_refused(graph_files, monkeypatch, trains, devs, message):
    monkeypatch.chdir(graph_files["dev.mrp"].parent)
    with pytest.raises(twinarc.UsageError, match=message):
        read_splits(trains, devs)
