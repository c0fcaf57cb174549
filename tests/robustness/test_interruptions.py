import os
import resource
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest
from safetensors.numpy import load_file

import twinarc
from twinarc.training.data.corpus import read_splits
from twinarc.training.run.folder import Run
from twinarc.training.train import train

from support import toy, twinarc_error, twinarc_output

TWINARC = [sys.executable, "-m", "twinarc"]


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None, process.stderr.read().decode()
        time.sleep(0.005)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_stopped_parse_leaves_the_old_output_and_nothing_else(tmp_path, number):
    out = tmp_path / "out.conllu"
    out.write_text("earlier")
    with subprocess.Popen(
        [*TWINARC, "parse", "-o", out],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        process.stdin.write(b"Go home.\n\n" * 100)
        process.stdin.flush()
        wait_until(lambda: len(os.listdir(tmp_path)) > 1, process)
        process.send_signal(number)
        assert process.wait(60) == 128 + number
        assert b"Traceback" not in process.stderr.read()
    assert os.listdir(tmp_path) == [out.name]
    assert out.read_text() == "earlier"


# The signal's exception comes just after the file is created, or before its block is entered.
STOPPED_AT = """
import os, signal, sys
from twinarc.cli.main import main

def stop_on_return(frame, event, _):
    if event == "return" and frame.f_code.co_name == step and len(os.listdir()) > 1:
        signal.raise_signal(signal.SIGTERM)

sys.argv, step = ["twinarc", "parse", "-o", "out.conllu"], sys.argv[1]
sys.setprofile(stop_on_return)
main()
"""


@pytest.mark.parametrize("step", ["callback", "_create_locked_file", "__enter__"])
def test_a_signal_while_the_output_is_opened_leaves_nothing(tmp_path, step):
    (tmp_path / "out.conllu").write_text("earlier")
    result = subprocess.run([sys.executable, "-c", STOPPED_AT, step], input=b"Go.", cwd=tmp_path)
    assert result.returncode == 128 + signal.SIGTERM
    assert os.listdir(tmp_path) == ["out.conllu"]


def test_a_full_disk_is_named_and_leaves_the_old_output(tmp_path):
    def nearly_full():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    out = tmp_path / "out.conllu"
    out.write_text("earlier")
    said = twinarc_error("parse", "-o", out, stdin="Go home. " * 200, preexec_fn=nearly_full)
    assert said.startswith(f"{out}: File too large")
    assert (os.listdir(tmp_path), out.read_text()) == ([out.name], "earlier")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no /dev/full")
@pytest.mark.parametrize("arguments", [["parse"], ["info"], ["show"]])
def test_a_full_standard_output_ends_cleanly(arguments):
    with open("/dev/full", "wb") as full:
        result = subprocess.run(
            [*TWINARC, *arguments], input=b"Go.", stdout=full, stderr=subprocess.PIPE
        )
    assert (result.returncode, result.stderr) == (1, b"twinarc: No space left on device\n")


def test_training_killed_while_it_saves_resumes_to_the_same_weights(
    toy_files, toy_encoder, tmp_path
):
    changes = ("training.epochs=3", "segmenter.epochs=3", "machine.checkpoint_seconds=0")
    data, out = read_splits(toy_files[1:], toy_files[1:]), tmp_path / "killed"
    unbroken = train(data, tmp_path / "whole", toy.settings(toy_encoder, *changes), toy.Listener())
    arguments = ["train", "--train", toy_files[1], "--dev", toy_files[1], "--out", out, "--resume"]
    arguments += [f"--set={each}" for each in toy.overrides(toy_encoder, *changes)]
    # Each of these files appears just before the state that goes with it.
    for stage in ("segmenter", "network"):
        with subprocess.Popen([*TWINARC, *arguments], stderr=subprocess.PIPE) as process:
            wait_until((out / f"training/{stage}.safetensors").exists, process)
            process.kill()
        with pytest.raises(twinarc.ModelError, match="not finished"):
            twinarc.load(out)
    twinarc_output(*arguments)
    for stage in ("segmenter", "network"):
        ours, theirs = (load_file(r.checkpoints(stage).weights) for r in (Run.open(out), unbroken))
        assert {k: v.tobytes() for k, v in ours.items()} == {
            k: v.tobytes() for k, v in theirs.items()
        }
    assert not list(out.rglob("*.partial"))

    written = (out / "model.json").stat().st_mtime_ns
    twinarc_output(*arguments)
    assert (out / "model.json").stat().st_mtime_ns == written


def test_a_run_has_one_trainer_at_a_time_and_a_kill_frees_it(toy_files, toy_encoder, tmp_path):
    arguments = ["train", "--train", toy_files[1], "--dev", toy_files[1], "--out", tmp_path]
    changes = ("tasks=tree", "training.epochs=3", "machine.workers=1")
    arguments += [f"--set={each}" for each in toy.overrides(toy_encoder, *changes)]
    command = [*TWINARC, *arguments, "--set=machine.checkpoint_seconds=0"]
    state = tmp_path / "training/network.state.safetensors"
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as process:
        try:
            wait_until(state.exists, process)
            process.send_signal(signal.SIGSTOP)
            for choice in ("--resume", "--overwrite"):
                assert "another process is training" in twinarc_error(*arguments, choice, status=2)
            assert state.exists()
            process.kill()  # its worker lives on
            process.wait()
            (cut_short := state.with_name(f".{state.name}.1.partial")).touch()
            twinarc_output(*arguments, "--resume")
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    assert twinarc.load(tmp_path).tasks == ("tree",)
    assert not cut_short.exists()


def test_parsing_leaves_no_trace_for_onnx_runtime_s_telemetry(tmp_path):
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("ORT_", "XDG_"))}
    twinarc_output("parse", stdin="Go.", env=environment | {"HOME": str(tmp_path)})
    assert not list(tmp_path.iterdir())


def test_an_output_is_never_an_input(tmp_path):
    (path := tmp_path / "1.xml").write_text("precious")
    with path.open("a") as appending:
        result = subprocess.run([*TWINARC, "parse", path], stdout=appending, stderr=subprocess.PIPE)
    assert b"also the input" in result.stderr
    assert "in the input folder" in twinarc_error("parse", tmp_path, "-o", path, status=2)
    assert path.read_text() == "precious"


def test_ray_replaces_no_file_that_it_did_not_write(tmp_path):
    (tmp_path / "a.txt").write_text("Go.")
    (gold := tmp_path / "a.conllu").write_text("gold")
    said = twinarc_error("parse", "--ray", tmp_path / "a.txt", "-o", tmp_path, status=2)
    assert "not a result that --ray wrote" in said
    assert gold.read_text() == "gold"
