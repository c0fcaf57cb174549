import pytest

import twinarc
from twinarc.runtime.parser import MAX_SENTENCE_WORDS

from support import command, rows, sentences_of
from support.readers import SAMPLES

GOOD = rows("1 Go", "2 home")


def test_the_command_reports_each_writes_the_rest_and_counts(tmp_path):
    path, out = tmp_path / "in.conllu", tmp_path / "out.conllu"
    bad = [rows("1 a", "3 b", "4 c"), rows("1 a _ _ _ _ 1"), rows("1 a", "2 caf\udce9")]
    text = GOOD + GOOD.join(bad) + GOOD + "# nothing follows\n"
    path.write_bytes(text.encode(errors="surrogateescape"))
    result = command("twinarc", "parse", path, "--keep", "--on-error", "skip", "-o", out)
    assert result.returncode == 0
    *reports, count = result.stderr.decode().splitlines()
    assert [line.removeprefix(str(path)).split(":")[1] for line in reports] == "5 11 16 22".split()
    assert "--encoding" in reports[2]
    assert count == "Skipped 4 bad sentences."
    assert [sentence.root.form for sentence in sentences_of(out.read_text())] == ["Go"] * 4


@pytest.mark.parametrize(
    ("kind", "bad"),
    [
        ("conllx", b"1\tx\n\n"),
        ("sdp", b"#2\n1\tx\tx\tX\t?\t-\t_\n\n"),
        ("sdp", b"#2\n1\t\xe9\tx\tX\t+\t-\t_\n\n"),
        ("mrp", b'{"id": 2}\n'),
        ("mrp", b'{"id": 2, "input": "\xe9"}\n'),
        ("text", b"\nCaf\xe9 au lait.\n\n"),
        ("lines", b"x" * 200_001 + b"\n"),
        ("tokens", b"x " * (MAX_SENTENCE_WORDS + 1) + b"\n"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_format_goes_on_after_a_bad_sentence(english, tmp_path, kind, bad):
    good, path, errors = SAMPLES[kind].encode(), tmp_path / "input", []
    path.write_bytes(good + bad + good)
    with pytest.raises(twinarc.InputError):
        list(english.stream(path, input=kind))
    found = [s.text for s in english.stream(path, input=kind, on_error=errors.append)]
    assert found == [s.text for s in english(good.decode(), input=kind).sentences] * 2
    assert [error.line - good.count(b"\n") for error in errors] in ([1], [2])


def test_a_bad_passage_leaves_the_others(english, tmp_path):
    for name, text in (("a", "<root>"), ("b", SAMPLES["ucca-xml"]), ("c", "<root/>")):
        (tmp_path / f"{name}.xml").write_text(text)
    errors = []
    assert [s.text for s in english.stream(tmp_path, on_error=errors.append)] == ["Go"]
    assert [error.source[-5:] for error in errors] == ["a.xml", "c.xml"]


def test_a_file_in_another_encoding_is_not_skipped_line_by_line(english, tmp_path):
    (tmp_path / "wide.txt").write_text("Go home.\nNow.", "utf-16")
    with pytest.raises(twinarc.InputError, match="UTF-16"):
        list(english.stream(tmp_path / "wide.txt", on_error=print))


def test_pipe_keeps_a_document_for_each_input(english):
    errors = []
    documents = english.pipe([GOOD, "1 bad", GOOD], input="conllu", on_error=errors.append)
    assert [len(document.sentences) for document in documents] == [1, 0, 1]
    assert len(errors) == 1
