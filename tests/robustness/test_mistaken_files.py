"""Files that would otherwise be parsed as if they were English."""

import io
import random
import tarfile
import zipfile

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
        ('{"id": 1, "text": "Go."}\n', "jsonl"),
        ("<!DOCTYPE html>\n<p>Go.", "html"),
        ("1\n00:00:01,000 --> 00:00:03,000\nGo.\n", "subtitles"),
        ("WEBVTT\n", "subtitles"),
        ("From: a@example.com\nTo: b,\n c\nMIME-Version: 1.0\n\nGo.", "mail"),
        ("Text\tstars\r\nGo.\t1\r\n", "tsv"),
        ('"review id";"text"\n1;Go.', "csv"),
    ],
)
def test_annotation_under_a_text_s_name_is_refused(english, tmp_path, text, kind):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(twinarc.InputError, match=f"--input {kind},"):
        list(english.stream(tmp_path / "a.txt"))


def zipped():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", "Go home.")
    return data.getvalue()


def tarred(mode):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode=mode) as archive:
        archive.addfile(tarfile.TarInfo("a.txt"))
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.pdf", b"%PDF-1.4\n%\xe2\xe3\n", "PDF.*pdftotext"),
        ("a.txt", b"%PDF-1.7\n1 0 obj\n", "PDF"),
        ("a.docx", zipped(), "Word.*pandoc"),
        ("a.xlsx", zipped(), "Excel.*CSV"),
        ("a.csv", zipped(), "ZIP"),
        ("a.zip", zipped(), "ZIP.*Unpack"),
        ("a.doc", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(99), "Word"),
        ("a.rtf", b"{\\rtf1\\ansi Go home.}", "RTF"),
        ("a.mbox", b"From a@example.com Mon Jan  1 10:00:00 2024\n", "mailbox"),
        ("a.ass", b"[Script Info]\n", "subtitles.*ffmpeg"),
        ("a.tex", b"\\documentclass{article}\n", "LaTeX"),
        ("a.tar.gz", tarred("w:gz"), "tar archive.*unpack"),
        ("a.tar.xz", tarred("w:xz"), "tar archive.*unpack"),
        ("a", tarred("w"), "tar archive"),
        ("a.png", b"\x89PNG\r\n\x1a\n" + bytes(range(32)), "PNG|Portable Network"),
        ("a.bin", random.Random(0).randbytes(999), "binary data"),
        ("a", b"PAR1\x15\x04\x15\x00", "--input parquet"),
        ("a.json", b'{"sentences": [\n{"id": "1"}\n]}\n', "twinarc's own JSON"),
        ("a.txt", b'{"sentences": []}\n', "twinarc's own JSON"),
        ("a.json", b'["Go home."]', "JSON, not text"),
        ("a.txt", b'[\n  {"text": "Go."}\n]', "JSON, not text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("options", [{}, {"on_error": print, "encoding": "cp1252"}])
def test_other_formats_are_named(english, tmp_path, name, data, message, options):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(twinarc.InputError, match=message):
        list(english.stream(tmp_path / name, **options))


@pytest.mark.parametrize(
    "text",
    [
        "BMW rose.",
        "MZ said\0 so.",
        "The free way.",
        "[Laughter] Go.",
        "{Name} left.",
        "<3 you",
        "From: Kim\nTo: Lee\n\nGo.",
        "Kim: Hi.\n<p> is a tag.",
        "Hi, text\n",
    ],
)
def test_text_that_opens_like_a_signature_is_text(english, tmp_path, text):
    (tmp_path / "a.txt").write_text(text)
    assert next(english.stream(tmp_path / "a.txt")).text[:2] == text[:2]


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
