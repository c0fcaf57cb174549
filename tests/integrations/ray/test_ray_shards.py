"""``parse --ray`` with tiny shards, and one worker in this process in place of Ray."""

import gzip
import os
from pathlib import Path

import pytest

import twinarc
from twinarc.cli import app
from twinarc.formats.graph_files import write_graphs
from twinarc.integrations.ray import driver
from twinarc.model.folder import ModelFolder
from twinarc.runtime import shards as sharding
from twinarc.runtime.workers import Worker

from support import graphs, rows

pytest.importorskip("ray")

TEXT = (
    "\ufeffShe gave me the book. I didn't\r\nread it.\r\n \r\nGo!\n\n\n"
    "\ufeffA café, cafe\u0301 and 👩‍👩‍👧\nare here\nand there\n\nGo!\n\nThe end"
)
CONLLU = rows("# newdoc", "", "# sent_id = a", "1 Go _ X") + rows("1 She", "2 left") * 2


@pytest.fixture(autouse=True)
def parsed(tmp_path, monkeypatch):
    """The shards that were given to a worker."""
    shards = []

    def reports(given, job, fingerprint, *_):
        worker = Worker(job, fingerprint)
        for shard in given:
            shards.append(shard)
            yield worker.parse(shard)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sharding, "SHARD_CHARACTERS", 5)
    monkeypatch.setattr(driver, "_reports", reports)
    Path("a.txt").write_bytes(TEXT.encode())
    return shards


def parse(line):
    app(["parse", "--threads", "1", *line.split()], standalone_mode=False)


def results():
    files = (path for path in Path("out").rglob("*") if path.is_file())
    return sorted(str(path.relative_to("out")) for path in files if ".twinarc" not in path.parts)


@pytest.mark.parametrize(
    ("name", "options", "result"),
    [
        ("a.txt", "--confidence --k-best 2", "a.conllu"),
        ("a.txt", "--output json --confidence", "a.json"),
        ("a.txt", "--input lines --output json", "a.json"),
        ("a.txt", "--input tokens --tasks tags", "a.conllu"),
        ("a.txt", "--input paragraphs", "a.conllu"),
        ("b.txt.gz", "--encoding utf-16", "b.conllu.gz"),
        ("c.conllu", "--keep", "c.conllu"),
        ("d.mrp", "", "d.conllu"),
        ("empty.1", "--output json", "empty.1.json"),
    ],
)
def test_output_equals_the_commands(parsed, name, options, result):
    Path("b.txt.gz").write_bytes(gzip.compress(TEXT.encode("utf-16")))
    Path("c.conllu").write_text(CONLLU)
    Path("empty.1").touch()
    write_graphs(graphs.toy_ucca(2, 1), "mrp", "d.mrp")
    parse(f"{name} {options} -o {result}.expected{'.gz' * name.endswith('.gz')}")
    parse(f"--ray {name} {options} -o out")
    assert results() == [result]
    assert Path("out", result).read_bytes() == next(Path().glob("*.expected*")).read_bytes()
    assert len(parsed) > 2 or name in ("d.mrp", "empty.1")
    assert [path.suffix for path in Path("out/.twinarc").iterdir()] == [".done"]


def test_folders_below_the_shared_one_are_kept():
    for folder in ("in/x", "in/y"):
        Path(folder).mkdir(parents=True)
        Path(folder, "wiki_00").write_text("Go!")
    parse("--ray in/x/wiki_00 in/y/wiki_00 -o out")
    assert results() == ["x/wiki_00.conllu", "y/wiki_00.conllu"]


def test_a_rerun_parses_only_what_changed(parsed):
    def redone(options=""):
        parsed.clear()
        parse(f"--ray a.txt b.txt -o out {options}")
        return {shard.source for shard in parsed}

    both = {"a.txt", "b.txt"}
    Path("b.txt").write_text("Go!")
    ModelFolder.open("en").copy_to(Path("mine"))
    assert redone() == both
    assert redone("--batch-size 3 --model mine") == set()

    before = Path("b.txt").stat()
    Path("b.txt").write_text("No!")
    os.utime("b.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert redone() == {"b.txt"}
    Path("out/b.conllu").write_text("edited")
    with pytest.raises(twinarc.UsageError, match="changed since"):
        redone()
    Path("out/b.conllu").unlink()
    assert redone() == {"b.txt"}

    Path("mine/model.json").write_bytes(Path("mine/model.json").read_bytes() + b" ")
    assert redone("--model mine") == both
    assert redone("--model mine --confidence") == both
    assert redone("--model mine --confidence --decoder eisner") == both


def test_bad_input_has_its_line_and_finished_shards_are_kept(parsed):
    Path("c.conllu").write_text(CONLLU + rows("1 Go", "3 on"))
    with pytest.raises(twinarc.InputError, match=r"^c\.conllu:13: ID 3"):
        parse("--ray c.conllu -o out")
    assert results() == []

    parsed.clear()
    Path("c.conllu").write_text(CONLLU + rows("1 Go", "2 on"))
    parse("--ray c.conllu -o out")
    parse("c.conllu -o expected")
    assert len(parsed) == 1
    assert Path("out/c.conllu").read_text() == Path("expected").read_text()


def test_only_a_files_start_must_look_like_text():
    Path("a.txt").write_text("Look at this.\n\n# sent_id = 1\n")
    parse("--ray a.txt -o out")
    Path("a.txt").write_text("# sent_id = 1\n")
    with pytest.raises(twinarc.InputError, match=r"^a\.txt:1: this does not look like text"):
        parse("--ray a.txt -o out")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a.txt", "takes files and writes a folder"),
        ("-o out", "takes files and writes a folder"),
        ("a.txt -o a.conllu", "is a file"),
        ("a.conllu -o .", "is also the input"),
        ("a.txt a.conllu -o out", "would both become"),
        ("ray://head:10001 a.txt -o out", "does not work over ray://"),
        ("a.txt -o out --tasks tags --k-best 2", "need the task 'tree'"),
    ],
)
def test_a_wrong_call_is_refused_before_any_work(parsed, line, message):
    Path("a.conllu").write_text(CONLLU)
    with pytest.raises(twinarc.UsageError, match=message):
        parse(f"--ray {line}")
    assert parsed == []


def test_an_address_is_told_from_a_file():
    Path("odd:1").touch()
    for address in ("127.0.0.1:6379", "head.example:6379", "[::1]:6379", "auto"):
        assert driver.split_address([address, "a.txt"]) == (address, ["a.txt"])
    assert driver.split_address(["odd:1", "typo.txt"]) == (None, ["odd:1", "typo.txt"])


def test_skipping_gives_the_command_s_output_and_reports(capsys):
    bad = rows("1 a", "3 b") + rows("1 caf\udce9")
    Path("c.conllu").write_bytes((CONLLU + bad + CONLLU).encode(errors="surrogateescape"))
    parse("c.conllu --on-error skip -o expected.conllu -q")
    expected = capsys.readouterr().err
    parse("--ray c.conllu --on-error skip -o out -q")
    assert capsys.readouterr().err == expected
    assert expected.endswith("Skipped 2 bad sentences.\n")
    assert Path("out/c.conllu").read_bytes() == Path("expected.conllu").read_bytes()
