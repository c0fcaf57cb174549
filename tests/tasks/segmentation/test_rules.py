"""What overrules the networks: invisible characters, scripts, lists, headings and exceptions."""

import pickle
import tracemalloc

import numpy as np
import pytest
import regex

from twinarc.errors import UsageError
from twinarc.formats.invisible import is_blank
from twinarc.formats.text import read_lines, read_paragraphs, read_tokens
from twinarc.tasks.segmentation.characters import Characters
from twinarc.tasks.segmentation.features import Words, feature_hashes
from twinarc.tasks.segmentation.task import SegmentationTask
from twinarc.tasks.segmentation.word_classes import FIXED_CLASSES, WordClasses

from support import rows, sentences_of
from support.segmenting import TASK, assert_sentences, forms, naive, segmented


def test_blank_characters_are_those_that_unicode_says_show_nothing():
    everything = "".join(map(chr, [*range(0x20000), *range(0xE0000, 0xE2000)]))
    expected = regex.findall(r"[\s\p{Cc}\p{Default_Ignorable_Code_Point}]", everything)
    assert list(filter(is_blank, everything)) == expected


@pytest.mark.parametrize(
    "unseen", [*"\ufeff\u200b\0\xad\u200d\u200e\u2060\ufe0f\x1a", "\0\0\u200b"]
)
@pytest.mark.parametrize("read", [read_paragraphs, read_lines])
def test_an_invisible_character_is_no_word_and_no_sentence(unseen, read):
    text = "~Tom ~ ran.\n~\n~Ann sat. ~\n\n~".replace("~", unseen)
    found = segmented(text, read=read)
    assert [[token.form for token in s.tokens] for s in found] == [
        ["Tom", "ran", "."],
        ["Ann", "sat", "."],
    ]
    assert [s.starts_paragraph for s in found] == [True, True]
    assert text[slice(*found[1].tokens[0].span)] == "Ann"


def test_given_words_lose_only_what_is_no_word():
    (sentence,) = read_tokens(["\ufeffTom \u200b ran\0 a\xadway\n", "\u200b\n"])
    assert [word.form for word in sentence.words] == ["Tom", "ran", "a\xadway"]


@pytest.mark.parametrize("word", ["of\xadfice", "of\ufb01ce", "o\ufb03ce", "of\u200bfice"])
def test_a_typeset_word_is_one_token_and_is_read_as_plain_letters(word):
    assert forms(f"an {word}\u200b.") == ["an", word, "."]
    plain, typeset = (feature_hashes(Characters([f"an {each}."])) for each in ("office", word))
    np.testing.assert_array_equal(typeset, plain)


def test_a_control_character_or_a_byte_order_mark_separates_words():
    assert forms("one\0two\ufeffé\ufeff\u0301") == ["one", "two", "é", "\u0301"]


@pytest.mark.parametrize("word", ["مكتبة", "книга", "किताबें", "도서관", "图书馆", "می\u200cروم"])
def test_a_word_in_an_unseen_script_stays_whole(word):
    assert forms(f"ab ({word})", naive(cuts_everywhere=True)) == ["a", "b", "(", word, ")"]


def test_a_script_that_the_treebank_has_is_left_to_the_network():
    letters = "абвгдежзиклмнопрст" * 2
    treebank = sentences_of(rows(*(f"{n} {letter}" for n, letter in enumerate(letters, 1))))
    task = naive(SegmentationTask.learn(treebank, reach=0, features=1000), cuts_everywhere=True)
    assert forms("дым λόγος", task) == ["д", "ы", "м", "λόγος"]


@pytest.mark.parametrize("run", ["QUJD", "é", "\u0301\u0323", "-", "("])
def test_an_enormous_token_is_read_in_little_memory(run):
    token = "x"[: run != "("] + run * 100_000
    tracemalloc.start()
    found = forms(f"See {token}. Then go.")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == ["See", token, ".", "Then", "go", "."]
    assert peak < 50 * len(token)


@pytest.mark.parametrize(
    "marked",
    [
        "• Peel it.\n‖• Chop it\n‖•Fry it",
        "1.) Peel it.\n‖2.) Chop it.",
        "A. Peel it\r\n‖B. Chop it",
        "(iv) peel it\n‖(v) chop it",
        "2.1 Peeling\n‖2.2 Chopping",
        "You need:\n‖- a pan",
        "Shopping\n‖* leeks\n‖* rice",
        "Steps\n‖1. peel it\n‖2. chop it",
        "1. Peel\n  ‖a) the leek\n  ‖b) the onion\n‖2. Chop",
        "- [ ] Peel it\n‖- [x] Chop it",
        "- Peel the onions and the leeks under cold running\n  water\n‖- Chop them\n‖Now rest.",
        "It is done.\n‖3. Serve it.",
        "一、洗菜\n‖二、切菜",
        "Results\n‖We found nothing.",
        "-warm\n‖-dries fast",
        "Likes:\n‖+warm",
        "We need\n‖-2 eggs\n‖-1 lemon",
        "1)peel them\n‖2)fry them",
        "1.peel them\n‖2.fry them",
        "a)peel them\n‖b)fry them",
        "*peel them\n‖*fry them",
        "KIM: are you in\n‖LEE: not yet",
        "kim: are you in\n‖lee: not yet",
        "Dr. Kim: sit down and tell me\nall about it\n‖Speaker 2 (quietly): i fell",
        "[9:15] Kim: are you in\n‖[9:16] Lee: not yet",
        "3/12/24, 9:15 - Kim: are you in\n‖3/12/24, 9:16 - Lee: not yet",
        "**Kim:** are you in\n‖**Lee**: not yet",
        "It was seen by two teams that worked apart.\n\f‖2 Methods\n‖We asked them.",
        "Results\n=======\n‖we found nothing.",
        "# A heading that is as long as the line after it\n‖and a line of text that follows it",
    ],
)
def test_list_items_and_headings_are_sentences(marked):
    assert_sentences(marked)


@pytest.mark.parametrize(
    "marked",
    [
        "The bridge opened in\n1990. ‖It leaks.",
        "The number of boats that use the lock each day is\n12. ‖Most are small.",
        "The number of boats that use the lock each day is\n1. ‖It is small.",
        "She waited\n- and waited.",
        "The lock keeper, who had seen it all before that day\n- or so he told the crew of "
        "the barge from the north\n- went home.",
        "The lock was built in the spring of that year by\nMartha Hale and her two brothers.",
        "The level in the upper basin of the canal fell to\n-3 in June.",
        "A short line,\nPeter said.",
        "Such verbs end in\n-ing or in nothing.",
        "The lock by the mill on the river was\n*very* old, and the gate below it was\n*very* new.",
        "The level in the upper basin of the canal fell to\n-3 in June, and in the lower one it "
        "went down to\n-5 in July.",
        "Note: the lock by the mill is shut for all of\nthe month of May, as was said in the New\n"
        "York Times: a paper.",
        "The keeper of the lock by the mill had just one\nquestion: whether it leaked, and he had "
        "just one\nanswer: it did.",
        "It sank for one\nreason: it leaked.",
        "Note: the lock is shut for one\nweek in May, and for just one\nreason: it leaks.",
    ],
)
def test_wrapped_prose_is_not_taken_for_a_list_or_a_heading(marked):
    assert_sentences(marked)


def test_a_short_line_is_no_heading_if_its_last_word_needs_more():
    words = dict.fromkeys(FIXED_CLASSES, ()) | {
        "DET": (*Words(Characters(["the"])).hashes.tolist(),)
    }
    task = naive(word_classes=WordClasses(words, {}, True, False))
    assert_sentences("Return the\nGoods today.", task)
    assert_sentences("Return policy\n‖Goods go back.", task)


def test_a_user_s_abbreviation_keeps_its_dot_and_ends_no_sentence():
    task = naive().with_exceptions(["Abt", "z.B.", "op. cit.", "Dipl.-Ing."], [])
    text = "Z.B. Dipl.-Ing. Roth (op. cit.) in ABT. 3"
    assert " ".join(forms(text, task)) == "Z.B. Dipl.-Ing. Roth ( op. cit. ) in ABT. 3"
    assert_sentences(f"{text}. ‖Stop. ‖Go.", task)


def test_a_user_s_token_stays_whole_but_is_not_found_inside_a_word():
    task = naive().with_exceptions([], ["Yahoo!", "e-bike", "e-bike-hire", "New York", "rock'n"])
    found = forms("Yahoo! e-bike-hire, e-bikes New York rock’n x.org/e-bike", task)
    assert found == [
        *("Yahoo!", "e-bike-hire", ",", "e", "-", "bikes", "New York", "rock’n", "x.org/e-bike")
    ]
    assert_sentences("Yahoo! Mail is down. ‖Wait.", task)


def test_exceptions_add_up_survive_pickling_and_leave_the_model_as_it_was():
    task = TASK.with_exceptions(iter(["a."]), []).with_exceptions(["b."], ["c-d"])
    assert forms("a. b. c-d", naive(pickle.loads(pickle.dumps(task)))) == ["a.", "b.", "c-d"]
    assert TASK.exceptions is None
    with pytest.raises(UsageError, match="cannot be empty"):
        TASK.with_exceptions([" "], [])


def test_a_break_with_no_punctuation_or_line_break_pays_its_cost():
    assert_sentences("Hi ‖all. ‖Hi\n‖you", naive(ends=".i"))
    assert_sentences("Hi all. ‖Hi\n‖you", naive(ends=".i", unmarked_cost=2.5))


@pytest.mark.parametrize(
    "marked", ["“我去。”‖我们走。", "(「行く。」\uff09‖雨だ。", "我去。‖“走。”", "「行く」と言う。"]
)
def test_a_closing_mark_stays_with_the_full_width_stop_before_it(marked):
    assert_sentences(marked, naive(ends="。"))
