"""Windows, as its documentation describes it. None of this runs there."""

import errno
import sys
from importlib import import_module
from types import SimpleNamespace

import pytest
import typer

from twinarc.cli import windows

main = import_module("twinarc.cli.main")


@pytest.fixture
def run_on_windows(monkeypatch, tmp_path):
    """Run a function as a command, with its arguments where the real ones are."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(windows, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(typer.core, "os", SimpleNamespace(**vars(typer.core.os) | {"name": "nt"}))

    def run(function, *arguments):
        app = typer.Typer(add_completion=False)
        app.callback()(lambda: None)
        app.command("do")(function)
        monkeypatch.setattr(main, "application", lambda _: app)
        monkeypatch.setattr(sys, "argv", ["twinarc", "do", *arguments])
        return main.run()

    return run


@pytest.mark.parametrize("typed", ["%HOME% or $HOME", "*", "?.txt", "~/ is home"])
def test_paths_are_expanded_and_text_is_not(run_on_windows, tmp_path, monkeypatch, typed):
    monkeypatch.setenv("HOME", "/home/me")
    for name in ("a.txt", "b.txt", "[a].txt"):
        (tmp_path / name).touch()
    got = []

    def command(request: str, files: list[str], text: str = "", out: str = "", limit: int = 1):
        got.extend([request, files, text, out, limit])

    files = ["?.txt", "[a].txt", "*.none"]
    assert run_on_windows(command, typed, *files, "--text", typed, "--out", "~/o") == 0
    assert got == [typed, ["a.txt", "b.txt", "[a].txt", "*.none"], typed, "/home/me/o", 1]


@pytest.mark.parametrize(("file", "message"), [(None, ""), ("a?", "a?: Invalid argument\n")])
def test_a_closed_pipe_is_quiet_and_a_bad_name_is_not(run_on_windows, capsys, file, message):
    def command():
        raise OSError(errno.EINVAL, "Invalid argument", file)

    assert run_on_windows(command) == 1
    assert capsys.readouterr().err == message
