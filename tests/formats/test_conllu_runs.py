"""Reading CoNLL-U in runs means what reading it line by line means."""

import io
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from twinarc.formats import conllu_runs
from twinarc.formats.conllu import read_batches

from support import rows

TEXT = rows(
    *("# sent_id = a", "1-2 Don't", "1 Do do AUX _ _ 3 aux", "2 n't not PART _ _ 3 advmod"),
    *("3 gö go VERB VB Mood=Imp 0 root _ SpaceAfter=No", ""),
    *("# newpar", "# sent_id = b", "0.1 w", "1 _ _ X _ _ 0 root", "1.1 x", "2 b", ""),
    *("1 c c X _ _ 2 dep", "2 d d X _ _ 0 root"),
)


def described(batches):
    sentences = (sentence for batch in batches for sentence in batch.sentences())
    return [(each, each.line, [word.line for word in each.words]) for each in sentences]


def assert_same(text, size):
    errors, expected_errors = [], []
    expected = described(read_batches(io.StringIO(text, newline=""), "f", expected_errors.append))
    with patch.object(conllu_runs, "_RUN", size):
        found = described(conllu_runs.read_runs(io.StringIO(text, newline=""), "f", errors.append))
    assert found == expected
    assert list(map(str, errors)) == list(map(str, expected_errors))


EDITS = st.tuples(
    st.integers(0, len(TEXT)),
    st.integers(0, 2),
    st.sampled_from(["", "\n\n", "\r\n", *"\t\n\r #0129-._\ufeff\0"]),
)


@settings(max_examples=300, deadline=None)
@given(st.lists(EDITS, max_size=3), st.sampled_from([130, 1000]))
def test_any_damage_reads_as_it_does_line_by_line(edits, size):
    text = TEXT
    for start, length, put in edits:
        text = text[:start] + put + text[start + length :]
    assert_same(text, size)


@pytest.mark.parametrize("ending", ["\r\n", "\r", "\t\n", "\n\n", "\r\r\n"])
def test_other_line_endings(ending):
    assert_same((TEXT * 3).replace("\n", ending), 200)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_plain_text_is_not_read_line_by_line(ending, monkeypatch):
    monkeypatch.setattr(conllu_runs, "read_batches", lambda *_: ())
    (batch,) = conllu_runs.read_runs([TEXT.replace("\n", ending)], "f", None)
    assert batch.packing.sizes.tolist() == [3, 2, 2]
