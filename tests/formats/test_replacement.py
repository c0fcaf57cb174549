import errno
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from twinarc import InputError
from twinarc.formats import replacement
from twinarc.formats.files import open_output, write_text


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir()}


def test_failed_output_leaves_the_old_file(tmp_path):
    (path := tmp_path / "out.conllu").write_text("old")

    def write_and_fail():
        with open_output(path) as stream:
            stream.write(b"new")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_and_fail()
    assert contents(tmp_path) == {"out.conllu": "old"}


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o400])
def test_the_temporary_file_of_a_private_output_is_private(tmp_path, mode):
    (path := tmp_path / "out.conllu").touch(mode)
    with open_output(path):
        (partial,) = tmp_path.glob(".*.partial")
        assert stat.S_IMODE(partial.stat().st_mode) == 0o600
    assert stat.S_IMODE(path.stat().st_mode) == mode


def test_a_new_output_has_the_usual_mode_and_may_have_the_longest_name(tmp_path):
    write_text(["new"], path := tmp_path / ("a" * 255))
    (tmp_path / "usual").touch()
    assert path.stat().st_mode == (tmp_path / "usual").stat().st_mode


def refuse(*_):
    raise PermissionError(errno.EACCES, "Access is denied")


def test_a_result_is_kept_beside_an_output_that_cannot_be_replaced(tmp_path, monkeypatch):
    (path := tmp_path / "my.words.csv").write_text("old")
    monkeypatch.setattr(Path, "replace", refuse)
    for number in "23":
        with pytest.raises(InputError, match=rf"Access is denied.*my\.words\.{number}\.csv"):
            write_text([number], path)
    assert contents(tmp_path) == {path.name: "old", "my.words.2.csv": "2", "my.words.3.csv": "3"}


def test_a_result_that_cannot_be_renamed_at_all_is_still_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "replace", refuse)
    monkeypatch.setattr(Path, "rename", refuse)
    with pytest.raises(InputError, match=r"\.partial\. Move it"):
        write_text(["new"], tmp_path / "words.csv")
    assert list(contents(tmp_path).values()) == ["new"]


def test_a_file_system_with_no_modes_costs_no_result(tmp_path, monkeypatch):
    (path := tmp_path / "out").write_text("old")
    monkeypatch.setattr(Path, "chmod", refuse)
    write_text(["new"], path)
    assert contents(tmp_path) == {"out": "new"}


def test_a_killed_job_s_file_is_removed_and_a_running_job_s_is_not(tmp_path):
    job = (
        "import sys; from twinarc.formats.files import open_output\n"
        "with open_output(sys.argv[1]): print(flush=True); sys.stdin.read()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    (tmp_path / ".mine.1.partial").write_text("mine")
    with subprocess.Popen([sys.executable, "-c", job, tmp_path / "a"], **pipes) as process:
        process.stdout.readline()
        write_text(["a"], tmp_path / "a")
        assert len(os.listdir(tmp_path)) == 3
        process.kill()
    write_text(["b"], tmp_path / "b")
    assert contents(tmp_path) == {".mine.1.partial": "mine", "a": "a", "b": "b"}


def test_another_machine_s_file_is_removed_only_for_the_same_output(tmp_path, monkeypatch):
    monkeypatch.setattr(replacement, "_host", lambda: "11111111")
    for name in "ab":
        (tmp_path / f".{name}.twinarc-22222222-00000000.partial").touch()
    write_text([], tmp_path / "a")
    assert sorted(os.listdir(tmp_path)) == [".b.twinarc-22222222-00000000.partial", "a"]
