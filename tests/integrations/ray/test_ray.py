"""With a real Ray, which is slow to start: once by the command, and once by ``start_local``."""

import ipaddress
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from unittest import mock

import pytest

from twinarc.integrations.ray import ParseColumn, start_local
from twinarc.runtime.shards import SHARD_CHARACTERS

from support import twinarc_error, twinarc_output

ray = pytest.importorskip("ray")
psutil = pytest.importorskip("psutil")  # Ray brings it

PARAGRAPHS = "She gave me the book. I didn't read it.\n\n" * 100


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text((" " * SHARD_CHARACTERS + "\n").join([PARAGRAPHS] * 3))
    Path("b.txt").write_text("Go!")
    # Ray's sockets need a shorter path than pytest's, and it writes a token into HOME.
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        mock.patch.dict(
            os.environ, HOME=folder, RAY_TMPDIR=folder, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"
        ),
    ):
        yield


def assert_equal_to_the_command(english):
    for name in "ab":
        expected = "".join(sentence.to_conllu() for sentence in english.stream(f"{name}.txt"))
        assert Path(f"out/{name}.conllu").read_text() == expected


def busy_worker(command):
    """A part that is being written has its writer's pid in its name."""
    while command.poll() is None:
        for partial in Path("out").glob(".twinarc/*/.*.partial"):
            pid = int(partial.name.split(".")[-2])
            return next(each for each in command.children(recursive=True) if each.pid == pid)
        time.sleep(0.01)
    pytest.fail(command.stderr.read())


def assert_on_loopback(processes):
    hosts = set()
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            assert not any(word.endswith("dashboard.py") for word in process.cmdline())
            hosts |= {
                end.ip for c in process.net_connections() for end in (c.laddr, c.raddr) if end
            }
    assert hosts
    assert all(ipaddress.ip_address(host.removeprefix("::ffff:")).is_loopback for host in hosts)


def test_a_new_local_ray_outlives_a_killed_worker(english):
    arguments = ["parse", "--ray", "a.txt", "b.txt", "-o", "out", "--threads", "2"]
    with socket.create_server(("127.0.0.1", 0)) as other_ray:
        os.environ["RAY_ADDRESS"] = f"127.0.0.1:{other_ray.getsockname()[1]}"
        line = [sys.executable, "-m", "twinarc", *arguments]
        with psutil.Popen(line, stderr=subprocess.PIPE, text=True) as command:
            try:
                busy_worker(command).kill()
                processes = command.children(recursive=True)
                assert_on_loopback([command, *processes])
                messages = command.communicate(timeout=600)[1]
            finally:
                with suppress(psutil.NoSuchProcess):
                    command.terminate()
        other_ray.setblocking(False)
        with pytest.raises(BlockingIOError):
            other_ray.accept()
    assert command.returncode == 0, messages
    assert messages.startswith("0 of 2 files are done. Shards to parse: 4.\n")
    assert "Traceback" not in messages
    assert_equal_to_the_command(english)
    left = psutil.wait_procs(processes, timeout=60)[1]
    assert [each for each in left if each.status() != psutil.STATUS_ZOMBIE] == []
    assert "2 of 2 files are done" in twinarc_error(*arguments, status=0)


def test_a_running_ray_serves_map_batches_and_the_command(english):
    texts = ["She left. Go!", None, "", "I didn't."]
    start_local(num_cpus=1, object_store_memory=2**27)
    try:
        address = ray.get_runtime_context().gcs_address
        twinarc_output("parse", "--ray", address, "a.txt", "b.txt", "-o", "out")

        rows = ray.data.from_items([{"body": text} for text in texts], override_num_blocks=2)
        parsed = rows.map_batches(
            ParseColumn, fn_constructor_kwargs={"column": "body", "confidence": True}, num_cpus=1
        )
        found = {row["body"]: row["conllu"] for row in parsed.take_all()}
    finally:
        ray.shutdown()
    assert found == {text: text and english(text, confidence=True).to_conllu() for text in texts}
    assert_equal_to_the_command(english)


def test_an_address_where_nothing_listens():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        message = twinarc_error("parse", "--ray", address, "b.txt", "-o", "out")
    assert f"{address}: cannot join Ray" in message
