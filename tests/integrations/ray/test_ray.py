"""With a real Ray, which is slow to start: once by the command, and once for the rest."""

import gzip
import ipaddress
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

import pytest

import twinarc
from twinarc.formats.text import Passage
from twinarc.integrations.ray import ParseColumn, start_local
from twinarc.integrations.ray.cluster import RayWorkers
from twinarc.integrations.ray.driver import SHARD_CHARACTERS
from twinarc.jobs.executors import in_order
from twinarc.jobs.shards import Shard

from support import twinarc_error, twinarc_output
from support.ray import ray_environment

ray = pytest.importorskip("ray")
psutil = pytest.importorskip("psutil")  # Ray brings it

PARAGRAPHS = "She gave me the book. I didn't read it.\n\n" * 30
PARSE = ["parse", "--model", "en-fast", "--ray"]


@pytest.fixture(scope="module", autouse=True)
def environment():
    with ray_environment():
        yield


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text(f"{PARAGRAPHS}Go.{' ' * SHARD_CHARACTERS}\n\n" * 4)
    Path("b.txt").write_text("Go!")


def expected(name):
    return twinarc_output("parse", "--model", "en-fast", "--threads", 1, name)


def assert_equal_to_the_command():
    for name in "ab":
        assert Path(f"out/{name}.conllu").read_text() == expected(f"{name}.txt")


def wait_for(find, process):
    """Poll until ``find`` returns something, while the process lives."""
    deadline = time.monotonic() + 600
    while not (found := find()):
        assert process.poll() is None, process.stderr and process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def busy_worker(parent):
    """Ray names a worker process after its task."""
    for process in parent.children(recursive=True):
        with suppress(psutil.Error):
            if " ".join(process.cmdline()).startswith("ray::_serve"):
                return process
    return None


def kill_with_children(process):
    with suppress(psutil.NoSuchProcess):
        for each in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                each.kill()


@contextmanager
def started(*line, **options):
    with psutil.Popen(list(map(str, line)), text=True, **options) as process:
        try:
            yield process
        finally:
            kill_with_children(process)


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


def test_a_new_local_ray_outlives_a_killed_worker(monkeypatch):
    arguments = [*PARSE, "a.txt", "b.txt", "-o", "out", "--threads", "1"]
    with socket.create_server(("127.0.0.1", 0)) as other_ray:
        monkeypatch.setenv("RAY_ADDRESS", f"127.0.0.1:{other_ray.getsockname()[1]}")
        line = [sys.executable, "-m", "twinarc", *arguments]
        with started(*line, stderr=subprocess.PIPE) as command:
            wait_for(lambda: busy_worker(command), command).kill()
            processes = command.children(recursive=True)
            assert_on_loopback([command, *processes])
            messages = command.communicate(timeout=600)[1]
        other_ray.setblocking(False)
        with pytest.raises(BlockingIOError):
            other_ray.accept()
    assert command.returncode == 0, messages
    assert messages.startswith("0 of 2 files are done.\n")
    assert "Traceback" not in messages
    assert_equal_to_the_command()
    left = psutil.wait_procs(processes, timeout=20)[1]
    assert [each for each in left if each.status() != psutil.STATUS_ZOMBIE] == []
    assert "2 of 2 files are done" in twinarc_error(*arguments, status=0)


def test_an_address_where_nothing_listens():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        message = twinarc_error(*PARSE, address, "b.txt", "-o", "out")
    assert f"{address}: cannot join Ray" in message


@pytest.fixture(scope="module")
def address(environment):
    start_local(num_cpus=1, object_store_memory=2**27)
    try:
        yield ray.get_runtime_context().gcs_address
    finally:
        ray.shutdown()


def test_a_shard_that_always_kills_its_worker_is_named(address, monkeypatch):
    monkeypatch.setattr("twinarc.integrations.ray.cluster._connect", lambda *_: None)
    monkeypatch.setattr(ray, "shutdown", lambda: None)  # the other tests share this connection
    shards = [
        Shard(texts=[(Passage(text, 0, 7, "a.txt", True), None)])
        for text in ("Fine.", "Poison\nhere.")
    ]
    calls = iter([partial(abs, -1)])
    with RayWorkers(address, 1) as workers:
        submit = lambda _: workers.submit(next(calls, partial(os._exit, 1)))  # noqa: E731
        done = in_order(shards, submit, workers.capacity, Shard.place)
        assert next(done) == (shards[0], 1)
        with pytest.raises(twinarc.TwinarcError, match=r"^a\.txt:7-8: a worker died each of the 4"):
            next(done)


def test_map_batches(address, english):
    texts = ["She left. Go!", None, "", "I didn't."]
    rows = ray.data.from_items([{"body": text} for text in texts], override_num_blocks=2)
    options = {"column": "body", "confidence": True}
    parsed = rows.map_batches(
        ParseColumn, fn_constructor_kwargs=options, batch_format="pyarrow", num_cpus=1
    )
    found = {row["body"]: row["conllu"] for row in parsed.take_all()}
    assert found == {text: text and english(text, confidence=True).to_conllu() for text in texts}


@pytest.fixture
def s3_options(tmp_path):
    """Starts SeaweedFS on loopback, and gives what follows the ``?`` in its addresses."""
    servers = ("master", "volume", "filer", "s3")
    names = [f"{server}.port{kind}" for server in servers for kind in ("", ".grpc")]
    with ExitStack() as stack:
        free = (stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in names)
        ports = {name: each.getsockname()[1] for name, each in zip(names, free, strict=True)}
    line = ["weed", "server", "-s3", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", f"-dir={tmp_path}"]
    line += ["-master.telemetry=false", "-s3.port.iceberg=0", "-master.volumeSizeLimitMB=16"]
    line += ["-volume.max=20", *(f"-{name}={port}" for name, port in ports.items())]

    def listening():
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", ports["s3.port"])) == 0

    with started(*line) as server:
        wait_for(listening, server)
        yield f"endpoint_override=127.0.0.1:{ports['s3.port']}&scheme=http&region=us-east-1"


@pytest.mark.skipif(not shutil.which("weed"), reason="no SeaweedFS (weed) on the PATH")
def test_input_and_output_in_s3(s3_options, address, monkeypatch):
    from pyarrow.fs import FileSystem

    s3, _ = FileSystem.from_uri(f"s3://corpus?{s3_options}&allow_bucket_creation=true")
    s3.create_dir("corpus")
    for name, key in (("a.txt", "a b.txt.gz"), ("b.txt", "more/b.txt")):
        with s3.open_output_stream(f"corpus/in/{key}") as stream:  # compresses by the name
            stream.write(Path(name).read_bytes())

    def parse(source, out, status=0):
        places = f"s3://{source}?{s3_options}", "-o", f"s3://{out}?{s3_options}"
        return twinarc_error(*PARSE, address, *places, status=status)

    assert parse("corpus/in", "corpus/out").startswith("0 of 2 files are done.")
    packed = s3.open_input_file("corpus/out/a b.conllu.gz").read()
    assert gzip.decompress(packed).decode() == expected("a.txt")
    assert s3.open_input_file("corpus/out/more/b.conllu").read().decode() == expected("b.txt")
    assert parse("corpus/in/*", "corpus/out") == "2 of 2 files are done.\n"
    assert not Path("s3:").exists()
    assert "s3://typo/out/.twinarc: cannot write it" in parse("corpus/in", "typo/out", status=1)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    assert "s3://corpus/out: cannot read it" in parse("corpus/in", "corpus/out", status=1)
