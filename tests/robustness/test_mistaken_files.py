"""Files that would otherwise be parsed as if they were English."""

import pytest

import twinarc

from support import rows
from support.readers import SAMPLES


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("\n\n" + rows("1 Go"), "conllu"),
        (rows("# generator = another parser", "1 Go"), "conllu"),
        (SAMPLES["mrp"].replace(" ", ""), "mrp"),
        ("#1\n1\tGo\tgo\tVB\t+\t-\n", "sdp"),
        ('<?xml version="1.0"?>\n' + SAMPLES["ucca-xml"], "ucca-xml"),
    ],
)
def test_annotation_under_a_text_s_name_is_refused(english, tmp_path, text, kind):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(twinarc.InputError, match=f"--input {kind},"):
        list(english.stream(tmp_path / "a.txt"))


def test_text_may_open_with_a_heading(english, tmp_path):
    (tmp_path / "a.txt").write_text("\n# Notes\n\nGo home.\n")
    assert [s.text for s in english.stream(tmp_path / "a.txt")] == ["# Notes", "Go home."]


@pytest.mark.parametrize(
    ("saved", "named", "advice"),
    [
        ("utf-16-le", "utf-8", "utf-16-le"),
        ("utf-16-be", "utf-8", "utf-16-be"),
        ("utf-16", "cp1252", "utf-16"),
        ("utf-8-sig", "cp1252", "byte-order mark"),
    ],
)
def test_another_encoding_is_named(english, tmp_path, saved, named, advice):
    (tmp_path / "a.txt").write_text("Go home.", saved)
    with pytest.raises(twinarc.InputError, match=advice):
        list(english.stream(tmp_path / "a.txt", encoding=named))


def test_xml_takes_the_named_encoding(tmp_path):
    (tmp_path / "a.xml").write_text(SAMPLES["ucca-xml"].replace("Go", "Café"), "cp1252")
    assert twinarc.read(tmp_path / "a.xml", encoding="cp1252").sentences[0].text == "Café"
    with pytest.raises(twinarc.InputError, match="--encoding"):
        twinarc.read(tmp_path / "a.xml")
