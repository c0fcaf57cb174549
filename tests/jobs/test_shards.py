"""Output made from shards equals that of one thread. The shards are tiny, and parsed in-process."""

import gzip
import json
import pickle
from pathlib import Path
from unittest import mock

import pytest

import twinarc
from twinarc.engine.request import MAX_SENTENCE_WORDS
from twinarc.formats import text as text_format
from twinarc.formats.files import string_blocks
from twinarc.formats.graph_files import write_graphs
from twinarc.jobs import processes, running
from twinarc.jobs.executors import Inline, finished
from twinarc.jobs.shards import cut_shards

from support import graphs, rows, run_twinarc

TEXT = (
    "\ufeffShe gave me the book. I didn't\r\nread it.\r\n \r\nGo!\n\n\n"
    "\ufeffA café, cafe\u0301 and 👩‍👩‍👧\nare here\nand there\n\nGo!\n\nThe end"
)
TREEBANK = (
    rows("# sent_id = a", "1 Go _ X")
    + rows("1 She", "2 left")
    + rows("# newdoc id = two", "1 He", "2 came")
    + rows("1 So", "2 what")
)
RECORDS = [{"id": "x 1", "text": TEXT, "stars": 5}, {"text": None}, {"text": ""}, {"text": "=1+1"}]
TOO_LONG = "a " * (MAX_SENTENCE_WORDS + 1) + "\n"


@pytest.fixture(autouse=True)
def payloads(tmp_path, monkeypatch, english):
    """The texts of the shards that were sent to a stand-in for the worker processes."""
    seen = []

    class Pickling(Inline):
        def submit(self, call):
            seen.append([text for text, _ in call.args[0]])
            return finished(processes.unwrapped(processes.attempt(pickle.dumps(call))))

    monkeypatch.setattr("twinarc.formats.inputs._CONLLU_RUN", 1)
    for reader in ("batch", "formats.conllu"):
        monkeypatch.setattr(f"twinarc.{reader}.WORDS_READ_AT_ONCE", 1)
    monkeypatch.setattr(running, "_SHORT_SHARDS", 0)
    monkeypatch.setattr(running, "SHARD_CHARACTERS", 5)
    monkeypatch.setattr(processes, "Processes", lambda _: Pickling())
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_bytes(TEXT.encode())
    Path("b.txt.gz").write_bytes(gzip.compress(TEXT.encode("utf-16")))
    Path("c.conllu").write_text(TREEBANK)
    Path("d.jsonl").write_text("".join(json.dumps(record) + "\n" for record in RECORDS))
    Path("e.html").write_text("<h1>Go</h1><p>She left.</p><p>He came.</p>")
    Path("empty.txt").touch()
    write_graphs(graphs.toy_ucca(3, 1), "mrp", "f.mrp")
    return seen


def same_as_one_thread(line, stdin=b"", model="en-fast"):
    many = run_twinarc("parse", "-m", model, "--threads", 2, *line.split(), stdin=stdin)
    with mock.patch.object(running, "SHARD_CHARACTERS", 10**6):
        one = run_twinarc("parse", "-m", model, "--threads", 1, *line.split(), stdin=stdin)
    assert (many.returncode, many.stderr) == (one.returncode, one.stderr)
    assert many.stdout == one.stdout
    return many


@pytest.mark.parametrize(
    "line",
    [
        "a.txt --confidence --k-best 2",
        "a.txt --input lines --output json",
        "a.txt --input tokens --tasks tags --output conllx",
        "b.txt.gz --encoding utf-16 --input paragraphs",
        "c.conllu --keep --output csv",
        "d.jsonl --output parquet",
        "a.txt empty.txt c.conllu d.jsonl e.html f.mrp",
        "empty.txt a.txt c.conllu d.jsonl e.html f.mrp --output jsonl",
        "",
    ],
)
def test_every_kind_of_input_and_output(payloads, line):
    result = same_as_one_thread(line, stdin=TEXT)
    assert result.returncode == 0, result.stderr
    assert len(payloads) > 3


@pytest.mark.parametrize("output", ["mrp", "sdp", "sdp2014", "ucca-xml", "json"])
@pytest.mark.slow
def test_graphs_take_their_sentences_ids_or_numbers(payloads, output):
    framework = "ucca" if output == "ucca-xml" else "dm"
    result = same_as_one_thread(
        f"c.conllu --framework {framework} --output {output}", model="en-semantic"
    )
    assert len(payloads) > 3
    parser, written = twinarc.load("en-semantic"), result.stdout.decode()
    document = parser(twinarc.read("c.conllu"), tasks=[framework])
    assert [graph.id for graph in document.graphs()] == ["a", "2", "3", "4"]
    assert output == "sdp2014" or written == getattr(document, f"to_{output.replace('-', '_')}")()


@pytest.mark.parametrize("output", ["conllu", "jsonl"])
def test_a_document_is_opened_by_its_first_sentence_that_is_not_skipped(output):
    Path("g.txt").write_bytes(b"Caf\xe9 one.\n\nCaf\xe9 two.\n\nGood.\n\nFine.\n")
    Path("h.conllu").write_bytes(rows("1 caf\xe9", "2 b").encode("cp1252") + TREEBANK.encode())
    result = same_as_one_thread(f"a.txt g.txt h.conllu --on-error skip --output {output}")
    assert result.stderr.endswith(b"Skipped 3 bad sentences.\n")
    assert b"# newdoc id = g.txt" in result.stdout


@pytest.mark.parametrize("shard", [5, 60_000])
@pytest.mark.parametrize("output", ["conllu", "jsonl", "csv"])
@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [("g.jsonl", '{"text": "She left."}\n' * 3, "{broken\n"), ("g.conllu", TREEBANK, "1\tx\n")],
    ids=["jsonl", "conllu"],
)
@pytest.mark.slow
def test_what_comes_before_bad_input_is_written(monkeypatch, shard, output, name, good, bad):
    monkeypatch.setattr(running, "SHARD_CHARACTERS", shard)
    Path(name).write_text(good + bad)
    result = same_as_one_thread(f"{name} --output {output}")
    assert result.returncode == 1
    assert b"left" in result.stdout


def test_the_first_notices_are_shown_once_and_the_rest_counted():
    stale = "1\tGo\t_\t_\t_\t_\t0\troot\t0:root\t_\n2\ton\t_\t_\t_\t_\t1\tadvmod\t1:obj\t_\n\n"
    Path("g.conllu").write_text(stale * 5)
    notice = "DEPS contradicts HEAD or DEPREL at word 2 (on), so it was made again."
    assert same_as_one_thread("g.conllu --keep").stderr.decode().splitlines() == [
        *(f"g.conllu:{line}: {notice}" for line in (1, 4, 7)),
        "And 2 more like these.",
    ]


def test_exceptions_hold_in_a_pickled_parser():
    Path("own.toml").write_text('tokens = ["a/b,c"]\n[lemmas]\ndogs = "hound"\n')
    output = same_as_one_thread("--exceptions own.toml", stdin="Two dogs saw a/b,c").stdout.decode()
    assert "\tdogs\thound\t" in output
    assert "\n4\ta/b,c\t" in output
    parser = pickle.loads(pickle.dumps(twinarc.load("en-fast", exceptions="own.toml")))
    assert parser("Two dogs saw a/b,c").to_conllu() == output


def test_a_bad_sentence_stops_the_output_where_it_stands():
    result = same_as_one_thread("--input tokens", stdin=f"Go on !\nStop it !\n{TOO_LONG}Never\n")
    assert result.stderr.startswith(b"<stdin>:3: a sentence of 3,001 words")
    assert result.stdout.count(b"# sent_id") == 2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("g.txt --input tokens --on-error skip", b"nothing is left after skipping 1"),
        ("h.jsonl", b"h.jsonl: no sentences in it"),
        ("a.txt i.conllu", b"i.conllu:2: ID 3"),
    ],
)
def test_a_failure_leaves_the_old_output(line, message):
    Path("g.txt").write_text(TOO_LONG)
    Path("h.jsonl").write_text('{"text": ""}\n')
    Path("i.conllu").write_text(rows("1 a", "3 b"))
    Path("old.conllu").write_text("old")
    assert message in same_as_one_thread(f"{line} -o old.conllu").stderr
    assert Path("old.conllu").read_text() == "old"


def test_a_paragraph_of_several_passages_is_segmented_before_it_is_cut(payloads, monkeypatch):
    monkeypatch.setattr(text_format, "_PASSAGE_CHARACTERS", 700)
    text = "Go!\n\n" + "".join(f"He had {n} dogs. They ran\n" for n in range(80)) + "\nThe end."
    assert same_as_one_thread("--tasks tags --output json", stdin=text).returncode == 0
    _, *long_paragraph, _ = (texts[0] for texts in payloads if texts)
    assert [type(text).__name__ for text in long_paragraph] == ["Batch"] * 3


def test_a_shard_names_its_lines():
    passages = text_format.read_paragraphs(string_blocks("\nA\nb\n\nC\n\n\nD\ne\nf\n\n"), "a.txt")
    shards = cut_shards(passages, 7)
    assert [shard.place() for shard in shards] == ["a.txt:2-5", "a.txt:8-10"]


def test_pipe_keeps_documents_contexts_and_the_index_of_an_error(english):
    texts = ["Go on !\nYou too", "", None, f"Fine\n{TOO_LONG}", "The end"]

    def piped(**more):
        errors = []
        pairs = ((text, lambda: None) for text in texts)  # a context need not pickle
        found = english.pipe(pairs, as_tuples=True, input="tokens", on_error=errors.append, **more)
        return [document for document, _ in found], list(map(str, errors))

    assert piped(processes=2) == piped()
    assert [error[:6] for error in piped()[1]] == ["item 2", "item 3"]

    for bad, given in ((2, texts), (2, texts[:2] + texts[3:])):
        found = english.pipe(given, input="tokens", processes=2)
        assert [next(found).text for _ in range(bad)] == texts[:2]
        with pytest.raises(twinarc.InputError, match=f"^item {bad}"):
            next(found)
    with pytest.raises(twinarc.UsageError, match="processes must be"):
        english.pipe([], processes=0)
