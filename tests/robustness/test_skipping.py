import pytest

import twinarc
from twinarc.engine.request import MAX_SENTENCE_WORDS

from support import ROOT, assert_nothing_lost, rows, run_twinarc, sentences_of, twinarc_error
from support.readers import SAMPLES

FORMAT_1 = ROOT / "tests/promises/format-1/model"
GOOD = rows("1 Go", "2 home")


def test_the_command_reports_each_writes_the_rest_and_counts(tmp_path):
    path, out = tmp_path / "in.conllu", tmp_path / "out.conllu"
    bad = [rows("1 a", "3 b", "4 c"), rows("1 a _ _ _ _ 1"), rows("1 a", "2 caf\udce9")]
    text = GOOD + GOOD.join(bad) + GOOD + "# nothing follows\n"
    path.write_bytes(text.encode(errors="surrogateescape"))
    result = run_twinarc("parse", path, "--keep", "--on-error", "skip", "-o", out)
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


@pytest.mark.parametrize("opening", [[], ["# sent_id = 2"], ["1-2 Gohome"]])
def test_a_missing_blank_line_costs_one_sentence(english, opening):
    errors, text = [], rows("1 a", "2 b", *opening, "1 Go", "2 home")
    found = english(text, input="conllu", on_error=errors.append).sentences
    assert found == english(rows(*opening, "1 Go", "2 home"), input="conllu").sentences
    assert len(errors) == 1


def test_empty_graphs_and_bad_word_lists_are_skipped(english):
    errors = []
    graphs = '{"id": 1, "input": " "}\n{"id": 2, "input": "Go"}\n'
    assert len(english(graphs, input="mrp", on_error=errors.append).sentences) == 1
    assert_nothing_lost("Go", english([[], ["a "], ["Go"]], on_error=errors.append))
    assert len(errors) == 3


def test_a_graph_that_the_output_cannot_hold_is_skipped():
    options = ("--model", FORMAT_1, "--input", "lines", "--output", "ucca-xml")
    # In raw text a control character only separates words, so XML can hold the first sentence.
    text = "The \x1b cat.\nThe \uffff cat.\nThe dog pulled.\n"
    result = run_twinarc("parse", *options, "--on-error", "skip", stdin=text)
    assert result.stdout.count(b"<root") == 2
    assert result.stderr.endswith(b"Skipped 1 bad sentence.\n")


@pytest.mark.parametrize(
    ("name", "text"), [("a.conllu", GOOD.replace("\t", " ") * 2), ("a.xml", "<passages><root")]
)
def test_a_wholly_bad_file_fails_and_leaves_the_old_output(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    (out := tmp_path / "out.conllu").write_text("earlier")
    twinarc_error("parse", tmp_path / name, "--on-error", "skip", "-o", out)
    assert out.read_text() == "earlier"
