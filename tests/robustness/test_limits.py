"""At and past each stated limit, in a process that may take 2 GB."""

import gzip
import resource

import pytest

from twinarc import InputError
from twinarc.formats.limits import LINE_CHARACTERS, NESTING, SENTENCE_LINES
from twinarc.formats.text import read_lines

from support import assert_tree, sentences_of, twinarc_error, twinarc_output


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9, 2 * 10**9))


def nested(depth):
    return f'{{"id": 1, "input": "x", "note": {"[" * depth}{"]" * depth}}}\n'


def numbered(row, count):
    return (f"{number}\t{row}\n" for number in range(1, count + 1))


@pytest.mark.parametrize(
    ("name", "parts", "message"),
    [
        ("a.mrp", [nested(NESTING)], "nested more than 100"),
        ("a.mrp", [nested(10**6)], "nested more than 100"),
        ("a.xml", ["<a>" * 10**6], "nested more than 100"),
        ("a.conllu", numbered("x" + "\t_" * 8, 3001), "3,001 words is over the limit"),
        ("a.conllu", numbered("x" + "\t_" * 8, SENTENCE_LINES + 1), "100,000 lines"),
        ("a.sdp", numbered("x\tx\tX", SENTENCE_LINES + 1), "100,000 lines"),
        ("a.conllu", ["x" * (LINE_CHARACTERS // 50)] * 51, "50,000,000 characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_past_a_limit_the_refusal_names_it(tmp_path, name, parts, message):
    path = tmp_path / f"{name}.gz"
    with gzip.open(path, "wt", compresslevel=1) as file:
        file.writelines(parts)
    said = twinarc_error("parse", path, preexec_fn=capped)
    assert said.startswith(f"{path}:1: ")
    assert message in said


def test_too_many_trees_are_a_wrong_call():
    assert "limit of 1,000" in twinarc_error("parse", "--k-best", 10**9, stdin="Go.", status=2)


def test_nesting_up_to_the_limit_is_read():
    (sentence,) = sentences_of(twinarc_output("parse", "--input", "mrp", stdin=nested(NESTING - 1)))
    assert sentence.root.form == "x"


@pytest.mark.parametrize("line_break", ["", "\n", "\r\n"])
def test_a_line_exactly_at_the_limit_is_read(line_break):
    assert len(list(read_lines(["x" * 200_000 + line_break]))) == 1
    with pytest.raises(InputError, match="200,001 characters"):
        list(read_lines(["x" * 200_001 + line_break]))


def test_2000_given_words_are_one_tree():
    text = "the cat saw a dog in the park , and " * 200
    printed = twinarc_output("parse", "--input", "tokens", stdin=text, preexec_fn=capped)
    (sentence,) = sentences_of(printed)
    assert len(sentence.words) == 2000
    assert_tree(sentence)


def test_raw_text_is_never_refused_for_its_shape():
    data = "aGVsbG8x" * 40_000
    text = "cats and dogs " * 400 + data + " and birds"
    sentences = sentences_of(twinarc_output("parse", stdin=text, preexec_fn=capped))
    assert [word.form for sentence in sentences for word in sentence.words] == text.split()
    assert len(sentences) > 4
