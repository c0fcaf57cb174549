import json
import subprocess
import sys

import pytest

import twinarc
from twinarc.cli import progress
from twinarc.scoring import METRICS

from support import run_twinarc, twinarc_error, twinarc_output


def test_evaluate_two_files(toy_files, tmp_path):
    gold, system = toy_files[1], tmp_path / "system.conllu"
    system.write_text(gold.read_text().replace("\tpunct\t", "\tdep\t"))
    scores = json.loads(twinarc_output("evaluate", gold, system, "--json"))
    share = 100 * (1 - 40 / len(list(twinarc.read(gold).words)))
    assert tuple(scores) == METRICS
    assert scores["LAS"] == pytest.approx({"precision": share, "recall": share, "f1": share})
    table = [line.split() for line in twinarc_output("evaluate", gold, system).splitlines()]
    assert ["LAS", *[f"{share:.2f}"] * 3] in table


@pytest.mark.parametrize(("flags", "way"), [([], "gold words"), (["--raw"], "raw text")])
def test_evaluate_a_model(toy_files, toy_model, toy_parser, flags, way):
    output = twinarc_output("evaluate", toy_files[1], "--model", toy_model, "--json", *flags)
    on_card = toy_parser.spec.card.scores[f"dev, {way}"]
    assert {name: round(json.loads(output)[name]["f1"], 2) for name in on_card} == on_card


def test_evaluate_needs_one_thing_to_score(toy_files):
    assert "--model" in twinarc_error("evaluate", toy_files[1], status=2)
    assert "same text" in twinarc_error("evaluate", *toy_files)


def test_info(toy_model):
    text = twinarc_output("info", toy_model)
    for expected in ("tokens, tags, lemmas, tree", "nmod:poss", "300 sentences", " MB", "LAS"):
        assert expected in text
    described = json.loads(twinarc_output("info", toy_model, "--json"))
    assert set(described["labels"]["upos"]) == set("ADP DET NOUN PART PROPN PUNCT VERB".split())
    assert (described["name"], described["licence"], described["weights"]) == ("toy", "", "int8")


def test_export_alone_writes_the_same_model(toy_model, toy_files, tmp_path):
    twinarc_output("export", toy_model, "--out", tmp_path, "--test", toy_files[1])
    for network in toy_model.glob("*.onnx"):
        assert (tmp_path / network.name).read_bytes() == network.read_bytes()
    assert "test, raw text" in (tmp_path / "MODEL_CARD.md").read_text("utf-8")
    assert not (tmp_path / "training").exists()


def test_resuming_a_finished_run_needs_no_settings_and_trains_nothing(toy_files, toy_model):
    files = ["--train", toy_files[0], "--dev", toy_files[1]]
    result = run_twinarc("train", *files, "--out", toy_model, "--resume")
    assert (result.returncode, result.stdout) == (0, b"")
    assert b"is finished" in result.stderr
    assert b"epoch" not in result.stderr


def test_training_without_the_extra_names_it():
    script = "import sys; sys.modules['torch'] = None; import twinarc.cli; twinarc.cli.main()"
    result = subprocess.run([sys.executable, "-c", script, "export", "x"], capture_output=True)
    assert result.returncode == 1
    assert b'pip install ".[train]"' in result.stderr


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_speed_and_time_left_only_on_long_work(monkeypatch, capsys, terminal):
    clock = [0.0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: clock[0])
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "120")
    with progress.ProgressBar("network", start=0.25) as bar:
        assert not bar.due
        clock[0] = 60.0
        assert bar.due
        bar.update(0.5, 90_000, "loss 0.512")
    output, shown = capsys.readouterr()
    assert output == ""
    assert all(part in shown for part in ("50%", "loss 0.512", "1,500 words/s", "0:02:00 left"))
