import pytest

from twinarc.errors import InputError
from twinarc.formats.files import TextFile
from twinarc.tasks.base import NO_TARGET
from twinarc.tasks.segmentation.characters import Characters
from twinarc.tasks.segmentation.targets import Spelled, segmentation_targets
from twinarc.tasks.segmentation.task import Decision
from twinarc.tasks.segmentation.word_classes import FIXED_CLASSES, NUMBERS_PER_CLASS, WordClasses
from twinarc.training.data.language_files import language_file
from twinarc.training.data.word_lists import with_listed_words, with_pieces

PLAIN = WordClasses(dict.fromkeys(FIXED_CLASSES, ()), {}, False, False)


def listed(tmp_path, content):
    (tmp_path / "words.txt").write_text(content, "utf-8")
    return with_listed_words(PLAIN, TextFile(tmp_path / "words.txt"))


def names(classes, *passages):
    numbers = classes.numbers(Characters(passages)) // NUMBERS_PER_CLASS
    return [list(classes.words)[number] for number in numbers]


def test_without_counts_the_longest_word_wins_from_the_right():
    classes = with_pieces(PLAIN, ["北京", "▁大学", "北京大学", "在北", "学生", "the"])
    assert names(classes, "在北京大学, 学生") == [
        *("", "first of more", "middle of more", "middle of more", "last of more", ""),
        *("first of two", "last of two"),
    ]


def test_with_counts_the_likeliest_words_win_and_show_their_kind(tmp_path):
    classes = listed(tmp_path, "# words\n研究 900 v\n生命\t800\tn\n研究生 20 n\n命 5\n究生命 1\n")
    assert names(classes, "研究生命") == [
        *("first of two, v", "last of two, v", "first of two, n", "last of two, n")
    ]


def test_no_word_crosses_a_space_or_a_passage(tmp_path):
    assert names(listed(tmp_path, "研究\n"), "研 究研", "究") == [""] * 4


def test_words_with_spaces_match_whole_syllables_in_any_case_and_normal_form(tmp_path):
    classes = listed(tmp_path, "học sinh 9\nan ủi\n")
    expected = ["first of two"] * 3 + ["last of two"] * 4 + [""] * 5
    assert names(classes, "Ho\u0323c\nsinh ban ủi") == expected


def test_an_empty_list_is_an_error(tmp_path):
    with pytest.raises(InputError, match="no words"):
        listed(tmp_path, "# nothing\n")


def test_a_language_may_lack_its_file_but_the_folder_must_exist(tmp_path):
    (tmp_path / "zh.txt").touch()
    assert language_file(f"{tmp_path}/{{language}}.txt", "zh").path == tmp_path / "zh.txt"
    assert language_file(f"{tmp_path}/{{language}}.txt", "de") is None
    with pytest.raises(InputError, match="no such folder"):
        language_file(f"{tmp_path}/lists/{{language}}.txt", "de")


def test_a_line_of_plain_text_teaches_where_it_ends_and_nothing_of_its_tokens():
    _, targets = segmentation_targets([[(Spelled.of_line("Am 3. Mai."), " ")]])
    assert targets[:, Decision.TOKEN].tolist() == [NO_TARGET] * 7 + [1]
    assert [t for t in targets[:, Decision.SENTENCE].tolist() if t != NO_TARGET] == [0, 0, 0, 0, 1]
    assert (targets[:, Decision.MULTIWORD] == NO_TARGET).all()
