"""Output made from shards equals that of one thread. The shards are tiny, and parsed in-process."""

import gzip
import json
import pickle
from dataclasses import replace
from pathlib import Path

import pytest

import twinarc
from twinarc.formats import text as text_format
from twinarc.formats.files import string_blocks
from twinarc.formats.graph_files import write_graphs
from twinarc.formats.graph_words import sentence_holding
from twinarc.runtime import parallel, pool
from twinarc.runtime.every_core import parse_on_every_core
from twinarc.runtime.outputs import OutputPlan, write_parsed
from twinarc.runtime.parts import Job
from twinarc.runtime.request import MAX_SENTENCE_WORDS
from twinarc.runtime.shards import cut_shards, size
from twinarc.runtime.workers import InProcess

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
    """The shards that were parsed."""
    seen, submit = [], InProcess.submit
    monkeypatch.setattr(InProcess, "submit", lambda self, p: seen.append(p) or submit(self, p))
    monkeypatch.setattr(parallel, "SHARD_CHARACTERS", 5)
    monkeypatch.setattr(parallel, "_SHORT_SHARDS", 10**6)
    monkeypatch.setattr(pool, "ProcessPool", None)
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
    one, many = (
        run_twinarc("parse", "-m", model, "--threads", threads, *line.split(), stdin=stdin)
        for threads in (1, 2)
    )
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
def test_graphs(english, payloads, output):
    """The graphs come with the sentences, so that no graph model need be trained."""

    def items():
        made = (graphs.toy_ucca if output == "ucca-xml" else graphs.toy_dm)(4, 1)
        return [sentence_holding(replace(graph, id="")) for graph in made]

    write_parsed(english.parse_items(items(), tasks="tags"), output, None, "one")
    job = Job(OutputPlan(output, None, ["tags"]), {}, skips=False)
    parse_on_every_core(english, items(), [], job, "many", None, int, lambda *_: None)
    assert Path("many").read_text() == Path("one").read_text() != ""
    assert len(payloads) == 4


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
def test_what_comes_before_bad_input_is_written(monkeypatch, shard, output, name, good, bad):
    monkeypatch.setattr(parallel, "SHARD_CHARACTERS", shard)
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


@pytest.mark.parametrize("characters", [300, 1500])
def test_a_paragraph_of_several_passages(payloads, monkeypatch, characters):
    """It is segmented by the parent where it is longer than two shards, and otherwise not."""
    monkeypatch.setattr(text_format, "_PASSAGE_CHARACTERS", 700)
    monkeypatch.setattr(parallel, "SHARD_CHARACTERS", characters)
    text = "Go!\n\n" + "".join(f"He had {n} dogs. They ran\n" for n in range(80)) + "\nThe end."
    assert same_as_one_thread("--tasks tags --output json", stdin=text).returncode == 0
    sizes = [sum(map(size, pickle.loads(payload)[0])) for payload in payloads]
    assert len(sizes) == 2 if characters == 1500 else max(sizes) < 400


def test_a_shard_names_its_lines():
    passages = text_format.read_paragraphs(string_blocks("\nA\nb\n\nC\n\n\nD\ne\nf\n\n"), "a.txt")
    shards = cut_shards(passages, iter, characters=7, longest_paragraph=100)
    assert [shard.place() for shard in shards] == ["a.txt:2-5", "a.txt:8-10"]


def test_pipe_keeps_documents_contexts_and_the_index_of_an_error(english):
    texts = ["Go on !\nYou too", "", None, f"Fine\n{TOO_LONG}", "The end"]

    def piped(**more):
        errors = []
        pairs = ((text, lambda: None) for text in texts)  # a context need not pickle
        found = english.pipe(pairs, as_tuples=True, input="tokens", on_error=errors.append, **more)
        return [document for document, _ in found], sorted(map(str, errors))

    assert piped(processes=2) == piped()
    assert [error[:6] for error in piped()[1]] == ["item 2", "item 3"]

    for bad, given in ((2, texts), (2, texts[:2] + texts[3:])):
        found = english.pipe(given, input="tokens", processes=2)
        assert [next(found).text for _ in range(bad)] == texts[:2]
        with pytest.raises(twinarc.InputError, match=f"^item {bad}"):
            next(found)
    with pytest.raises(twinarc.UsageError, match="processes must be"):
        english.pipe([], processes=0)
