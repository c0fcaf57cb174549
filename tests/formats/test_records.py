import gzip
import re

import pyarrow
import pyarrow.parquet
import pytest

from twinarc.errors import InputError, Notice
from twinarc.formats.files import TextFile
from twinarc.formats.inputs import file_kind
from twinarc.formats.records import Fields, read_records

CSV = 'id,text\na1,"She left, he said.\nSo ""what""?"\na2,Dogs bark; cats purr.\na3,\n'
EXPECTED = [("a1", 'She left, he said.\nSo "what"?'), ("a2", "Dogs bark; cats purr."), ("a3", "")]
SEMICOLONS = 'id;text\na1;"She left, he said.\nSo ""what""?"\na2;"Dogs bark; cats purr."\na3;\n'
JSONL = (
    '{"id": "a1", "text": "She left, he said.\\nSo \\"what\\"?"}\n'
    '{"text": "Dogs bark; cats purr.", "id": "a2"}\n{"id": "a3", "text": null}\n'
)


@pytest.fixture
def read(tmp_path):
    def records(name, data, on_error=None, **fields):
        path = tmp_path / name
        if isinstance(data, dict):
            pyarrow.parquet.write_table(pyarrow.table(data), path, row_group_size=2)
        else:
            path.write_bytes(data if isinstance(data, bytes) else data.encode())
        file = TextFile(path, lenient=on_error is not None)
        found = list(read_records(file, file_kind(file, None), Fields(**fields), on_error))
        records.notices = [str(n).partition(name)[2] for n in found if isinstance(n, Notice)]
        return [item for item in found if not isinstance(item, Notice)]

    return records


def pairs(records):
    return [(record.id, record.text.replace("\r\n", "\n")) for record in records]


SAVED = {
    "clean.csv": CSV,
    "semicolons.csv": SEMICOLONS,
    "windows.CSV": "\ufeff" + SEMICOLONS.replace("\n", "\r\n"),
    "title.csv": "Reviews\n\n" + CSV,
    "padded title.csv": "Reviews, March;\n;\n" + SEMICOLONS + ";\n;\n",
    "separator line.csv": "sep=;\n" + SEMICOLONS,
    "capitals.csv": CSV.replace("id,text", "ID,Text "),
    "spaced.csv": CSV.replace("id,", "id, ").replace("a1,", "a1, ").replace("a2,", "a2, "),
    "empty columns.csv": 'id,text,,\na1,"She left, he said.\nSo ""what""?",,\n'
    "a2,Dogs bark; cats purr.\na3,,,\n",
    "joined.csv": CSV.replace("a2,", "\ufeffid,text\na2,"),
    "tabs.csv": SEMICOLONS.replace(";", "\t").replace("bark\t", "bark;"),
    "quoted.tsv": SEMICOLONS.replace(";", "\t").replace("bark\t", "bark;"),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "clean.jsonl": JSONL,
    "windows.ndjson": "\ufeff" + JSONL.replace("}\n", "}\r\n\r\n"),
    "capitals.jsonl": JSONL.replace('"id"', '"ID"').replace('"text"', '"Text"', 2),
    "from pandas.jsonl": JSONL.replace("null", "NaN"),
    "clean.parquet": {"id": ["a1", "a2", "a3"], "text": [EXPECTED[0][1], EXPECTED[1][1], None]},
}


@pytest.mark.parametrize("name", SAVED)
def test_records_read_the_same_however_they_were_saved(read, name):
    assert pairs(read(name, SAVED[name])) == EXPECTED


def test_a_single_column_may_hold_commas_and_empty_texts(read):
    found = read("a.csv", 'text\nYes, it is; or not.\n""\n\n"Two\nlines"\n')
    assert pairs(found) == [("1", "Yes, it is; or not."), ("2", ""), ("3", "Two\nlines")]


def test_quotes_in_tsv_without_quoting_are_text(read):
    texts = ['"Go," she said.', '"It never ends', "Plain.", 'A ruler of 12"']
    data = "id\ttext\n" + "".join(f"{id}\t{text}\n" for id, text in enumerate(texts))
    assert [record.text for record in read("a.tsv", data)] == texts


def test_an_indented_paragraph_in_quoted_tsv_is_no_row(read):
    assert pairs(read("a.tsv", 'id\ttext\na\t"One.\n\tTwo."\n')) == [("a", "One.\n\tTwo.")]


def test_a_cell_may_be_longer_than_the_csv_module_s_default(read):
    assert len(read("a.csv", "id,text\n1," + "a" * 200_000)[0].text) == 200_000


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", "key;type;body\n7;text;Go.\n"),
        ("a.csv", "A title\nkey,type,body\n7,text,Go.\n"),
        ("a.jsonl", '{"key": 7, "type": "text", "body": "Go."}'),
        ("a.parquet", {"key": [7], "type": ["text"], "body": ["Go."]}),
    ],
)
def test_fields_are_chosen_and_a_missing_one_lists_the_others(read, name, data):
    assert pairs(read(name, data, text="body", id="key")) == [("7", "Go.")]
    assert pairs(read(name, data, text="body")) == [("1", "Go.")]
    with pytest.raises(InputError, match=r"no field 'text'.*'key', 'type', 'body'.*--text-field"):
        read(name, data)
    with pytest.raises(InputError, match=r"no field 'number'.*'key', 'type', 'body'.*--id-field"):
        read(name, data, text="body", id="number")


@pytest.mark.parametrize(
    ("name", "bad", "cause"),
    [
        ("a.csv", b"x,Yes, no.", "3 cells, where the header has 2"),
        ("a.csv", b"Total: 2", "1 cell"),
        ("a.csv", b'x,"Never closed', "quoted cell does not end"),
        ("a.csv", b"x,caf\xe9", "--encoding"),
        ("a.jsonl", b'{"text": "Go."', "not JSON"),
        ("a.jsonl", b'["Go."]', "not a JSON object"),
        ("a.jsonl", b'{"text": 5}', "holds 5, not text"),
        ("a.jsonl", b'{"body": "Go."}', "no field 'text'"),
        ("a.jsonl", b'{"text": "Go.", "id": [1]}', "not a string or a number"),
        ("a.jsonl", b'{"text": "\\ud83d"}', "half a character"),
        ("a.jsonl", b'{"text": "caf\xe9"}', "--encoding"),
        ("a.jsonl", b'{"text": "", "sentences": 3}', "would overwrite"),
        ("a.jsonl", b'{"text": "", "a": ' + b"[" * 100 + b"]" * 100 + b"}", "nested more than"),
        ("a.jsonl", b"[" * 100_000, "nested more than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_record_has_its_line_and_costs_no_other(read, name, bad, cause):
    head, good = (b"id,text\n", b'a,"Go."\n') if name == "a.csv" else (b"\n", b'{"text": "Go."}\n')
    data, errors = head + good + bad + b"\n" + good * 2, []
    with pytest.raises(InputError, match=f"{name}:3: .*{cause}"):
        read(name, data, others=True)
    assert [record.line for record in read(name, data, errors.append, others=True)] == [2, 4, 5]
    assert [(error.line, error.unit) for error in errors] == [(3, "record")]


def test_an_ambiguous_header_is_refused(read):
    with pytest.raises(InputError, match="several columns"):
        read("a.csv", "text,text\na,b\n")
    with pytest.raises(InputError, match="header is on line 2"):
        read("a.csv", "Reviews, March\nid,text\n1,Go.\n")


def test_columns_with_no_name_or_a_repeated_one_are_kept(read):
    (record,) = read("a.csv", ",text,note,note,\n0,Go.,a,b,\n", others=True)
    assert record.fields == {"column 1": "0", "text": "Go.", "note": "a", "note column 4": "b"}


def test_a_record_may_equal_the_header_of_a_single_column(read):
    assert [r.text for r in read("a.csv", "text\nA\ntext\n\ufefftext\nB\n")] == ["A", "text", "B"]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", "id,text\n ,A\n1,B\n"),
        ("a.jsonl", '{"text": "A"}\n{"id": 1, "text": "B"}'),
        ("a.jsonl", '{"id": NaN, "text": "A"}\n{"id": 1.0, "text": "B"}'),
        ("a.parquet", {"id": [None, 1.0], "text": ["A", "B"]}),
    ],
)
def test_a_missing_id_never_becomes_another_record_s(read, tmp_path, name, data):
    assert pairs(read(name, data)) == [(f"{tmp_path / name}:1", "A"), ("1", "B")]


@pytest.mark.parametrize(
    "rows",
    [
        ["id,text", '1,"Best ever', "2,Fine, thanks.", '3,It is 6"'],
        ["id;text;day", 'A-1;"Best;1.2.2024', "B-2;Fine;2.2.2024", 'C-3;It is 6";3.2.2024'],
        ["text,stars", '"Best ever,5', "Fine,4", 'It is 6",3'],
    ],
)
def test_stray_quotes_do_not_join_rows(read, rows):
    with pytest.raises(InputError, match=r"a\.csv:2: a quote opens here and closes on line 4"):
        read("a.csv", "\r\n".join(rows))


@pytest.mark.parametrize(
    "text", ["Steps:\n1, open\n2, shut", "It cost\n2,000 euros", "Hi\nok,thanks", 'A ""b""\n2,c']
)
def test_a_text_whose_lines_have_commas_is_one_cell(read, text):
    assert pairs(read("a.csv", f'id,text\n1,"{text}"\n')) == [("1", text.replace('""', '"'))]


@pytest.mark.parametrize(
    ("data", "cause"), [(b"id,text\n", "not a whole Parquet"), ({"text": [b"Go."]}, "holds bytes")]
)
def test_parquet_that_cannot_be_read_stops_even_when_skipping(read, data, cause):
    with pytest.raises(InputError, match=cause):
        read("a.parquet", data, print)


@pytest.mark.parametrize(
    ("name", "data", "notice"),
    [
        ("a.csv", "id,text\n1,A\n2,\n3, \n", r":3: an empty record.*\(2 in all\)"),
        ("a.parquet", {"text": ["A", None]}, r":2: an empty record.*\(1 in all\)"),
        ("a.csv", "id,text\n1,A\nid,text\n", ":3: a row that repeats the header"),
        ("a.csv", 'who,text\nkim,"Best\nlee,It is 6"\n', ":2: .*look like rows"),
        ("a.csv", 'text\n"Best\nIt is 6"\n', ":2: .*look like rows"),
        ("a.jsonl", '{"text": "A"}\n' * 3000 + '{"id": 7, "text": "B"}', ":3001: this id is also"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_gives_no_sentence_or_is_in_doubt_is_counted(read, name, data, notice):
    read(name, data)
    (found,) = read.notices
    assert re.match(notice, found)
