import base64
import csv
import hashlib
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import twinarc
from twinarc.model.folder import bundled_models

from support import ROOT, run_twinarc, twinarc_error, twinarc_output

MODEL = ROOT / "tests/promises/format-1/model"
TEXT = "Lima's cats pulled the dog."


def packaged(model, *options):
    return Path(twinarc_output("package", model, *options).strip())


def listed():
    return {model["name"]: model for model in json.loads(twinarc_output("models", "--json"))}


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch):
    """An empty working directory, and a folder that stands for site-packages."""
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "site").mkdir()
    monkeypatch.syspath_prepend(folder)
    return folder


def unpack(wheel, site):
    shutil.unpack_archive(wheel, site, "zip")
    sys.path_importer_cache.pop(str(site), None)


@pytest.mark.parametrize("options", [[], ["--source"]], ids=["wheel", "source"])
def test_pip_installs_a_pack_and_it_loads_by_name(site, options):
    Path(".gitignore").write_text("*.onnx\n")
    pack = packaged(MODEL, "-o", "my packs", "--name", "Toy-1.x", *options)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
    subprocess.run([*pip, "--target", site, pack], check=True)
    assert twinarc.load("Toy-1.x")(TEXT) == twinarc.load(MODEL)(TEXT)
    model = listed()["Toy-1.x"]
    assert (model["installed"], model["bundled"], model["tasks"][0]) == (True, False, "tokens")
    assert "Toy-1.x           pack; " in twinarc_output("models")
    assert "packs are: Toy-1.x." in twinarc_error("info", "toy")


def test_a_wheel_holds_the_model_alone_and_its_version_follows_the_model():
    copy = shutil.copytree(MODEL, Path("copy"))
    (copy / "training").mkdir()
    (copy / "training/run.json").write_text("{}")
    (copy / 'notes, "mine".md').write_text("Trained on my own data.")
    wheel = packaged(copy)
    with zipfile.ZipFile(wheel) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    *rows, (record, _, _) = csv.reader(list(files.values())[-1].decode().splitlines())
    assert [*(row[0] for row in rows), record] == list(files)
    for name, digest, length in rows:
        expected = hashlib.sha256(files[name]).digest(), len(files[name])
        assert (base64.urlsafe_b64decode(digest[len("sha256=") :] + "="), int(length)) == expected
    assert not [name for name in files if "run.json" in name or "notes" in name]
    assert packaged(copy, "-o", "again").read_bytes() == wheel.read_bytes()

    described = json.loads((copy / "model.json").read_bytes())
    described["card"]["licence"] = "Mine\nRequires-Dist: other"
    (copy / "model.json").write_text(json.dumps(described))
    unpack(changed := packaged(copy), Path("site"))
    assert changed != wheel
    (metadata,) = Path("site").glob("*/METADATA")
    assert "\nRequires-Dist" not in metadata.read_text("utf-8").partition("\n\n")[0]
    assert packaged(copy, "--version", "2.10").name.startswith("twinarc_model_format_1-2.10-")


def test_a_folder_to_upload_holds_the_model_and_nothing_private():
    copy = shutil.copytree(MODEL, Path("copy"))
    (copy / "training/labels").mkdir(parents=True)
    for name in ("training/labels/0.conllu", "notes.md", "dev.conllu", "LICENSE"):
        (copy / name).write_text("mine")
    folder = packaged(copy, "--folder")
    added = {path.name for path in folder.rglob("*")} - {path.name for path in MODEL.iterdir()}
    assert added == {"LICENSE", "MODEL_CARD.md", "README.md"}
    assert twinarc.load(folder)(TEXT).to_conllu() == twinarc.load(MODEL)(TEXT).to_conllu()
    assert "exists already" in twinarc_error("package", copy, "--folder", status=2)


def test_a_pack_hides_no_other_model_and_runs_no_code(site):
    unpack(packaged(MODEL), site)
    (site / "twinarc_model_format_1/__init__.py").write_text("raise SystemExit('ran')")
    assert json.loads(twinarc_output("info", "format-1", "--json"))["path"].startswith(str(site))
    shutil.copytree(MODEL, "format-1")
    assert json.loads(twinarc_output("info", "format-1", "--json"))["path"] == "format-1"

    result = run_twinarc("package", MODEL, "--name", "en")
    assert b"still mean the bundled model" in result.stderr
    unpack(result.stdout.decode().strip(), site)
    assert listed()["en"]["bundled"]
    assert json.loads(twinarc_output("info", "en", "--json"))["name"] == "en"


def test_a_pack_that_is_not_installed_gives_its_command():
    assert "no such model" in twinarc_error("info", "big")
    packaged(MODEL, "-o", "packs", "--name", "big", "--source")
    assert "Run: pip install ./packs/big" in twinarc_error("parse", "--model", "big")
    assert listed()["big"]["install"] == "pip install ./packs/big"
    assert "not installed: pip install ./packs/big" in twinarc_output("models")
    again = ["package", MODEL, "-o", "packs", "--name", "big", "--source"]
    assert "exists already" in twinarc_error(*again, status=2)


@pytest.mark.parametrize("name", sorted(p.name for p in ROOT.glob("packs/*/")))
def test_the_projects_own_packs_give_their_command_in_any_folder(name, monkeypatch):
    monkeypatch.setattr("twinarc.model.folder.installed_packs", dict)
    with pytest.raises(twinarc.ModelError, match=f"not installed.*pip install ./packs/{name}`"):
        twinarc.load(name)


@pytest.mark.parametrize("lost", ["", "model.json", "tags.onnx"])
def test_a_damaged_pack_is_named_and_the_others_are_still_listed(site, lost):
    unpack(packaged(MODEL), site)
    (site / "twinarc_model_format_1" / lost).rename("lost")
    models = listed()
    assert (lost or "Install the pack again") in models["format-1"]["error"]
    assert all(models[name]["bytes"] for name in bundled_models())
    assert (lost or "Install the pack again") in twinarc_error("parse", "--model", "format-1")


@pytest.mark.parametrize(
    "option", ["--name=../up", "--name=my model", "--name=français", "--name=", "--version=v1/2"]
)
def test_a_name_or_version_that_pip_cannot_take_is_refused(option):
    assert repr(option.partition("=")[2]) in twinarc_error("package", MODEL, option, status=2)
    assert not Path("dist").exists()
