"""Every row of the shared table of awkward inputs."""

import csv
import json
import unicodedata

import pytest

from support import (
    SHARED,
    assert_tree,
    cells,
    needs_shared,
    sentences_of,
    twinarc_error,
    twinarc_output,
)

CASES = SHARED / "cases"
pytestmark = needs_shared

LENGTHS = {
    "long-sentence.tok": [4, 707, 4],
    "invisible-tokens.conllu": [6, 7, 1],
    "round-trip.conllu": [7, 7],
    "empty-nodes.conllu": [7],
    "words-with-spaces.conllu": [6, 6],
    "reserved-tokens.tok": [7, 8, 11, 13, 1],
    "crlf-bom.conllu": [6, 4],
    "no-final-blank-line.conllu": [5, 6],
    "unseen-labels.conllu": [5],
}
WHOLE_TOKENS = {
    "urls.txt": [
        "https://example.org/bus/times.html?line=4&day=mon#late",
        "desk@example.com",
        "example.net",
    ],
}
UNBROKEN = {"emoji.txt": ["👍🏽", "👩\u200d🍳", "🇮🇸", "❤️"]}


def cases(expect):
    if not CASES.is_dir():
        return []
    with (CASES / "cases.tsv").open(encoding="utf-8") as file:
        found = [row for row in csv.DictReader(file, delimiter="\t") if row["expect"] == expect]
    return [pytest.param(row, id=row["file"]) for row in found]


def unpredicted(conllu):
    """Every line, less the cells that the parser fills."""
    table = [line.split("\t") for line in conllu.splitlines() if line]
    return [cells[:2] + cells[9:] if cells[0].isdigit() else cells for cells in table]


@pytest.mark.parametrize("case", cases("parse"))
def test_parsed(case):
    name, kind = case["file"], case["input"]
    given = (CASES / name).read_bytes().decode("utf-8-sig")
    output = twinarc_output("parse", CASES / name, "--input", kind)
    sentences = sentences_of(output)

    assert output.endswith("\n\n")
    assert not set(output) & set("\r\ufeff\u2028")
    for sentence in sentences:
        assert_tree(sentence)
    if name in LENGTHS:
        assert [len(sentence.words) for sentence in sentences] == LENGTHS[name]
    if kind == "conllu":
        assert unpredicted(output) == unpredicted(given)
    elif kind == "tokens":
        forms = [[word.form for word in sentence.words] for sentence in sentences]
        assert forms == [line.split() for line in given.splitlines()]
    else:
        assert_text_case(name, given, sentences)


def assert_text_case(name, given, sentences):
    described = json.loads(twinarc_output("parse", CASES / name, "--output", "json"))
    tokens = [token for sentence in described["sentences"] for token in sentence["tokens"]]
    forms = [token["form"] for token in tokens]
    assert [given[slice(*token["span"])] for token in tokens] == forms
    assert "".join(forms) == "".join(given.split())
    assert [token.form for sentence in sentences for token in sentence.tokens] == [
        unicodedata.normalize("NFC", form) for form in forms
    ]
    assert not any(unicodedata.combining(form[0]) for form in forms)
    assert set(forms) >= set(WHOLE_TOKENS.get(name, []))
    assert all(any(cluster in form for form in forms) for cluster in UNBROKEN.get(name, []))


@pytest.mark.parametrize("case", cases("refuse"))
def test_refused(case):
    path = CASES / case["file"]
    assert twinarc_error("parse", path, "--input", case["input"]).startswith(
        f"{path}:{case['line']}: "
    )


@pytest.mark.parametrize("batch_size", [1, 3, 256])
def test_a_repeated_sentence_parses_as_it_does_alone(english, batch_size):
    path = CASES / "batch-mix.tok"
    alone = english(path.read_text().splitlines()[0], input="tokens").sentences[0]
    found = sentences_of(
        twinarc_output("parse", path, "--input", "tokens", "--batch-size", batch_size)
    )
    assert [cells(found[index].words) for index in (0, 2, 4, 7)] == [cells(alone.words)] * 4
