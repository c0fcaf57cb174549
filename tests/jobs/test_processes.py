"""With real worker processes."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from functools import partial

import pytest

from twinarc.jobs import running as jobs
from twinarc.jobs.executors import WorkerLost
from twinarc.jobs.processes import Processes

from support import twinarc_output

pytestmark = pytest.mark.slow

pytest.importorskip("ray")
psutil = pytest.importorskip("psutil")  # Ray brings it

PARAGRAPHS = [f"She gave me {n} books. I didn't read them.\n\n" for n in range(60)]
# The command, with shards so small that a little text is a long input.
COMMAND = "import twinarc.cli; twinarc.jobs.running.SHARD_CHARACTERS = 200; twinarc.cli.main()"


def test_a_parser_pickles(english):
    assert pickle.loads(pickle.dumps(english))("She left.") == english("She left.")


def test_pipe_in_processes_is_lazy_and_leaves_nothing(english, monkeypatch, tmp_path):
    monkeypatch.setattr(jobs, "SHARD_CHARACTERS", 200)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    before, environment = set(psutil.Process().children()), dict(os.environ)
    assert next(english.pipe(PARAGRAPHS[:3], processes=2)) == english(PARAGRAPHS[0])

    texts = iter(PARAGRAPHS * 100)
    found = english.pipe(texts, processes=2, confidence=True)
    assert [next(found) for _ in range(20)] == list(english.pipe(PARAGRAPHS[:20], confidence=True))
    assert len(set(psutil.Process().children()) - before) == 2
    assert len(list(texts)) > 5900
    del found
    assert set(psutil.Process().children()) == before
    assert os.listdir(tmp_path) == []
    assert os.environ == environment


def test_a_script_needs_no_main_guard(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import twinarc\n"
        "twinarc.jobs.running.SHARD_CHARACTERS = 5\n"
        "print(len(list(twinarc.load('en-fast').pipe(['Go on and on and on!'] * 3, processes=2))))"
    )
    result = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=600)
    assert (result.stdout, result.stderr) == ("3\n", "")


def test_a_death_loses_only_its_own_call_and_an_error_comes_back():
    with Processes(2) as pool:
        slow, dying = pool.submit(partial(time.sleep, 0.5)), pool.submit(partial(os._exit, 1))
        assert isinstance(dying.exception(), WorkerLost)
        assert slow.result() is None
        assert isinstance(pool.submit(partial(open, "no such file")).exception(), FileNotFoundError)
        assert "ZeroDivisionError" in str(pool.submit(partial(divmod, 1, 0)).exception())


def test_workers_run_no_file_of_the_working_directory(tmp_path):
    for name in ("select", "signal", "pickle", "socket"):
        (tmp_path / f"{name}.py").write_text("print('mine')")
    text, options = "".join(PARAGRAPHS), ["parse", "-m", "en-fast", "-q", "--threads"]
    (script := tmp_path / "bin/run.py").parent.mkdir()
    script.write_text(f"if __name__ == '__main__': {COMMAND}")
    line = [sys.executable, script, *options, "2"]
    result = subprocess.run(line, input=text, cwd=tmp_path, capture_output=True, text=True)
    assert (result.stdout, result.stderr) == (twinarc_output(*options, 1, stdin=text), "")


@contextmanager
def running(folder):
    """The command in the middle of its standard input, and its two workers."""
    (folder / "tmp").mkdir()
    (folder / "out.conllu").write_text("earlier")
    options = ["parse", "-m", "en-fast", "--threads", "2", "-q", "-o", folder / "out.conllu"]
    with psutil.Popen(
        [sys.executable, "-c", COMMAND, *options],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(folder / "tmp")},
        start_new_session=True,
        preexec_fn=lambda: [
            signal.signal(n, signal.SIG_DFL) for n in (signal.SIGINT, signal.SIGHUP)
        ],
    ) as command:
        try:
            command.stdin.write("".join(PARAGRAPHS).encode())
            command.stdin.flush()
            workers = []
            while len(workers) < 2:
                assert command.poll() is None, command.stderr.read()
                time.sleep(0.01)
                workers = [p for p in command.children() if "serve()" in " ".join(p.cmdline())]
            yield command, workers
        finally:
            with suppress(psutil.NoSuchProcess):
                command.kill()


def test_a_workers_death_loses_nothing(tmp_path):
    with running(tmp_path) as (command, workers):
        workers[0].kill()
        assert command.communicate(timeout=600)[1] == b""
        assert command.returncode == 0
    expected = twinarc_output("parse", "-m", "en-fast", "--threads", 1, stdin="".join(PARAGRAPHS))
    assert (tmp_path / "out.conllu").read_text() == expected
    assert os.listdir(tmp_path / "tmp") == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_ctrl_c_ends_all_quietly_and_leaves_the_old_output(tmp_path, number):
    with running(tmp_path) as (command, workers):
        os.killpg(command.pid, number)  # as a terminal does, and while the workers are starting
        assert command.stderr.read() == b""
        assert command.wait(600) == 128 + number
    assert not any(worker.is_running() for worker in workers)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["out.conllu", "tmp"]
    assert (tmp_path / "out.conllu").read_text() == "earlier"


def test_a_second_ctrl_c_is_quiet(tmp_path):
    with running(tmp_path) as (command, _):
        while command.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(command.pid, signal.SIGINT)
        assert (command.stderr.read(), command.returncode) == (b"", 130)
    assert (tmp_path / "out.conllu").read_text() == "earlier"


def test_workers_do_not_outlive_a_killed_parent(tmp_path):
    with running(tmp_path) as (command, workers):
        command.kill()
        command.communicate(timeout=600)  # its standard error stays open until the workers exit
    for worker in psutil.wait_procs(workers, timeout=3)[1]:
        assert worker.status() == psutil.STATUS_ZOMBIE
    assert os.listdir(tmp_path / "tmp") == []
