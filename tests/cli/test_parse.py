import gzip
import json
import os
import subprocess
import sys

import pytest

from support import assert_valid_ud, rows, sentences_of, twinarc_error, twinarc_output

TEXT = "The dogs pulled du cat. Lima's café followed!\n"


def test_standard_input_to_conllu_in_any_locale(toy_model, toy_parser, tmp_path):
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    output = twinarc_output("parse", "--model", toy_model, stdin=TEXT, env=ascii_only)
    assert output == toy_parser(TEXT).to_conllu()
    assert_valid_ud(output, tmp_path)


def test_files_in_and_out_may_be_gzipped(toy_model, toy_parser, tmp_path):
    source, target = tmp_path / "my text.TXT.gz", tmp_path / "out.json.gz"
    source.write_bytes(gzip.compress(TEXT.encode()))
    assert twinarc_output("parse", source, "--model", toy_model, "-o", target) == ""
    assert gzip.decompress(target.read_bytes()).decode() == toy_parser(TEXT).to_json()


def test_several_files_are_marked_and_keep_ids_unique(toy_model, tmp_path):
    for name in ("a b.txt", "c.txt"):
        (tmp_path / name).write_text(TEXT, "utf-8")
    output = twinarc_output("parse", "a b.txt", "c.txt", "--model", toy_model, cwd=tmp_path)
    assert [(s.id, s.comment("newdoc id")) for s in sentences_of(output)] == [
        ("1", "a␣b.txt"),
        ("2", None),
        ("3", "c.txt"),
        ("4", None),
    ]
    assert_valid_ud(output, tmp_path)


def test_tasks_and_json(toy_model):
    arguments = ["--input", "tokens", "--tasks", "tags", "--output", "json"]
    output = twinarc_output("parse", "--model", toy_model, *arguments, stdin="The cats pulled .")
    word = json.loads(output)["sentences"][0]["words"][1]
    assert (word["upos"], word["lemma"], word["head"]) == ("NOUN", None, None)


def test_empty_input_is_no_error(toy_model):
    assert twinarc_output("parse", "--model", toy_model, stdin=" \n") == ""


@pytest.mark.parametrize(
    ("arguments", "stdin", "status", "message"),
    [
        (["missing.txt"], b"", 1, "missing.txt: no such file"),
        (["."], b"", 1, ".: a folder with no files"),
        ([], b"ok\n\xff", 1, "<stdin>:2: byte 0xFF"),
        ([], rows("1 a"), 1, "<stdin>:1: this does not look like text. Say --input conllu"),
        ([], "# newpar\n" + rows("1 a"), 1, "Say --input conllu"),
        (["-o", "."], b"a", 2, "is a folder"),
        (["--input", "conllu"], b"a", 1, "<stdin>:1: 1 column instead"),
        (["-o", "nowhere/out"], b"a", 1, "nowhere/out: cannot write"),
        (["--model", "nowhere"], b"a", 1, "nowhere: no such model"),
        (["--tasks", "ner"], b"a", 2, "no task 'ner'"),
        (["--threads", "0"], b"a", 2, "--threads"),
        (["--input", "pdf"], b"a", 2, "--input"),
    ],
)
def test_errors(toy_model, tmp_path, arguments, stdin, status, message):
    options = {"stdin": stdin, "status": status, "cwd": tmp_path}
    assert message in twinarc_error("parse", "--model", toy_model, *arguments, **options)


def test_the_input_is_never_overwritten(toy_model, tmp_path):
    path = tmp_path / "only-copy.txt"
    path.write_text(TEXT, "utf-8")
    twinarc_error("parse", path, "--model", toy_model, "-o", path, status=2)
    assert path.read_text("utf-8") == TEXT


def test_results_stream_from_endless_input_and_a_closed_pipe_is_quiet(toy_model):
    endless = [sys.executable, "-c", "for _ in range(10**8): print('The cat pulled.', end=' ')"]
    parse = [sys.executable, "-m", "twinarc", "parse", "--model", toy_model]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with (
        subprocess.Popen(endless, **pipes) as source,
        subprocess.Popen(parse, stdin=source.stdout, **pipes) as parser,
    ):
        try:
            assert parser.stdout.readline() == b"# newpar\n"
            assert source.poll() is None
            parser.stdout.close()
            parser.wait(60)
            assert parser.stderr.read() == b""
        finally:
            source.kill()
            parser.kill()


def test_parsing_loads_no_training_library(toy_model):
    script = (
        "import sys, twinarc, twinarc.cli; twinarc.load(sys.argv[1])('A cat.').to_conllu();"
        "print({'torch', 'transformers', 'onnx', 'rich'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, toy_model]).strip() == b"set()"


def test_paragraphs_end_at_each_line_and_conllx_has_only_words(tmp_path):
    text, out = "A heading\nShe didn't go. He did.\n", tmp_path / "out.conllx"
    sentences = sentences_of(twinarc_output("parse", "--input", "paragraphs", stdin=text))
    assert [sentence.starts_paragraph for sentence in sentences] == [True, True, False]
    twinarc_output("parse", "--input", "paragraphs", "-o", out, stdin=text)
    assert [line.split("\t")[0] for line in out.read_text().split("\n\n")[1].split("\n")] == [
        *"12345"
    ]
    said = twinarc_error("parse", "--confidence", "-o", out, stdin=text, status=2)
    assert "cannot hold confidence" in said
