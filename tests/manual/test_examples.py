"""The examples of today's manual, and of the released one, run as they are printed."""

import ast
import re
import tomllib
from itertools import pairwise
from pathlib import Path

import pytest
import typer

import twinarc
from twinarc.cli.main import application
from twinarc.experiments.grid import cells, read_grid
from twinarc.model.folder import ModelFolder
from twinarc.settings.training import load_settings

from support import twinarc_output
from support.pages import PAGES, is_released

# These take minutes, never end, or need a cluster or the Hub. Their arguments are still checked.
CANNOT_RUN = re.compile(
    r"twinarc (train|distill|export|experiment|serve)|--ray|owner/name|://"
    r"|--model runs/(mix|sdp)"  # models of graphs that no bundled one has
)
COMMANDS = {  # one that the two manuals share is run once, as today's
    command.line: pytest.param(page, command, id=f"{page.name}: {command.line[:60]}")
    for page in reversed(PAGES)
    for command in page.commands()
}
SCRIPTS = {
    tuple(page.blocks("python")): pytest.param(page, id=page.name)
    for page in reversed(PAGES)
    if page.blocks("python") and page.name != "reviews.md"  # which test_reviews.py runs
}


@pytest.fixture(scope="module")
def command_line():
    return typer.main.get_command(application())


def value_of(option, arguments):
    return next((value for name, value in pairwise(arguments) if name == option), None)


def without_figures(text):
    """A confidence may differ in its last digit between processors."""
    return re.sub(r"[01]\.[0-9]+", "", text).rstrip()


@pytest.mark.parametrize(("page", "command"), COMMANDS.values())
def test_command(page, command, command_line, provide):
    if CANNOT_RUN.search(command.line):
        for name, *arguments in command.calls:
            check_arguments(command_line.commands[name], arguments)
        return
    output, reads_samples = command.stdin, False
    for call in command.calls:
        call = [word.replace("*", "a") if word.startswith("*.") else word for word in call]
        provide(word for option, word in pairwise(call) if option not in ("-o", "--out"))
        reads_samples |= any(Path().iterdir())
        if value_of("--model", call) == "fr":  # the pack of the reader's own model
            Path("fr").symlink_to(ModelFolder.open("en-fast").path)
        output = twinarc_output(*call, stdin=output)
        if written := value_of("-o", call):
            assert Path(written).stat().st_size
    if not (reads_samples or is_released(page)):
        shown = [without_figures(line) for line in command.shown if "…" not in line]
        printed = list(map(without_figures, output.splitlines()))
        assert [line for line in shown if line not in printed] == []


def check_arguments(command, arguments):
    if arguments[:1] == ["…"]:
        arguments = ["--train", "a.conllu", "--out", "a", *arguments[1:]]
    given = command.make_context(command.name, list(arguments)).params
    if "overrides" in given:
        load_settings(given.get("preset"), None, given["overrides"] or ())


def test_a_wrong_option_or_setting_is_noticed(command_line):
    train = command_line.commands["train"]
    with pytest.raises(Exception, match="No such option"):
        check_arguments(train, ["…", "--epochs", "2"])
    with pytest.raises(twinarc.UsageError, match="no setting"):
        check_arguments(train, ["…", "--set", "training.epoch=2"])


@pytest.mark.parametrize("page", SCRIPTS.values())
def test_python(page, provide, capsys):
    """A page's blocks run in order, as one script. A comment after ``print`` is its output."""
    names = {"twinarc": twinarc, "__name__": "__main__"}
    for code in page.blocks("python"):
        tree = ast.parse(code)
        if "import ray" in code:  # tests/integrations/ray runs the same calls
            tree.body = [line for line in tree.body if isinstance(line, ast.ImportFrom)]
        if "pandas." in code:
            names["pandas"] = pytest.importorskip("pandas")
        if 'spacy.load("saved"' in code:
            names["nlp"].to_disk("saved")
        provide(re.findall(r'"([^"\n]+)"', code))
        exec(compile(tree, page.name, "exec"), names)
        printed = capsys.readouterr().out
        shown = re.findall(r"^ *print\(.*\)(?:  # (?=[\[({])|\n# )(.*)", code, re.MULTILINE)
        assert is_released(page) or [line for line in shown if line not in printed] == []


@pytest.mark.parametrize("page", [page for page in PAGES if page.blocks("toml")], ids=str)
def test_toml(page, tmp_path):
    path = tmp_path / "example.toml"
    for code in page.blocks("toml"):
        path.write_text(code, "utf-8")
        keys = tomllib.loads(code).keys()
        if "variants" in keys:
            grid = read_grid(str(path))
            assert list(cells(grid, list(grid.data)))
        elif "abbreviations" in keys:
            twinarc.load("en-fast", exceptions=path)
        elif keys & {"encoder", "training"}:
            assert load_settings(None, str(path), ()) != load_settings(None, None, ())
