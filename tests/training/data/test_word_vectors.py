import numpy as np
import pytest

from twinarc import InputError
from twinarc.formats.files import TextFile
from twinarc.training.data.word_vectors import read_vectors


def read(tmp_path, text):
    (tmp_path / "glove.txt").write_bytes(text.encode())
    return read_vectors(TextFile(tmp_path / "glove.txt"), {"goat"}, first=2)


@pytest.mark.parametrize("header", ["", "\ufeff", "5 2\n"])
def test_the_first_and_the_wanted_words_are_kept(tmp_path, header):
    words, table = read(tmp_path, header + "The 1 -1\nthe 9 9\n. . 1 1 \r\nrare 9 9\n\ngoat -1 -1")
    assert words == ["the", ". .", "goat"]
    np.testing.assert_array_equal(table, [[0, 0], [0, 0], [1, -1], [1, 1], [-1, -1]])


@pytest.mark.parametrize("second", ["b 1", "b 1 x", "b 1 nan"])
def test_a_bad_line_is_named(tmp_path, second):
    with pytest.raises(InputError, match=r"glove\.txt:2: "):
        read(tmp_path, f"a 1 2\n{second}\n")
