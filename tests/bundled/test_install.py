"""The plain install, from a wheel and from git with no compiler and the oldest dependencies."""

import platform
import shutil
import subprocess
import sys
import tomllib
import venv

import pytest

from support import ROOT, sentences_of


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    venv.create(folder, with_pip=True)
    return folder / "bin"


def wheel(folder):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "-o", folder, ROOT], check=True)
    (built,) = folder.glob("*.whl")
    assert built.stat().st_size <= 65_000_000
    return built


def git_url(_):
    if not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    return f"git+{ROOT.as_uri()}"


def oldest():
    if sys.version_info >= (3, 13):
        return []  # they have no wheels
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    return [requirement.partition(",")[0].replace(">=", "==") for requirement in declared]


@pytest.mark.parametrize(
    ("source", "pins", "compiler"), [(wheel, [], "cc"), (git_url, oldest(), "false")]
)
@pytest.mark.slow
def test_it_parses_without_torch(scripts, source, pins, compiler, tmp_path, monkeypatch):
    monkeypatch.setenv("CC", compiler)
    for name in ("TWINARC_KERNELS", "PYTHONPATH"):  # either would hide what pip installed
        monkeypatch.delenv(name, raising=False)

    def run(name, *arguments, text=""):
        return subprocess.check_output(
            [scripts / name, *arguments], input=text, text=True, cwd=tmp_path
        )

    run("pip", "uninstall", "--yes", "twinarc")
    run("pip", "install", source(tmp_path), *pins)

    assert "torch" not in run("pip", "list")
    can_compile = shutil.which(compiler) and compiler != "false"
    has_kernels = can_compile and (sys.platform, platform.machine()) == ("linux", "x86_64")
    assert ("kernels: onnx" not in run("twinarc", "--version")) == bool(has_kernels)
    output = run("twinarc", "parse", text="She gave me the book. I didn't read it.")
    assert [sentence.root.lemma for sentence in sentences_of(output)] == ["give", "read"]
