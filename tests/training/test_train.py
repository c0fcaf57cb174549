import errno
import json
import os
import shutil
import subprocess
import sys
from unittest.mock import Mock, create_autospec

import filelock
import pytest
import torch
from safetensors.torch import load_file

import twinarc
from twinarc.settings.training import MachineSettings
from twinarc.training import optimizer
from twinarc.training.data.corpus import read_corpora, read_splits
from twinarc.training.export.onnx_models import export
from twinarc.training.hardware.machine import prepare_machine
from twinarc.training.optimizer import Optimizer
from twinarc.training.run.folder import Run
from twinarc.training.run.locking import sole_use
from twinarc.training.stages.network import NetworkStage
from twinarc.training.train import export_run, train

from support import ROOT, rows, toy, twinarc_output

SHORT = ("training.epochs=2", "segmenter.epochs=2", "machine.device=cpu")


@pytest.fixture(scope="module")
def data(toy_files):
    return read_splits([toy_files[1]], [toy_files[1]])


def weights(run):
    return {
        stage: {name: t.tolist() for name, t in load_file(run.checkpoints(stage).weights).items()}
        for stage in ("segmenter", "network")
    }


@pytest.fixture(scope="module")
def unbroken(data, toy_encoder, tmp_path_factory):
    listener = toy.Listener()
    run = train(data, tmp_path_factory.mktemp("run"), toy.settings(toy_encoder, *SHORT), listener)
    return run, listener


def test_the_toy_language_is_learned(toy_parser):
    scores = toy_parser.spec.card.scores["dev, raw text"]
    assert scores.keys() >= {"Sentences", "Words", "UPOS", "XPOS", "UFeats", "Lemmas", "LAS"}
    assert min(scores.values()) > 95


def test_every_epoch_reports_dev_scores(unbroken):
    epochs = unbroken[1].epochs
    assert [(stage, epoch.number, list(epoch.scores)[-1]) for stage, epoch, _ in epochs] == [
        ("segmenter", 1, "Words"),
        ("segmenter", 2, "Words"),
        ("network", 1, "LAS"),
        ("network", 2, "LAS"),
    ]


@pytest.mark.parametrize("stop_at", [("segmenter", 3), ("network", 3), ("network", 6)])
def test_resuming_in_mid_epoch_gives_the_same_weights(
    data, toy_encoder, unbroken, tmp_path, stop_at
):
    settings = toy.settings(toy_encoder, *SHORT, "machine.checkpoint_seconds=0")
    first, second = toy.Listener(stop_at), toy.Listener()
    with pytest.raises(KeyboardInterrupt):
        train(data, tmp_path, settings, first)
    assert Run.open(tmp_path).checkpoints(stop_at[0]).progress().batch > 0
    with pytest.raises(twinarc.ModelError, match="--resume"):
        twinarc.load(tmp_path)

    resumed = train(data, tmp_path, settings, second, resume=True)

    assert len(first.steps) + len(second.steps) == len(unbroken[1].steps) + 1
    assert weights(resumed) == weights(unbroken[0])


def test_sparse_gradients_teach_the_same(data, toy_encoder, unbroken, tmp_path, monkeypatch):
    monkeypatch.setattr(optimizer, "_LARGE_TABLE", 0)
    update_rows = create_autospec(Optimizer._update_rows, side_effect=Optimizer._update_rows)
    monkeypatch.setattr(Optimizer, "_update_rows", update_rows)
    listener = toy.Listener()
    train(data, tmp_path, toy.settings(toy_encoder, *SHORT), listener)
    sparse, dense = ([epoch.loss for _, epoch, _ in run.epochs] for run in (listener, unbroken[1]))
    assert update_rows.called
    assert sparse == pytest.approx(dense, rel=1e-3)


def test_the_seed_matters(data, toy_encoder, unbroken, tmp_path):
    other = train(data, tmp_path, toy.settings(toy_encoder, *SHORT, "seed=2"), toy.Listener())
    assert all(weights(other)[stage] != kept for stage, kept in weights(unbroken[0]).items())


def test_a_run_is_not_replaced_or_changed_unasked(data, toy_files, toy_encoder, unbroken):
    out, settings = unbroken[0].out, toy.settings(toy_encoder, *SHORT)
    longer = toy.settings(toy_encoder, *SHORT, "training.epochs=3")
    with pytest.raises(twinarc.UsageError, match="--overwrite"):
        train(data, out, settings, toy.Listener())
    with pytest.raises(twinarc.UsageError, match=r"training\.epochs=2"):
        train(data, out, longer, toy.Listener(), resume=True)
    with pytest.raises(twinarc.InputError, match="not the data"):
        train(read_splits(toy_files[:1], toy_files[1:]), out, settings, toy.Listener(), resume=True)


def test_overwriting_keeps_the_old_model_and_run_until_the_new_model_is_written(data, tmp_path):
    mine, described = tmp_path / "training/mine.conllu", tmp_path / "model.json"
    shutil.copytree(ROOT / "tests/promises/format-2/model", tmp_path, dirs_exist_ok=True)
    shutil.copytree(ROOT / "tests/promises/format-2/checkpoint/run/training", mine.parent)
    mine.write_text("precious")
    (tmp_path / ".gitignore").write_text("*.log")
    old_model, old_weights = described.read_bytes(), weights(Run.open(tmp_path))
    settings = toy.settings("unused", *SHORT, "tasks=tokens")
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            train(data, tmp_path, settings, toy.Listener(("segmenter", 1)), overwrite=True)
        assert described.read_bytes() == old_model
        assert weights(Run.open(tmp_path / "training/replaced")) == old_weights
    assert "tree" in twinarc.load(tmp_path).tasks

    train(data, tmp_path, settings, toy.Listener(), resume=True, export=True)
    assert twinarc.load(tmp_path).tasks == ("tokens",)
    assert [file.name for file in tmp_path.glob("*.onnx")] == ["segmenter.onnx"]
    assert not (tmp_path / "training/replaced").exists()
    assert mine.read_text() == "precious"
    assert (tmp_path / ".gitignore").read_text() == "*.log\n/training/\n"


@pytest.mark.parametrize(
    ("found", "named", "on_card"),
    [("/hub/models--us--en/snapshots/1", "hf:us/en", "hf:us/en"), ("/home/us/en", "us/en", "en")],
)
def test_a_stored_run_still_finds_its_supplier(found, named, on_card, tmp_path):
    record = json.loads(
        (ROOT / "tests/promises/format-2/checkpoint/run/training/run.json").read_bytes()
    )
    record["supplier"], record["settings"]["supplier"] = found, "us/en"
    (tmp_path / "training").mkdir()
    (tmp_path / "training/run.json").write_text(json.dumps(record))
    run = Run.open(tmp_path)
    assert run.record.settings.supplier == named
    assert run.model_spec({}).card.settings["supplier"] == on_card


def test_a_mistyped_encoder_folder_is_not_looked_up(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("transformers.AutoModel.from_pretrained", load := Mock(side_effect=OSError))
    (tmp_path / "encoders").mkdir()
    with pytest.raises(twinarc.ModelError, match="no such folder"):
        train(data, tmp_path, toy.settings("encoders/typo"), toy.Listener())
    assert not load.called
    with pytest.raises(twinarc.ModelError):
        train(data, tmp_path, toy.settings("hf:encoders/real"), toy.Listener())
    assert load.call_args.args == ("encoders/real",)


def test_a_new_folder_is_held_before_its_run_begins_and_gone_if_none_does(data, tmp_path):
    out = tmp_path / "runs/new"

    def label(settings, reporter):
        with pytest.raises(twinarc.UsageError, match="another process is training"):
            train(data, out, settings, reporter)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(data, out, toy.settings("unused"), toy.Listener(), label=label)
    assert list(tmp_path.iterdir()) == []


def test_a_model_is_written_again_only_if_its_run_has_changed(data, tmp_path):
    def exports(folder, *changes):
        settings, listener = (
            toy.settings("unused", *SHORT, "tasks=tokens", *changes),
            toy.Listener(),
        )
        train(data, folder, settings, listener, resume=True, export=True)
        return listener.messages[-1].startswith("Wrote")

    out, settings = tmp_path / "run", toy.settings("unused", *SHORT, "tasks=tokens")
    with pytest.raises(KeyboardInterrupt):
        train(data, out, settings, toy.Listener(("segmenter", 6)))
    export_run(Run.open(out), out, {}, toy.Listener())
    Run.open(out).mark_exported()  # as in a run from before the mark
    assert not Run.open(out).is_exported()
    assert (exports(out), exports(out)) == (True, False)
    copy = shutil.copytree(out, tmp_path / "copy")
    os.utime(copy / "model.json", (0, 0))
    assert not exports(copy)
    assert exports(copy, "card.licence=MIT")
    (out / "model.json").unlink()
    assert exports(out)


def test_two_treebanks_share_the_tasks_that_both_annotate(toy_files, toy_encoder, tmp_path):
    (bare := tmp_path / "bare.conllu").write_text(
        rows("1 cats _ NOUN _ _ 2 nsubj", "2 pull _ VERB _ _ 0 root")
    )
    files = [
        f"--{split}={each}"
        for split in ("train", "dev")
        for each in (f"a={toy_files[1]}", f"b={bare}")
    ]
    sets = [f"--set={each}" for each in toy.overrides(toy_encoder, "training.max_steps=4")]
    twinarc_output("train", *files, *sets, "--out", tmp_path / "out")
    spec = twinarc.load(tmp_path / "out").spec
    assert spec.task_names == ("tokens", "tags", "lemmas", "tree")
    assert {name: list(spec.corpus_tasks(name)) for name in "ab"} == {
        "a": ["tags", "lemmas", "tree"],
        "b": ["tags", "tree"],
    }
    assert "Lemmas" in spec.card.scores["a dev, raw text"]
    assert spec.card.scores["b dev, gold words"].keys() == {"UPOS", "UAS", "LAS"}


def refuse_locks(monkeypatch, error):
    monkeypatch.setattr(filelock.FileLock, "acquire", Mock(side_effect=error))


def test_a_file_system_without_locks_is_named(tmp_path, monkeypatch):
    refuse_locks(monkeypatch, OSError(errno.ENOLCK, "No locks available"))
    message = "No locks available.*file system"
    with pytest.raises(twinarc.UsageError, match=message), sole_use(tmp_path):
        pass


def test_patience_ends_a_run_whose_dev_score_has_stopped_rising(
    data, toy_encoder, tmp_path, monkeypatch
):
    scores = iter([50, 40, 60, 55, 59, 99])
    monkeypatch.setattr(NetworkStage, "dev_scores", lambda _: {"LAS": next(scores)})
    changes = "tasks=tree", "training.share=0.02", "training.epochs=6", "training.patience=2"
    run = train(data, tmp_path, toy.settings(toy_encoder, *changes), toy.Listener())
    progress = run.checkpoints("network").progress()
    assert (progress.epoch, progress.kept.number, progress.finished) == (5, 3, True)


def test_a_finished_run_needs_no_lock_where_it_is_read_only(
    data, toy_encoder, tmp_path, monkeypatch
):
    settings = toy.settings(toy_encoder, "tasks=tree", "training.max_steps=1")
    run = train(data, tmp_path, settings, toy.Listener())
    # Permissions would not bind a test that runs as root.
    refuse_locks(monkeypatch, OSError(errno.EACCES, "Permission denied"))
    monkeypatch.setattr(os, "access", lambda _, mode, **__: mode != os.W_OK)
    with pytest.raises(twinarc.UsageError, match="must be writable"):  # it has yet to export
        train(data, tmp_path, settings, toy.Listener(), resume=True)
    export_run(run, tmp_path, {}, toy.Listener())
    assert train(data, tmp_path, settings, toy.Listener(), resume=True).is_exported()


def test_a_run_that_diverges_stops_with_advice(data, toy_encoder, tmp_path):
    settings = toy.settings(
        toy_encoder, "tasks=tree", "training.rate=1e6", "training.weight_decay=1e6"
    )
    with pytest.raises(twinarc.UsageError, match="lower learning rates"):
        train(data, tmp_path, settings, toy.Listener())


def test_columns_that_the_treebank_lacks_are_left_alone(toy_encoder, tmp_path):
    path = tmp_path / "bare.conllu"
    path.write_text(rows("1 cats _ NOUN _ _ 2 nsubj", "2 pull _ VERB _ _ 0 root"))
    bare, listener = read_splits([path], [path]), toy.Listener()
    run = train(bare, tmp_path / "out", toy.settings(toy_encoder, *SHORT), listener)
    parser = twinarc.load(export(run, run.out, {}).path)
    assert parser.tasks == ("tokens", "tags", "tree")
    assert any("'lemmas'" in message for message in listener.messages)
    (word,) = parser(rows("1 cats L _ X F=f"), input="conllu").words
    assert (word.lemma, word.xpos, word.feats, word.deprel) == ("L", "X", "F=f", "root")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "no sentences"),
        (rows("1 a _ _ _ _ 0", "2 b _ _ _ _ 3", "3 c _ _ _ _ 2"), ":2: word 2"),
    ],
)
def test_unusable_treebanks_are_refused(tmp_path, text, message):
    (tmp_path / "bad.conllu").write_text(text)
    with pytest.raises(twinarc.InputError, match=message):
        read_corpora(tmp_path / "bad.conllu")


@pytest.mark.parametrize("in_hardware", [True, False])
def test_bfloat16_only_where_the_processor_has_it(monkeypatch, in_hardware):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": in_hardware})
    assert prepare_machine(MachineSettings(device="cpu")).bfloat16 is in_hardware
    assert not prepare_machine(MachineSettings(device="cpu", precision="float32")).bfloat16


@pytest.mark.parametrize(("generation", "bfloat16"), [(7, False), (8, True)])
def test_a_gpu_is_chosen_where_present(monkeypatch, generation, bfloat16):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: (generation, 0))
    machine = prepare_machine(MachineSettings())
    assert (machine.device.type, machine.bfloat16) == ("cuda", bfloat16)
    with pytest.raises(twinarc.UsageError, match="no GPU"):
        prepare_machine(MachineSettings(device="cuda:1"))


def test_subnormal_numbers_are_flushed_only_while_training(data, toy_encoder, tmp_path):
    def flushing():
        return (torch.tensor(1e-30) * 1e-10).item() == 0

    listener, seen = toy.Listener(), []
    listener.step = lambda *_: seen.append(flushing())
    settings = toy.settings(toy_encoder, "tasks=tree", "training.max_steps=2")
    train(data, tmp_path, settings, listener)
    assert seen == [True, True]
    assert not flushing()


@pytest.mark.parametrize(
    ("tuned", "pos_width"),
    [(False, 0), (False, 4), (True, 0)],
    ids=["alone", "with a supplier", "from a model that lacks a label"],
)
def test_every_thread_of_the_command_flushes_subnormal_numbers(
    renamed, toy_encoder, toy_model, tmp_path, tuned, pos_width
):
    script = (
        "import os, torch; from twinarc.cli import main, training_report\n"
        "def step(*_):\n"
        "    kept = (torch.full([10**6], 1e-30) * 1e-10).view(torch.int32).any().item()\n"
        "    print(kept, flush=True)\n"
        "    os._exit(0)\n"
        "training_report.TrainingReport.step = step\n"
        "main()"
    )
    changes = ["tasks=tree", "training.max_steps=1", "machine.threads=2"]
    options = ["--train", renamed, "--dev", renamed, "--out", tmp_path]
    if tuned:
        options += ["--init", toy_model]
    else:
        changes = toy.overrides(toy_encoder, *changes, f"reader.pos_width={pos_width}")
    command = [sys.executable, "-c", script, "train", *options, *(f"--set={c}" for c in changes)]
    assert subprocess.run(command, capture_output=True, text=True).stdout == "False\n"


def test_no_gradient_reaches_frozen_layers(data, toy_encoder, tmp_path):
    changes = "tasks=tree", "encoder.frozen_layers=1", "training.max_steps=2"
    run = train(data, tmp_path, toy.settings(toy_encoder, *changes), toy.Listener())
    trained = load_file(run.checkpoints("network").weights)
    in_encoder = [name for name in trained if name.startswith("encoder.") and ".mix." not in name]
    assert in_encoder
    assert all(".layer.1." in name for name in in_encoder)
