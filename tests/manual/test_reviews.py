"""The example script, and the worked example, whose files and output the manual shows."""

import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from support import ROOT, twinarc_output


def test_who_did_what():
    script = [sys.executable, ROOT / "examples/who_did_what.py"]
    text = "The old dog chased two cats. Bob did not eat the cake."
    output = subprocess.check_output(script, input=text, text=True)
    assert output == "The old dog\tchase\ttwo cats\nBob\tnot eat\tthe cake\n"


def blocks(language):
    page = (ROOT / "docs/reviews.md").read_text("utf-8")
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


@pytest.fixture
def reviews(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("reviews.csv").write_text(blocks("csv")[0])


def run(code):
    Path("script.py").write_text(code)
    return runpy.run_path("script.py")


def test_reviews_give_the_manuals_table(reviews):
    run(blocks("python")[0])
    assert Path("who-did-what.csv").read_text("utf-8-sig") == blocks("csv")[1]


def test_reviews_in_a_data_frame(reviews):
    pytest.importorskip("pandas")
    table = run(blocks("python")[1])["table"]
    assert table[table["negated"]]["stars"].tolist() == [1, 2]


def test_reviews_are_parsed_once_and_searched(reviews):
    lines = blocks("console")[0].splitlines(keepends=True)
    commands = [shlex.split(line)[2:] for line in lines if line.startswith("$")]
    output = "".join(twinarc_output(*command) for command in commands)
    assert output == "".join(line for line in lines if not line.startswith("$"))
