"""``parse`` from records, pages and folders to JSONL and tables."""

import csv
import io
import json
import re

import pyarrow.parquet
import pytest

import twinarc
from twinarc.errors import Notice

from support import (
    SHARED,
    needs_shared,
    rows,
    run_twinarc,
    sentences_of,
    twinarc_error,
    twinarc_output,
)
from support.readers import SAMPLES

PARSE = ("parse", "--model", "en-fast", "--threads", 1)
RECORDS = [
    {"id": "a 1", "text": "She didn't go. He stayed.", "stars": 4, "tags": ["x\u2028", "\ud83d"]},
    {"id": 7, "text": None},
    {"id": "a 1", "text": "Dogs bark."},
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(each) + "\n" for each in RECORDS))
    return tmp_path


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())


def outline(*arguments, **options):
    found = sentences_of(twinarc_output(*PARSE, *arguments, **options))
    return [(s.comment("newdoc id"), s.id, s.text) for s in found]


def table(*arguments, **options):
    printed = twinarc_output(*PARSE, "--output", "csv", *arguments, **options)
    return list(csv.DictReader(io.StringIO(printed, newline="")))


def test_sentence_ids_are_unique_even_where_record_ids_repeat():
    assert outline("in.jsonl") == [
        ("a␣1", "1", "She didn't go."),
        (None, "2", "He stayed."),
        ("a␣1", "3", "Dogs bark."),
    ]


def test_records_without_ids_are_numbered_in_their_file(folder):
    write(folder, {"a.csv": "body\nGo.\n", "b.csv": "body\nStay.\n"})
    assert outline("a.csv", "--text-field", "body") == [("1", "1", "Go.")]
    both = outline("a.csv", "b.csv", "--text-field", "body")
    assert both == [("a.csv:1", "1", "Go."), ("b.csv:1", "2", "Stay.")]


def test_jsonl_has_each_record_with_its_fields_and_can_be_parsed_again(folder):
    twinarc_output(*PARSE, "in.jsonl", "-o", "out.jsonl")
    written = (folder / "out.jsonl").read_text("utf-8")
    found = [json.loads(line) for line in written.splitlines()]
    sentences = [each.pop("sentences") for each in found]
    assert found == RECORDS
    assert list(map(len, sentences)) == [2, 0, 1]
    assert sentences[2][0]["tokens"][1]["span"] == [5, 9]
    assert twinarc_output(*PARSE, "out.jsonl", "--output", "jsonl") == written


@pytest.mark.filterwarnings("ignore:.*an empty record")
def test_tables_have_the_rows_of_to_records():
    twinarc_output(*PARSE, "in.jsonl", "-o", "out.parquet")
    expected = twinarc.Document(list(twinarc.load("en-fast").stream("in.jsonl"))).to_records()
    expected = [row | {"document": "a 1"} for row in expected]
    assert pyarrow.parquet.read_table("out.parquet").to_pylist() == expected
    assert [(row["form"], row["start"], row["end"]) for row in expected[1:3]] == [
        ("did", 4, 7),
        ("n't", 7, 10),
    ]
    as_text = [{k: "" if v is None else str(v) for k, v in row.items()} for row in expected]
    assert table("in.jsonl") == as_text


def test_no_cell_of_csv_is_a_formula_and_each_can_be_restored(folder):
    words = ["=1+1", "+A1", "-2+3", "@SUM(1)", "'=x", 'a,"b', "'s"]
    write(folder, {"=cmd.txt": " ".join(words)})
    found = table("=cmd.txt", "--input", "tokens")
    assert not any(re.match(r"[=+\-@]", cell) for row in found for cell in row.values())
    assert [re.sub(r"^'(?='*[=+\-@])", "", row["form"]) for row in found] == words
    assert found[0]["document"] == "'=cmd.txt"


def test_a_treebank_s_documents_follow_its_comments():
    treebank = rows("1 Hi", "", "# newdoc id = b", "1 Go", "", "1 Now")
    found = table("--input", "conllu", stdin=treebank)
    assert [row["document"] for row in found] == ["<stdin>", "b", "b"]
    printed = twinarc_output(*PARSE, "--input=conllu", "--output=jsonl", stdin=treebank[22:])
    assert [(d["id"], len(d["sentences"])) for d in map(json.loads, printed.splitlines())] == [
        ("b", 2)
    ]


def test_a_folder_means_its_files(folder):
    files = {
        "b/c.md": "# Two",
        "a.html": "<p>One",
        "d.txt": "Three",
        ".git/x": "No",
        "~$a.docx": "",
    }
    write(folder / "site", files)
    assert outline("site") == [
        ("site/a.html", "1", "One"),
        ("site/b/c.md", "2", "Two"),
        ("site/d.txt", "3", "Three"),
    ]
    assert "would be lost" in twinarc_error(*PARSE, "site", "-o", "site/d.txt", status=2)


def test_a_folder_of_passages_is_still_one_corpus(folder):
    write(folder / "ucca", {"1.xml": SAMPLES["ucca-xml"], "README.md": "About it."})
    assert outline("ucca") == [(None, "1", "Go")]


def test_skipping_counts_records_and_a_folder_s_unreadable_files(folder):
    write(folder / "mixed", {"a.pdf": "%PDF-1.4", "b.jsonl": '{"text": "Go."}\n{\n{\n'})
    assert "a.pdf:1: a PDF" in twinarc_error(*PARSE, "mixed")
    result = run_twinarc(*PARSE, "mixed", "--on-error", "skip")
    assert [sentence.text for sentence in sentences_of(result.stdout.decode())] == ["Go."]
    assert result.stderr.endswith(b"Skipped 1 bad file and 2 bad records.\n")


def test_input_text_reads_any_file_as_it_stands(folder):
    write(folder, {"a.html": "<b>Go</b>"})
    assert "".join(text for *_, text in outline("a.html", "--input", "text")) == "<b>Go</b>"


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.html", "<script>go()</script>"), ("a.csv", "id,text\n"), ("a.jsonl", '{"text": ""}')],
)
def test_content_with_no_sentence_is_no_success(folder, name, text):
    write(folder, {name: text, "old.conllu": "earlier"})
    assert "no sentences" in twinarc_error(*PARSE, name, "-o", "old.conllu")
    assert (folder / "old.conllu").read_text() == "earlier"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["s3://bucket/in.txt"], "is an address"),
        (["in.jsonl", "-o", "s3://bucket/out"], "is an address"),
        (["--text-field", "body"], "only records have fields"),
        (["in.jsonl", "-o", "out.xlsx"], "does not write .xlsx"),
        (["in.jsonl", "-o", "out.conllu.zip"], "does not write .zip"),
        (["in.jsonl", "-o", "out.csv", "--k-best", 2], "one tree a sentence"),
    ],
)
def test_wrong_calls_write_nothing(folder, arguments, message):
    assert message in twinarc_error(*PARSE, *arguments, status=2)
    assert [path.name for path in folder.iterdir()] == ["in.jsonl"]


def test_an_empty_treebank_converts_to_an_empty_file(folder):
    write(folder, {"a.conllu": ""})
    twinarc_output("convert", "a.conllu", "a.conllx")
    assert (folder / "a.conllx").read_bytes() == b""


@needs_shared
@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("docs.csv", "She left.|He stayed.|Dogs bark."),
        ("docs.jsonl", "She left.|He stayed.|Dogs bark."),
        ("a.txt.xz", "The café’s owner gave me the book.|I didn’t read it."),
        (
            "page.html",
            "Annual report|Profits rose by 5%.|The board approved a dividend.|AT&T didn't comment.",
        ),
    ],
)
def test_real_documents(english, name, texts):
    found = english.stream(SHARED / "cases/documents" / name)
    assert [sentence.text for sentence in found] == texts.split("|")


def test_different_ids_stay_different(folder):
    ids = ["2", "", "A 1", "A_1", "A  1", "A\t1", "A␣1"]
    write(folder, {"a.csv": "id,text\n" + "".join(f"{id},Go.\n" for id in ids)})
    written = ["2", "a.csv:2", "A␣1", "A_1", "A␣␣1", "A<U+0009>1", "A<U+2423>1"]
    assert [id for id, *_ in outline("a.csv")] == written


def test_empty_records_are_counted_by_the_command_and_in_python(english):
    notice = "in.jsonl:2: an empty record, with no text to parse (1 in all)."
    assert run_twinarc(*PARSE, "in.jsonl").stderr.decode() == f"warning: {notice}\n"
    with pytest.warns(Notice, match=re.escape(notice)):
        list(english.stream("in.jsonl"))


def test_lines_that_may_be_sentences_get_advice(english):
    text = "it works very well\nwe love this phone\nthey ship it fast"
    assert b"<stdin>:1: " in (advice := run_twinarc(*PARSE, stdin=text).stderr)
    assert b"--input lines" in advice
    with pytest.warns(Notice, match=r"line 1: .*--input lines"):
        assert len(english(text).notices) == 1


def test_parse_tells_what_conllx_loses_as_convert_does():
    twinarc_output(*PARSE, "-o", "a.conllu", stdin="She didn't go. Stay")
    converted = run_twinarc("convert", "a.conllu", "-o", "a.conllx").stderr
    assert b"Lost in 1 of 2 sentences: multiword tokens." in converted
    told = run_twinarc(*PARSE, "--output=conllx", stdin="She didn't go. Stay").stderr
    assert told.replace(b"warning: ", b"") == converted
