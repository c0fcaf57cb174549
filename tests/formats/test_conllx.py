import gzip

import pytest

import twinarc
from twinarc import InputError
from twinarc.formats.conllx import conllx_losses, format_conllx, read_conllx
from twinarc.formats.files import TextFile
from twinarc.formats.treebanks import read_treebank

from support import rows, sentences_of
from support.readers import read_file

PENN = rows(
    "1 # _ SYM # _ 2 dep 2 dep", "2 fell fall VB VBD past|pl 0 ROOT 0 ROOT", "3 . _ . . _ 2 P"
)
UD = rows(
    "# sent_id = a",
    "1-2 Don't",
    "1 Do do AUX _ _ 0 root 0:root",
    "1.1 go",
    "2 n't not PART _ _ 1 advmod _ SpaceAfter=No",
)


def read(text):
    return list(read_conllx(text.splitlines(keepends=True), "x.conll"))


def test_every_cell_comes_back():
    (sentence,) = read(PENN)
    word = sentence.words[1]
    assert (word.upos, word.xpos, word.head, word.deprel) == ("VB", "VBD", 0, "ROOT")
    assert (word.deps, word.misc) == (None, "PHead=0|PDeprel=ROOT")
    assert format_conllx(sentence) == PENN
    assert format_conllx(sentences_of(sentence.to_conllu())[0]) == PENN
    assert not list(conllx_losses(sentence))


def test_the_last_two_columns_may_be_left_out_of_every_row():
    short = "1\tGo\t_\tVB\tVB\t_\t0\tROOT\r\n"
    assert [s.root.deprel for s in read(f"\ufeff{short}\r\n{short}")] == ["ROOT", "ROOT"]
    with pytest.raises(InputError, match=r"x\.conll:5: 8 columns"):
        read(PENN + short)


def test_a_conll_file_may_hold_conllu():
    assert read(UD)[0].to_conllu() == UD


def test_only_words_are_written_and_the_rest_is_named():
    (sentence,) = sentences_of(UD)
    assert format_conllx(sentence) == rows("1 Do do AUX _ _ 0 root", "2 n't not PART _ _ 1 advmod")
    lost = ["comments", "multiword tokens", "empty nodes", "DEPS", "MISC"]
    assert list(conllx_losses(sentence)) == lost
    assert sentence.to_conllu() == UD


@pytest.mark.parametrize("name", ["a.conll", "a.CONLLX", "a.conllx.gz"])
def test_the_name_chooses_the_reader(tmp_path, name):
    path = tmp_path / name
    path.write_bytes(gzip.compress(PENN.encode()) if name.endswith(".gz") else PENN.encode())
    assert list(read_treebank(TextFile(path))) == read(PENN)
    assert list(read_file(TextFile(path), None)) == read(PENN)
    assert twinarc.read(path).sentences == read(PENN)
