import bz2
import gzip
import lzma

import pyarrow
import pytest

from twinarc import InputError, UsageError
from twinarc.formats import files
from twinarc.formats.files import TextFile, string_blocks, write_text


def read(tmp_path, data, name="in.txt", **options):
    (tmp_path / name).write_bytes(data)
    return "".join(TextFile(tmp_path / name, **options).blocks())


@pytest.mark.parametrize(
    ("data", "name", "message"),
    [
        (b"one\r\n" * 5000 + b"caf\xe9\n", "in.txt", r":5001: byte 0xE9 is not UTF-8"),
        ("text".encode("utf-16"), "in.txt", r":1: .*--encoding utf-16"),
        (b"plain text", "in.txt.gz", r":1: not a whole gzip file"),
        (gzip.compress(b"text" * 99)[:-12], "in.txt.gz", r"not a whole gzip file"),
        (lzma.compress(b"text" * 99)[:-30], "in.txt.xz", r"not a whole xz file"),
        (b"plain text", "in.txt.bz2", r"not a whole bzip2 file"),
        (b"plain text", "in.txt.zst", r"not a whole Zstandard file"),
    ],
    ids=["latin-1", "utf-16", "not gzip", "cut gzip", "cut xz", "not bzip2", "not zstd"],
)
def test_unreadable_bytes_are_explained(tmp_path, data, name, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, data, name)


@pytest.mark.parametrize(
    ("ending", "unpack"),
    [
        ("gz", gzip.decompress),
        ("BZ2", bz2.decompress),
        ("xz", lzma.decompress),
        ("zst", lambda data: pyarrow.input_stream(pyarrow.py_buffer(data), "zstd").read()),
    ],
)
def test_each_compression_is_written_and_read_under_any_name(tmp_path, ending, unpack):
    path = tmp_path / f"out.txt.{ending}"
    write_text(["café\n"], path)
    packed = path.read_bytes()
    assert unpack(packed) == "café\n".encode()
    assert read(tmp_path, packed * 2, path.name) == read(tmp_path, packed * 2) == "café\n" * 2


def test_chunks_have_the_text_and_the_errors_of_blocks(tmp_path):
    path, text = tmp_path / "in.txt", "a" * 65535 + "\r\nb\rc\n" * 20_000
    path.write_bytes(text.encode())
    assert "".join(TextFile(path).chunks()) == text
    path.write_bytes(text.encode() + b"\xe9")
    with pytest.raises(InputError, match=":60001: byte 0xE9"):
        list(TextFile(path).chunks())


def test_a_line_s_break_does_not_count_towards_its_limit(monkeypatch):
    monkeypatch.setattr(files, "LINE_CHARACTERS", 4)
    assert list(files.whole_lines(["ab", "cd\r\n", "abcd"])) == ["abcd\r\n", "abcd"]
    with pytest.raises(InputError, match="over the limit"):
        list(files.whole_lines(["ab", "cde\n"]))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_named_encoding_is_used(tmp_path, encoding):
    assert read(tmp_path, "café’s\n".encode(encoding), encoding=encoding) == "café’s\n"


def test_an_unknown_encoding_is_a_wrong_call(tmp_path):
    with pytest.raises(UsageError, match="klingon"):
        read(tmp_path, b"x", encoding="klingon")


def test_long_lines_come_in_parts_that_never_split_a_line_break():
    text = "a" * 65535 + "\r\n" + "b" * 65535 + "\r" + "c" * 70000
    blocks = list(string_blocks(text))
    assert "".join(blocks) == text
    assert [len(block) for block in blocks] == [65537, 65536, 65536, 4464]
