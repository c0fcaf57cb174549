"""The quick way into CoNLL-U means what the usual reader means."""

import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from twinarc.formats.conllu import read_conllu
from twinarc.query import scanning
from twinarc.query.table import table_of

from support import rows

TEXT = rows(
    *("# sent_id = a", "1-2 Don't", "1 Do do AUX _ _ 3 aux", "2 n't not PART _ _ 3 advmod"),
    *("3 go go VERB VB Mood=Imp 0 root _ SpaceAfter=No", ""),
    *("# sent_id = b", "1 _ _ X _ _ 0 root", "1.1 x", "2 b b X _ _ 1 dep", ""),
    *("1 c c X _ _ 2 dep", "2 d d X _ _ 0 root"),
)


def described(tables):
    return [
        (t.columns, t.arcs, t.ordered, t.comment("sent_id"), t.sentence, t.sentence.line)
        for t in tables
    ]


def assert_same(text, size):
    errors, expected_errors = [], []
    read = read_conllu(io.StringIO(text, newline=""), "f", expected_errors.append)
    expected = described(map(table_of, read))
    stream = io.StringIO(text, newline="")
    chunks = iter(lambda: stream.read(size) + stream.readline(), "")
    assert described(scanning.scan_conllu(chunks, "f", errors.append)) == expected
    assert list(map(str, errors)) == list(map(str, expected_errors))


EDITS = st.tuples(
    st.integers(0, len(TEXT)),
    st.integers(0, 2),
    st.sampled_from(["", "\t", "\n", "\n\n", "\r", "\r\n", " ", "#", "0", "9", "-", "\ufeff", "_"]),
)


@settings(max_examples=300, deadline=None)
@given(st.lists(EDITS, max_size=3), st.sampled_from([1, 50, 1000]))
def test_any_damage_reads_as_in_the_usual_reader(edits, size):
    text = TEXT
    for start, length, put in edits:
        text = text[:start] + put + text[start + length :]
    assert_same(text, size)


@pytest.mark.parametrize("ending", ["\r\n", "\r", "\t\n", "\n\n", "\r\r\n"])
def test_other_line_endings(ending, monkeypatch):
    monkeypatch.setattr(scanning, "_MOST_CHARACTERS", 200)
    assert_same((TEXT * 3).replace("\n", ending), 50)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_plain_sentences_make_no_words(ending, monkeypatch):
    monkeypatch.setattr(scanning, "table_of", lambda sentence: sentence.id)
    tables = scanning.scan_conllu([TEXT.replace("\n", ending)], "f")
    assert [getattr(table, "ordered", table) for table in tables] == [3, "b", 2]
