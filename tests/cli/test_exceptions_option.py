"""``--exceptions`` reaches the parser in each command that parses on the way to something else."""

import json

import pytest

from support import rows, twinarc_error, twinarc_output

TEXT = "We like this/that, too."
EXCEPTIONS = 'tokens = ["this/that,"]\n[lemmas]\nlike = "fancy"\n'


@pytest.fixture
def flags(tmp_path):
    (tmp_path / "own.toml").write_text(EXCEPTIONS)
    return ["--exceptions", tmp_path / "own.toml", "--threads=1"]


def test_show(flags):
    assert " 3 this/that, " in twinarc_output("show", "--text", TEXT, *flags)


def test_select(flags):
    assert "\tlike\tfancy\t" in twinarc_output("select", "-", "--top=1", *flags, stdin=TEXT)


def test_search(flags):
    request = "pattern { V [lemma=fancy] }"
    assert twinarc_output("search", request, "--count", *flags, stdin=TEXT) == "1\n"


def test_evaluate(flags, tmp_path):
    gold = tmp_path / "gold.conllu"
    gold.write_text(rows("1 like fancy VERB _ _ 0 root"))
    scores = json.loads(twinarc_output("evaluate", gold, "-m", "en", "--json", *flags))
    assert scores["Lemmas"]["f1"] == 100
    assert "goes with --model" in twinarc_error("evaluate", gold, gold, *flags, status=2)
