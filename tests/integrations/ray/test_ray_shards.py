"""``parse --ray`` with tiny shards, and one worker in this process in place of Ray."""

import gzip
import io
import json
import os
import pickle
from pathlib import Path

import pytest

import twinarc
from twinarc.cli.main import application
from twinarc.formats.graph_files import write_graphs
from twinarc.integrations.ray import cluster, driver, locations
from twinarc.jobs.executors import Inline
from twinarc.model.folder import ModelFolder

from support import graphs, rows

pytest.importorskip("ray")

TEXT = (
    "\ufeffShe gave me the book. I didn't\r\nread it.\r\n \r\nGo!\n\n\n"
    "\ufeffA café, cafe\u0301 and 👩‍👩‍👧\nare here\nand there\n\nGo!\n\nThe end"
)
CONLLU = rows("# newdoc", "# sent_id = a", "1 Go _ X") + rows("1 She", "2 left") * 2


@pytest.fixture(autouse=True)
def parsed(tmp_path, monkeypatch):
    """The source of each shard that was given to a worker."""
    shards = []

    class Watched(Inline):
        def submit(self, call):
            for text, _ in call.args[0][-1:] or [(None, None)]:
                shards.append(getattr(getattr(text, "headers", [text])[-1], "source", None))
            return super().submit(pickle.loads(pickle.dumps(call)))

    monkeypatch.setattr("twinarc.formats.inputs._CONLLU_RUN", 1)
    for reader in ("batch", "formats.conllu"):
        monkeypatch.setattr(f"twinarc.{reader}.WORDS_READ_AT_ONCE", 1)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(driver, "SHARD_CHARACTERS", 5)
    monkeypatch.setattr(driver, "RayWorkers", lambda *_: Watched())
    Path("a.txt").write_bytes(TEXT.encode())
    return shards


def parse(line):
    application(["parse"])(["parse", "--threads", "1", *line.split()], standalone_mode=False)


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
        ("e.jsonl.gz", "--output jsonl --text-field body", "e.jsonl.gz"),
        ("e.jsonl.gz", "--output csv --text-field body --id-field n", "e.csv.gz"),
        ("e.jsonl.gz", "--rows triples --output tsv --text-field body", "e.tsv.gz"),
        ("f.md", "--output parquet", "f.parquet"),
        ("empty.1", "--output json", "empty.1.json"),
    ],
)
def test_output_equals_the_commands(parsed, name, options, result):
    Path("b.txt.gz").write_bytes(gzip.compress(TEXT.encode("utf-16")))
    Path("c.conllu").write_text(CONLLU)
    Path("empty.1").touch()
    records = (json.dumps({"n": n, "body": body}) + "\n" for n, body in enumerate([TEXT, "", "Go"]))
    Path("e.jsonl.gz").write_bytes(gzip.compress("".join(records).encode()))
    Path("f.md").write_text("# A title\n\n- one *thing*\n- another\n")
    write_graphs(graphs.toy_ucca(2, 1), "mrp", "d.mrp")
    parse(f"{name} {options} -o {result}.expected{'.gz' * name.endswith('.gz')}")
    parse(f"--ray {name} {options} -o out")
    assert results() == [result]
    assert Path("out", result).read_bytes() == next(Path().glob("*.expected*")).read_bytes()
    assert len(parsed) > 2 or name in ("d.mrp", "empty.1")
    assert [path.suffix for path in Path("out/.twinarc").iterdir()] == [".done"]


@pytest.mark.parametrize("names", ["in/x/wiki_00 in/y/wiki_00", "in"])
def test_folders_below_the_shared_one_are_kept(names):
    for folder in ("in/x", "in/y"):
        Path(folder).mkdir(parents=True)
        Path(folder, "wiki_00").write_text("Go!")
    parse(f"--ray {names} -o out")
    assert results() == ["x/wiki_00.conllu", "y/wiki_00.conllu"]


def test_a_rerun_parses_only_what_changed(parsed):
    def redone(options=""):
        parsed.clear()
        parse(f"--ray a.txt b.txt -o out {options}")
        return set(parsed) - {None}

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
    for lemma in ("tome", "volume"):
        Path("own.toml").write_text(f'[lemmas]\nbook = "{lemma}"')
        assert redone("--exceptions own.toml") == both
        assert f"\tbook\t{lemma}\t" in Path("out/a.conllu").read_text()


def test_bad_input_has_its_line_and_finished_shards_are_kept(parsed):
    Path("c.conllu").write_text(CONLLU + rows("1 Go", "3 on"))
    with pytest.raises(twinarc.InputError, match=r"^c\.conllu:12: ID 3"):
        parse("--ray c.conllu -o out")
    assert results() == []

    parsed.clear()
    Path("c.conllu").write_text(CONLLU + rows("1 Go", "2 on"))
    parse("--ray c.conllu -o out")
    parse("c.conllu -o expected")
    assert len(parsed) == 1  # the new sentence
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
        (". -o out", "out is in the input"),
        (
            "a.txt -o none://key:secret@bucket/out?t=secret",
            r"(?s)^(?!.*secret).*cannot open",
        ),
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
        assert cluster.split_address([address, "a.txt"]) == (address, ["a.txt"])
    assert cluster.split_address(["odd:1", "typo.txt"]) == (None, ["odd:1", "typo.txt"])
    assert cluster.split_address(["a.txt", "tcp://head:7000"]) == ("head:7000", ["a.txt"])
    Path("draft").touch()
    for missing in ("notes.txt:12", "notes:12", "a.b:7000", "c.conllu.gz:6379", "draft:6379"):
        with pytest.raises(twinarc.InputError, match=f"{missing}: no such file.*tcp://"):
            cluster.split_address([missing, "a.txt"])


def test_skipping_gives_the_command_s_output_and_reports(capsys):
    bad = rows("1 a", "3 b") + rows("1 caf\udce9")
    Path("c.conllu").write_bytes((CONLLU + bad + CONLLU).encode(errors="surrogateescape"))
    parse("c.conllu --on-error skip -o expected.conllu -q")
    expected = capsys.readouterr().err
    parse("--ray c.conllu --on-error skip -o out -q")
    assert capsys.readouterr().err == expected
    assert expected.endswith("Skipped 2 bad sentences.\n")
    assert Path("out/c.conllu").read_bytes() == Path("expected.conllu").read_bytes()


def test_a_damaged_part_is_parsed_again(parsed):
    Path("c.conllu").write_text(CONLLU + rows("1 Go", "3 on"))
    with pytest.raises(twinarc.InputError):
        parse("--ray c.conllu -o out")
    first = len(parsed)
    for part in Path("out/.twinarc").glob("*/*"):
        part.write_bytes(part.read_bytes()[:-3])
    with pytest.raises(twinarc.InputError, match="ID 3"):
        parse("--ray c.conllu -o out")
    assert len(parsed) == 2 * first


def test_an_unfinished_job_does_not_make_a_users_file_ours():
    Path("c.conllu").write_text(CONLLU + rows("1 Go", "3 on"))
    with pytest.raises(twinarc.InputError):
        parse("--ray c.conllu -o out")
    Path("out/c.conllu").write_text("gold")
    with pytest.raises(twinarc.UsageError, match="not a result that --ray wrote"):
        parse("--ray c.conllu -o out")


def test_a_bad_file_stops_the_job_or_is_skipped(capsys):
    Path("b.jsonl").write_text('{"text": ""}\n')
    Path("c.txt.gz").write_bytes(gzip.compress(TEXT.encode())[:-20])
    Path("d.txt").write_text("Go!")
    with pytest.raises(twinarc.InputError, match=r"^b\.jsonl: no sentences in it"):
        parse("--ray a.txt b.jsonl c.txt.gz d.txt -o out")
    assert results() == ["a.conllu"]
    parse("--ray a.txt b.jsonl c.txt.gz d.txt -o out --on-error skip")
    assert results() == ["a.conllu", "d.conllu"]
    assert capsys.readouterr().err.endswith("Skipped 2 bad files.\n")
    assert Path("out/d.conllu").read_text().count("# text = Go!") == 1


@pytest.fixture
def store():
    """Arrow's file system in memory, which has the addresses ``mock:///…``."""
    locations._file_system.cache_clear()
    return locations.locate("mock:///bucket")


def test_input_and_output_in_a_store(parsed, store):
    import pyarrow.parquet

    pyarrow.parquet.write_table(pyarrow.table({"text": ["Go!", "Stop."]}), table := io.BytesIO())
    Path("b.parquet").write_bytes(table.getvalue())
    (store / "in/a 100%.txt.gz").write(gzip.compress(TEXT.encode()))
    (store / "in/more/b.parquet").write(table.getvalue())
    (store / "in/_SUCCESS").write(b"")
    parse(f"--ray {store}/in/ -o {store}/out")
    parse("a.txt -o a.conllu.gz")
    parse("b.parquet -o b.conllu")
    assert (store / "out").names() == {".twinarc", "a 100%.conllu.gz", "more"}
    assert (store / "out/a 100%.conllu.gz").read() == Path("a.conllu.gz").read_bytes()
    assert (store / "out/more/b.conllu").read() == Path("b.conllu").read_bytes()
    assert [name[-5:] for name in (store / "out/.twinarc").names()] == [".done"] * 2
    assert not Path("mock:").exists()

    parsed.clear()
    (store / "in/a 100%.txt.gz").write(gzip.compress(b"Go"))
    parse(f"--ray {store}/in -o {store}/out")
    assert set(parsed) - {None} == {f"{store}/in/a 100%.txt.gz"}

    parse(f"--ray {store}/in/*/*.parquet -o file://{Path.cwd()}/out")
    assert results() == ["b.conllu"]


def test_a_failure_in_a_store_names_the_address_and_writes_nothing(store):
    with pytest.raises(twinarc.InputError, match=r"^mock:///bucket/typo: no such file"):
        parse(f"--ray {store}/typo -o out")
    (store / "c.conllu").write((CONLLU + rows("1 Go", "3 on")).encode())
    with pytest.raises(twinarc.InputError, match=r"^mock:///bucket/c\.conllu:12: ID 3"):
        parse(f"--ray {store}/c.conllu -o {store}/out")
    assert (store / "out").names() == {".twinarc"}
    with pytest.raises(twinarc.UsageError, match="is also the input"):
        parse(f"--ray {store}/c.conllu -o {store}")
