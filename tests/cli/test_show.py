from xml.etree import ElementTree

import pytest

from support import command, rows, twinarc_error, twinarc_output

FIRST = rows("# sent_id = one", "1 Dogs _ NOUN _ _ 2 nsubj", "2 bark _ VERB _ _ 0 root")
SECOND = rows("# sent_id = two", "1 Cats _ NOUN _ _ 2 obj", "2 purr _ VERB _ _ 0 root")


@pytest.fixture
def treebank(tmp_path):
    path = tmp_path / "a.conllu"
    path.write_text(FIRST + SECOND)
    return path


def test_text_is_parsed_with_confidence():
    text = "I saw the man on the hill with a telescope."
    shown = twinarc_output("show", "--text", text, "--threshold", "1", "--threads", "1")
    assert "nsubj" in shown
    assert "? doubtful" in shown
    assert "\x1b" not in shown


def test_piped_conllu_is_recognised_and_sentences_are_chosen(treebank):
    shown = twinarc_output("show", "-s", "2-9", stdin=FIRST + SECOND)
    assert shown.startswith("#2 (two)  Cats purr\n")
    assert shown == twinarc_output("show", treebank, "--id", "two")


def test_two_files_show_only_what_differs(treebank, tmp_path):
    other = tmp_path / "b.conll"
    other.write_text(FIRST + SECOND.replace("obj", "nsubj"))
    result = command("twinarc", "show", treebank, other)
    assert result.stderr == b"Sentences that differ: 1 of 2.\n"
    shown = result.stdout.decode()
    assert all(part in shown for part in ("- obj", "+ nsubj", f"+ only in {other}"))
    assert "Dogs" not in shown
    assert twinarc_output("show", treebank, other, "--all", "--output", "html").count("<svg") == 2


def test_a_file_against_a_model(treebank):
    assert "- obj" in twinarc_output("show", treebank, "-m", "en", "--threads", "1")


def test_a_picture_is_written_whole_or_not_at_all(treebank, tmp_path):
    out = tmp_path / "a.svg"
    assert "no sentence 3 among its 2" in twinarc_error("show", treebank, "-s", "1,3", "-o", out)
    assert list(tmp_path.iterdir()) == [treebank]
    twinarc_output("show", treebank, "-o", out)
    assert "purr" in "".join(ElementTree.parse(out).getroot().itertext())


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        (["-s", "one"], "--id"),
        (["-o", "a.png"], "*.svg"),
        (["--text", "Hi"], "either"),
        (["-o", "a.conllu", "--output", "svg"], "also the input"),
    ],
)
def test_wrong_calls(treebank, flags, advice):
    assert advice in twinarc_error("show", treebank, *flags, status=2, cwd=treebank.parent)
