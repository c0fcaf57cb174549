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
