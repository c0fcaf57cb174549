import re

import pytest

from twinarc import InputError, UsageError
from twinarc.settings.training import Settings, flattened, load_settings

from support import ROOT


def test_each_source_overrides_the_one_before(tmp_path):
    config = tmp_path / "mine.toml"
    config.write_bytes(b"\xef\xbb\xbf[tree]\r\nlayers = 4\r\n[training]\r\nepochs = 2\r\n")
    found = load_settings("english", config, ["tree.layers=5", "tasks=tags, tree", "card.name=7"])
    assert found.encoder.name == "sentence-transformers/all-MiniLM-L6-v2"
    assert (found.training.epochs, found.tree.layers) == (2, 5)
    assert (found.tasks, found.card.name) == (("tags", "tree"), "7")


def test_the_default_is_multilingual():
    assert load_settings("default") == load_settings()
    assert load_settings().encoder.name.endswith("paraphrase-multilingual-MiniLM-L12-v2")
    assert load_settings("default") == Settings()


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("tree.layer=2", "Did you mean tree.layers"),
        ("epochs=2", "Did you mean training.epochs"),
        ("tree.layers=0", "tree.layers cannot be 0"),
        ("tree.layers=many", "cannot be 'many'"),
        ("training.rate=nan", "training.rate cannot be"),
        ("tree.decoder=greedy", "tree.decoder cannot be"),
        ("tree.layers", "KEY=VALUE"),
        ("graph.multi_level=true", "reader.lstm_layers"),
        ("encoder.name=", "reader.word_width"),
    ],
)
def test_bad_overrides_are_wrong_calls(override, message):
    with pytest.raises(UsageError, match=message):
        load_settings(overrides=[override])


@pytest.mark.parametrize(
    ("text", "message"),
    [("[tree]\nlayer = 2", r"bad\.toml: no setting"), ("seed = 1\n[tree\n", r"bad\.toml.*line 2")],
)
def test_a_bad_file_is_named(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_settings(config=tmp_path / "bad.toml")


def test_the_manual_lists_every_setting():
    manual = "".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    assert set(flattened(Settings())) - set(re.findall(r"`([a-z_.]+)`", manual)) == set()
