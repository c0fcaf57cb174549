import textwrap

import pytest

from twinarc import InputError
from twinarc.formats.files import string_blocks
from twinarc.formats.text import from_word_lists, read_paragraphs, read_tokens, running_text

from support import rows, sentences_of


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_blank_lines_end_paragraphs(newline):
    text = "\n One\ntwo.\n \t\n\nThree.".replace("\n", newline)
    found = list(read_paragraphs(string_blocks(text)))
    assert [(p.text.split(), p.line) for p in found] == [(["One", "two."], 2), (["Three."], 6)]
    assert all(text[p.offset :].startswith(p.text) for p in found)


def test_a_long_paragraph_comes_in_bounded_passages():
    text = "word " * 100_000
    found = list(read_paragraphs(string_blocks(text)))
    assert "".join(passage.text for passage in found) == text
    assert max(len(passage.text) for passage in found) < 100_000
    assert [passage.unfinished for passage in found] == [True] * (len(found) - 1) + [False]
    assert [passage.starts_paragraph for passage in found] == [True] + [False] * (len(found) - 1)


def test_given_words_are_split_at_spaces_and_tabs_only():
    text = " # a\t10\xa0000  _\r\n\nb\n"
    found = list(read_tokens(string_blocks(text)))
    assert [[w.form for w in s.words] for s in found] == [["#", "a", "10\xa0000", "_"], ["b"]]
    assert all(text[slice(*t.span)] == t.form for s in found for t in s.tokens)


@pytest.mark.parametrize(
    "given", [["She", "left"], [[]], [[""]], [["a\tb"]], [["a\nb"]], [[1]], [3]]
)
def test_word_lists_that_conllu_cannot_hold_are_refused(given):
    with pytest.raises(InputError, match="sentence 1"):
        from_word_lists(given)


def test_running_text_keeps_spacing_and_paragraphs():
    tight = "_ _ _ _ _ _ _ SpaceAfter=No"
    conllu = rows(f"1 Hi {tight}", f"2 ! {tight}", "", "1 Go", "", "1 On", "", "# newpar", "1 End")
    assert running_text(sentences_of(conllu)) == "Hi!Go On\n\nEnd "


REVIEWS = ["great phone", "the battery died after two days", "not again", "fast shipping", "fine"]


@pytest.mark.parametrize(
    "lines",
    [
        REVIEWS,
        [*REVIEWS, "ok!", *REVIEWS, "the end."],
        ["It works well", "We love it too", "They ship fast"],
        ["很好", "电池用了两天就没电了", "不会再买", "发货很快"],
        REVIEWS * 400,
    ],
    ids=lambda lines: f"{len(lines)} lines",
)
def test_unpunctuated_lines_that_are_plainly_sentences_are_split(lines):
    text = "\r\n".join(["First.", "", *lines, "", "Last."])
    found = list(read_paragraphs(string_blocks(text)))
    assert [p.text.strip() for p in found[1:-1]] == lines
    assert [p.line for p in found[1:-1]] == list(range(3, len(lines) + 3))
    assert [p.starts_paragraph for p in found] == [True, True, *[False] * (len(lines) - 1), True]
    assert all(text.startswith(p.text, p.offset) and not p.unfinished for p in found)


@pytest.mark.parametrize(
    "text",
    [
        textwrap.fill(" ".join(REVIEWS * 4), 30),
        "I went\nto the shop on the corner of our street\nand then\ncame\nhome.",
        "- one item that is long enough to be\n  wrapped\n- two\n- three\n- four",
        "Thanks For The Prompt Service\nAnd The Great Job That You\nHave Done Here",
        "The\ndog\nbarked\nunceasingly",
        "We left early and drove. It\nrained\nall the way to the coast and back\nand\nso on",
    ],
)
def test_wrapped_lines_stay_together(text):
    assert [passage.text for passage in read_paragraphs(string_blocks(text))] == [text]
