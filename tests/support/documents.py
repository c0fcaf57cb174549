"""What must hold for any bytes as records or a page, and under a name that tells nothing."""

import io
import json

import pyarrow
import pyarrow.parquet

from twinarc.errors import InputError
from twinarc.formats.files import TextFile
from twinarc.formats.inputs import DocumentStart, read_documents
from twinarc.formats.records import Fields
from twinarc.formats.sentence_writers import join
from twinarc.formats.text import Passage


def _parquet():
    table = pyarrow.table({"id": [1, 2], "text": ["It is.", None], "tags": [["a"], []]})
    pyarrow.parquet.write_table(table, data := io.BytesIO(), compression="none", store_schema=False)
    return data.getvalue()


SAMPLES = {
    "jsonl": b'{"id": "a", "text": "It is.\\n\\nSo.", "n": [1.5, {"b": null}]}\n{"text": null}\n',
    "csv": b'Title\nid,text,n\na,"It ""is"",\nso.",1\nb,,2\n',
    "tsv": b'id\ttext\na\t"It" is.\nb\t"So\nit is."\n',
    "parquet": _parquet(),
    "html": b"<h1>It</h1><p hidden>No<p>A&amp;B<br><sup><a href='#n'>1</a></sup><pre>x</pre>",
    "markdown": b"---\na: b\n---\n# It\n- [x] *is*[^1] `so`\n\n| a |\n|---|\n| b |\n\n[^1]: Go\n",
    "mail": b"Subject: =?utf-8?q?A?=\nContent-Type: multipart/mixed; boundary=b\n\n--b\n"
    b"Content-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: base64\n\nR28=\n--b--\n",
    "subtitles": b"1\n00:00:01,000 --> 00:00:02,000\n- <i>Go</i>\n\n2\n0:0:3,0 --> 0:0:4,0\non\n",
    None: b"It is.\n",
}


def check(kind, data, path):
    """Only ``InputError`` is raised, skipping agrees with stopping, and what is written reads."""
    path.write_bytes(data)
    skipped = []
    try:
        lenient = _read(path, kind, skipped.append)
    except InputError:
        lenient = None
    try:
        strict = _read(path, kind)
    except InputError as error:
        refusal = error
    else:
        assert (lenient, skipped) == (strict, [])
        if kind:
            _write_and_read_back(strict, path)
        return
    assert refusal.source == str(path)
    assert refusal.line is not None or kind in ("csv", "tsv", "parquet")  # a missing column
    assert lenient is None or skipped or kind is None  # bad bytes in text are found later


def _read(path, kind, on_error=None):
    """Each document's id, fields and text."""
    found = []
    for item in read_documents(TextFile(path), kind, on_error, Fields(others=True)):
        if isinstance(item, DocumentStart):
            found.append((item.id, item.fields, []))
        elif isinstance(item, Passage):
            found[-1][2].append(item.text)
    return found


def _refuse(word):
    raise AssertionError(f"{word} is not JSON")


def _write_and_read_back(documents, path):
    starts = [DocumentStart(id, fields) for id, fields, _ in documents]
    with path.open("wb") as stream:
        join(starts, "jsonl", stream)
    written = [json.loads(x, parse_constant=_refuse) for x in path.read_text("utf-8").splitlines()]
    assert written == [{"id": s.id, **s.fields, "sentences": []} for s in starts]
    if all("text" in start.fields for start in starts):  # a table may spell it "Text"
        assert [text for *_, text in _read(path, "jsonl")] == [text for *_, text in documents]
