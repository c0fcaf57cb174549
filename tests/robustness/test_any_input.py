"""With ``--hypothesis-profile thorough``, each of these tries 10,000 inputs."""

import json
import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import twinarc

from support import assert_nothing_lost, assert_tree, sentences_of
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
def edited_files(draw):
    kind = draw(st.sampled_from(list(SAMPLES)))
    parts = [
        part.encode() for part in re.findall(r"\w+|\W", SAMPLES[kind] * draw(st.integers(1, 2)))
    ]
    for _ in range(draw(st.integers(0, 3))):
        place, length = draw(st.integers(0, len(parts))), draw(st.integers(0, 2))
        new = st.sampled_from([each.encode() for each in AWKWARD] + parts) | st.binary(max_size=2)
        parts[place : place + length] = [draw(new)]
    return kind, b"".join(parts)


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("edited") / "file"


@given(edited_files())
def test_any_file_is_read_or_refused_with_its_line(scratch, file):
    check(*file, scratch)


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
