import numpy as np
import pytest

from twinarc.model.folder import ModelFolder
from twinarc.model.pieces import Shape, unpack


@pytest.fixture(scope="module")
def splitter(toy_model):
    return ModelFolder.open(toy_model).splitter()


def kept(pieces):
    codes = [window.codes[column] for window in pieces.windows for column in window.kept]
    return {name: array.tolist() for name, array in unpack(np.array(codes)).items()}


def test_windows_keep_every_piece_once_and_then_the_root(splitter):
    for length in range(1, 130):
        forms = ["abcdefg"[index % 7] for index in range(length)]
        pieces = splitter(forms)
        expected = [kept(splitter([form]))["pieces"][0] for form in forms]
        assert kept(pieces)["pieces"] == [*expected, splitter.spec.root]
        assert max(len(window.codes) for window in pieces.windows) <= splitter.spec.window
    assert len(pieces.windows) > 4


@pytest.mark.parametrize("form", ["\u200b", "\x07", "\ud800"])
def test_a_word_with_no_pieces_gets_the_unknown_one(splitter, form):
    assert kept(splitter([form]))["pieces"][:-1] == [splitter.spec.unknown]


def test_a_word_that_spells_a_special_token_is_ordinary(splitter):
    assert kept(splitter(["[SEP]"]))["pieces"] == kept(splitter(["[", "sep", "]"]))["pieces"]


def test_a_huge_word_is_read_by_its_first_pieces(splitter):
    assert splitter(["x" * 100_000]).counts == [splitter.spec.pieces_per_word, 1]


def test_casing_is_a_feature(splitter):
    shapes = kept(splitter(["cat", "Cat", "CAT", "cAt", "."]))["shapes"]
    assert shapes == [Shape.LOWER, Shape.TITLE, Shape.UPPER, Shape.MIXED, Shape.NO_CASE, Shape.ROOT]
