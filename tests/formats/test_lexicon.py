import pytest

from twinarc import InputError
from twinarc.formats.files import TextFile
from twinarc.formats.lexicon import read_lexicon

ENTRIES = [
    ("ox", "ox", "", 1),
    ("oxen", "ox", "", 1),
    ("ox", "ox", "NOUN", 7),
    ("ran", "run", "V", 1),
]


def read(tmp_path, text):
    (tmp_path / "words").write_bytes(text.encode())
    return list(read_lexicon(TextFile(tmp_path / "words"), {"V"}))


@pytest.mark.parametrize(
    "text",
    [
        "ox\noxen\tox\nox\tNOUN\t7\nran\trun\tV\n",
        "\ufeff# words\r\nox\t\t\r\n\r\noxen  ox\r\n ox NOUN 7\r\nran run V",
        'ox;;\n"oxen";"ox";\nox,NOUN,7\nran, run, V\n',
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text) == ENTRIES


def test_tabs_allow_spaces_in_a_word(tmp_path):
    assert read(tmp_path, "học sinh\tNOUN\n") == [("học sinh", "học sinh", "NOUN", 1)]


@pytest.mark.parametrize(
    ("text", "message"),
    [("ox\noxen ox noun\n", "words:2: .*such as NOUN"), ("# none\n", "no words")],
)
def test_a_bad_list_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
