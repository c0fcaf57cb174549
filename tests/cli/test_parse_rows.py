"""``parse --rows``."""

import csv
import io
import json
from pathlib import Path

import pyarrow.parquet
import pytest

from support import ROOT, twinarc_error, twinarc_output

PARSE = ("parse", "--model", "en-fast", "--threads", 1)
OLD_MODEL = ROOT / "tests/promises/format-2/model"  # which has no entities
TEXTS = {"r 1": "Hello!\n\nThe courier did not\nring the bell.", "r2": "", "r3": "Dogs bark."}


@pytest.fixture(autouse=True)
def reviews(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with open("in.csv", "w", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *TEXTS.items()])


def test_triples_have_their_record_s_id_and_offsets_into_its_text():
    for name in ("a.parquet", "a.jsonl", "a.tsv"):
        twinarc_output(*PARSE, "in.csv", "--rows", "triples", "-o", name)
    found = pyarrow.parquet.read_table("a.parquet").to_pylist()
    assert [
        (row["document"], TEXTS[row["document"]][row["start"] : row["end"]], row["negated"])
        for row in found
    ] == [("r 1", "The courier did not\nring the bell", True), ("r3", "Dogs bark", False)]
    assert list(map(json.loads, Path("a.jsonl").read_text().splitlines())) == found
    printed = twinarc_output(*PARSE, "in.csv", "--rows", "triples")
    tabbed = csv.reader(io.StringIO(Path("a.tsv").read_text()), delimiter="\t")
    assert list(csv.reader(io.StringIO(printed))) == list(tabbed)


def test_entities_have_their_record_s_id_and_offsets_too(entity_model):
    texts = ["The dog pulled the cat. Oslo's dogs greeted the farmer.", "The cat pulled."] * 3
    Path("in.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    command = ("parse", "in.jsonl", "--model", entity_model, "--rows=entities")
    printed = twinarc_output(*command, "--threads=1")
    found = list(csv.DictReader(io.StringIO(printed)))
    assert [(row["document"], row["text"], row["label"]) for row in found] == [
        (id, *entity) for id in "135" for entity in [("Oslo", "LOC"), ("farmer", "PER")]
    ]
    assert all(texts[0][int(row["start"]) : int(row["end"])] == row["text"] for row in found)


def test_a_text_with_no_triple_gives_a_header():
    (line,) = twinarc_output(*PARSE, "--rows", "triples", stdin="Hello!").splitlines()
    assert line.startswith("document,sentence,start,end,subject,verb,object,")


def test_rows_in_jsonl_leave_a_record_s_own_fields_alone():
    record = json.dumps({"text": "Go", "sentences": 1})
    options = ("--input=jsonl", "--output=jsonl", "--rows=words")
    assert json.loads(twinarc_output(*PARSE, *options, stdin=record))["form"] == "Go"


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--rows=entities", "--model", OLD_MODEL], "does not have it"),
        (["--rows=triples", "--model=en-semantic"], "need the task 'tree'"),
        (["--rows=triples", "--tasks=tags"], "Add it to the tasks"),
        (["--rows=triples", "--output=conllu"], "conllu has no rows"),
        (["--rows=triples", "--confidence"], "cannot hold confidence"),
        (["--rows=words", "--output=jsonl", "--k-best=2"], "one tree a sentence"),
        (["--rows=words", "--output=jsonl", "--framework=dm"], "cannot hold dm"),
    ],
)
def test_rows_that_cannot_be_made_are_refused(options, said):
    assert said in twinarc_error(*PARSE[:1], "in.csv", "-o", "out.csv", *options, status=2)
    assert not Path("out.csv").exists()
