"""The example script, and the worked example, whose files and output the manual shows."""

import csv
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


PAGE = (ROOT / "docs/reviews.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def tables():
    """Each of the page's tables, as a dict for each row."""
    for table in re.findall(r"(?:^\|.*\n)+", PAGE, re.MULTILINE):
        names, _, *rows = (map(str.strip, line.split("|")[1:-1]) for line in table.splitlines())
        names = list(names)
        yield [dict(zip(names, row, strict=True)) for row in rows]


@pytest.fixture
def reviews(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("reviews.csv").write_text(blocks("csv")[0])


def run(code):
    Path("script.py").write_text(code)
    return runpy.run_path("script.py")


def run_commands(block):
    """The commands print what the block shows. Returns the last one's arguments."""
    lines = block.splitlines(keepends=True)
    commands = [shlex.split(line)[2:] for line in lines if line.startswith("$")]
    output = "".join(twinarc_output(*command) for command in commands)
    assert output == "".join(line for line in lines if not line.startswith("$"))
    return commands[-1]


def test_reviews_give_the_manuals_tables_which_join_to_them(reviews):
    for block, shown in zip(blocks("console")[:-1], tables(), strict=True):
        with open(run_commands(block)[-1], newline="", encoding="utf-8") as file:
            assert [{name: row[name] for name in shown[0]} for row in csv.DictReader(file)] == shown
    pytest.importorskip("pandas")
    code = blocks("python")[0]
    assert f"# {run(code)['denied']}" in code


def test_reviews_in_a_data_frame(reviews):
    pytest.importorskip("pandas")
    table = run(blocks("python")[1])["table"]
    assert table[table["negated"]]["stars"].tolist() == [1, 2]


def test_reviews_are_parsed_once_and_searched(reviews):
    run_commands(blocks("console")[-1])
