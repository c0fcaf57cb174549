"""The rows of words, entities and triples, in Python and in each format of table."""

import csv
import io
import json

import pyarrow.parquet
import pytest

import twinarc
from twinarc.batch import Batch
from twinarc.formats.inputs import DocumentStart
from twinarc.formats.tables import TABLE_FORMATS, Table
from twinarc.rows import layout_of

from support import rows, sentences_of

KINDS = ("words", "entities", "triples")
TEXT = "Ada Byron sent =Acme notes from Paris on Monday in 1843"
CONLLU = rows(
    "# sent_id = s1",
    "1 Ada _ PROPN _ _ 3 nsubj _ NER=B-PER",
    "2 Byron _ PROPN _ _ 1 flat _ NER=I-PER",
    "3 sent send VERB _ _ 0 root",
    "4 =Acme _ PROPN _ _ 3 iobj _ NER=B-ORG",
    "5 notes _ NOUN _ _ 3 obj",
    "6 from _ ADP _ _ 7 case",
    "7 Paris _ PROPN _ _ 3 obl _ NER=B-LOC",
    "8 on _ ADP _ _ 9 case",
    "9 Monday _ PROPN _ _ 3 obl",
    "10 in _ ADP _ _ 11 case",
    "11 1843 _ NUM _ _ 3 obl",
)


@pytest.fixture
def doc():
    (sentence,) = sentences_of(CONLLU)
    for token in sentence.tokens:
        token.span = TEXT.index(token.form), TEXT.index(token.form) + len(token.form)
    return twinarc.Document([sentence])


def written(format, kind, doc, id="a"):
    table = Table(format, kind)
    table.join([DocumentStart(id), *table.encode(Batch.of(doc.sentences))], stream := io.BytesIO())
    return stream.getvalue()


def test_a_word_has_the_type_of_its_entity(doc):
    assert [row["entity"] for row in doc.to_records()[:5]] == ["PER", "PER", None, "ORG", None]


def test_a_row_for_each_entity(doc):
    first, *others = doc.to_records("entities")
    assert first == {
        "document": None,
        "sentence": "s1",
        "start": 0,
        "end": 9,
        "text": "Ada Byron",
        "label": "PER",
        "first_word": 1,
        "last_word": 2,
        "sentence_text": TEXT,
    }
    assert [TEXT[row["start"] : row["end"]] for row in others] == ["=Acme", "Paris"]


def test_a_row_for_each_triple(doc):
    (row,) = doc.to_records(rows="triples")
    for part in ("subject", "verb", "object", "recipient"):
        assert TEXT[row.pop(f"{part}_start") : row.pop(f"{part}_end")] == row[part]
    assert {column: value for column, value in row.items() if value is not None} == {
        "sentence": "s1",
        "start": 0,
        "end": len(TEXT),
        "subject": "Ada Byron",
        "verb": "sent",
        "object": "notes",
        "verb_lemma": "send",
        "negated": False,
        "passive": False,
        "recipient": "=Acme",
        "time": "on Monday; in 1843",
        "place": "from Paris",
        "subject_entity": "PER",
        "recipient_entity": "ORG",
        "sentence_text": TEXT,
    }


def test_an_unknown_kind_of_row_is_refused(doc):
    with pytest.raises(twinarc.UsageError, match="Choose from: words, entities, triples"):
        doc.to_records("facts")


@pytest.mark.parametrize("kind", KINDS)
def test_every_format_has_the_same_rows(doc, kind):
    id = '-a\t"b",\r\nc\u2028'
    expected = [row | {"document": id} for row in doc.to_records(kind)]
    stored = io.BytesIO(written("parquet", kind, doc, id))
    assert pyarrow.parquet.read_table(stored).to_pylist() == expected
    lines = written("jsonl", kind, doc, id).decode().splitlines()
    assert list(map(json.loads, lines)) == expected
    texts = [{k: "" if v is None else str(v) for k, v in row.items()} for row in expected]
    inert = [{k: f"'{v}" if v.startswith(("=", "-")) else v for k, v in r.items()} for r in texts]
    for format, delimiter in {"csv": ",", "tsv": "\t"}.items():
        text = io.StringIO(written(format, kind, doc, id).decode(), newline="")
        assert list(csv.DictReader(text, delimiter=delimiter)) == inert


@pytest.mark.parametrize("kind", KINDS)
def test_a_table_with_no_rows_has_its_columns(doc, kind):
    empty = {format: written(format, kind, twinarc.Document([])) for format in TABLE_FORMATS}
    columns = layout_of(kind).columns
    assert empty["csv"].decode() == ",".join(columns) + "\r\n"
    assert empty["tsv"].decode() == "\t".join(columns) + "\n"
    schemas = (io.BytesIO(data) for data in (empty["parquet"], written("parquet", kind, doc)))
    assert pyarrow.parquet.read_schema(next(schemas)) == pyarrow.parquet.read_schema(next(schemas))


def test_a_sentence_that_no_model_searched_gets_a_notice():
    (sentence,) = sentences_of(rows("# text = Geh", "1 Geh"))
    (piece,) = Table("csv", "entities").encode(Batch.of([sentence]))
    assert "nothing looked for entities in 'Geh'" in piece.notices[0]
    sentence.entities_sought = False
    with pytest.raises(twinarc.UsageError, match="looked for entities"):
        twinarc.Document([sentence]).to_records("entities")
