"""With ``--hypothesis-profile thorough``, each of these tries 10,000 inputs."""

import csv
import html
import io
import json
import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import twinarc
from twinarc.batch import Batch
from twinarc.formats.files import TextFile
from twinarc.formats.inputs import DocumentStart
from twinarc.formats.markup import visible_text
from twinarc.formats.records import Fields, Record, read_records
from twinarc.formats.tables import Table

from support import assert_nothing_lost, assert_tree, documents, sentences_of
from support.readers import SAMPLES, check

AWKWARD = [
    *"\t\n\r \x00\x0b\x0c\x1c\x85\xa0\u2028\u200b\u200d\u202e\ufeff\u0301_#|=-.:<>&\"'\\",
    *["\n\n", "\r\n", "-1", "0", "99", "1e999", "null", "[]", "{}", "\\ud800", "&#0;", "²"],
]
PHRASES = [
    *[
        "The cat didn't pull. ",
        "U.S.",
        "Zoë's",
        "İ",
        "ẞ",
        "Å",
        "ﬁ",
        "👩‍👩‍👧",
        "🇺🇦",
        "你好。",
        "مرحبا",
    ],
    *["http://a.b/c?d=(e)", "x@y.org", "[SEP]", "</s>", "A" * 120, "1\tx\t_", "# text = "],
]
texts = st.lists(st.sampled_from(AWKWARD + PHRASES) | st.characters(codec="utf-8"), max_size=25)


@st.composite
def edited_files(draw, samples):
    kind = draw(st.sampled_from(list(samples)))
    parts = re.findall(rb"\w+|\W", samples[kind] * draw(st.integers(1, 2)))
    for _ in range(draw(st.integers(0, 3))):
        place, length = draw(st.integers(0, len(parts))), draw(st.integers(0, 2))
        new = st.sampled_from([each.encode() for each in AWKWARD] + parts) | st.binary(max_size=2)
        parts[place : place + length] = [draw(new)]
    return kind, b"".join(parts)


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("edited") / "file"


@given(edited_files({kind: sample.encode() for kind, sample in SAMPLES.items()}))
def test_any_file_is_read_or_refused_with_its_line(scratch, file):
    check(*file, scratch)


@given(edited_files(documents.SAMPLES))
def test_any_records_or_page_are_read_or_refused(scratch, file):
    documents.check(*file, scratch)


cells = st.lists(st.sampled_from([*',;|\t"\n\r =', "text", "id", "é", "Go."]), max_size=6).map(
    "".join
)


@given(st.lists(cells, max_size=4), st.sampled_from(",;\t|"), st.sampled_from(["", "Title\r\n"]))
def test_any_texts_come_back_from_csv(scratch, given_texts, delimiter, title):
    rows = [(f"r{number}", text) for number, text in enumerate(given_texts)]
    with scratch.open("w", encoding="utf-8-sig", newline="") as file:
        file.write(title)
        csv.writer(file, delimiter=delimiter).writerows([("id", "text"), *rows])
    found = read_records(TextFile(scratch), "csv", Fields())
    assert [(r.id, r.text) for r in found if isinstance(r, Record)] == rows


@given(texts.map("".join).filter(lambda text: "\0" not in text))
def test_any_text_comes_back_from_html(text):
    found = visible_text(f"<p>{html.escape(text)}</p>", "html")
    assert "".join(found.split()) == "".join(text.split())


@given(cells, st.lists(cells.map(lambda cell: "".join(cell.split()) or "-"), min_size=1))
def test_any_words_are_inert_in_csv_and_can_be_restored(document, forms):
    words = [twinarc.Word(number, form) for number, form in enumerate(forms, 1)]
    sentence = twinarc.Sentence([twinarc.Token(word.form, [word]) for word in words])
    table = Table("csv", "words")
    table.join(
        [DocumentStart(document), *table.encode(Batch.of([sentence]))], stream := io.BytesIO()
    )
    rows = list(csv.DictReader(io.StringIO(stream.getvalue().decode(), newline="")))
    found = [row[column] for row in rows for column in ("document", "form")]
    assert not any(cell.lstrip().startswith("=") and cell != "=" for cell in found)
    assert [cell.removeprefix("'") for cell in found] == [c for f in forms for c in (document, f)]


@given(
    texts.map("".join).filter(lambda text: not text.startswith("\ufeff")),
    st.sampled_from(["text", "paragraphs", "lines", "tokens"]),
    st.booleans(),
)
def test_any_text_keeps_its_characters_and_gets_trees(english, text, kind, everything):
    options = {"confidence": True, "k_best": 2} if everything else {}
    document = english(text, input=kind, **options)
    assert_nothing_lost(text, document)
    described = json.loads(document.to_json())["sentences"]
    assert [t["form"] for s in described for t in s["tokens"]] == [t.form for t in document.tokens]
    written = sentences_of(document.to_conllu())
    for sentence in written:
        assert_tree(sentence)
    best = twinarc.Document([s for s in written if s.comment("rank") in (None, "1")])
    assert [unicodedata.normalize("NFC", token.form) for token in best.tokens] == [
        unicodedata.normalize("NFC", token.form) for token in document.tokens
    ]
