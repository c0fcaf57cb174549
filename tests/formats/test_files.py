import gzip

import pytest

from twinarc import InputError, UsageError
from twinarc.formats.files import TextFile, open_output, string_blocks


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
    ],
    ids=["latin-1", "utf-16", "not gzip", "cut gzip"],
)
def test_unreadable_bytes_are_explained(tmp_path, data, name, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, data, name)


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


def test_failed_output_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.conllu"
    path.write_text("old")

    def write_and_fail():
        with open_output(path) as stream:
            stream.write(b"new")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_and_fail()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
