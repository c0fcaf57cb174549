import pytest

from twinarc.document import Token, Word
from twinarc.errors import UsageError
from twinarc.evaluation.boundaries import (
    join_sentences,
    join_tokens,
    rewrite_token,
    split_sentence,
    split_token,
)
from twinarc.evaluation.resplitting import resplit

from support import cells, rows, sentences_of

BANK = rows(
    "# newpar",
    "# sent_id = a",
    "# text = Take D. It's fine",
    "# lang = en",
    "1 Take take VERB _ _ 0 root 0:root",
    "2 D. D. NOUN _ _ 1 obj 1:obj Own=1",
    "3-4 It's",
    "3 It it PRON _ _ 5 nsubj 5:nsubj|5.1:nsubj SetByHand=HEAD",
    "4 's be AUX _ _ 5 cop 5:cop",
    "5 fine fine ADJ _ _ 1 parataxis 1:parataxis SetByHand=LEMMA,HEAD",
    "5.1 is be AUX _ _ _ _ 5:conj",
)


@pytest.fixture
def bank():
    (sentence,) = sentences_of(BANK)
    yield sentence
    assert sentence.to_conllu() == BANK


def test_a_split_word_keeps_the_text_and_all_that_refers_to_other_words(bank):
    recut = split_token(bank, 2, 1)
    assert recut.sentence.to_conllu() == rows(
        *bank.comments,
        "1 Take take VERB _ _ 0 root 0:root",
        "2 D _ _ _ _ 1 obj 1:obj SetByHand=FORM|Own=1|SpaceAfter=No",
        "3 . _ _ _ _ _ _ _ SetByHand=FORM",
        "4-5 It's",
        "4 It it PRON _ _ 6 nsubj 6:nsubj|6.1:nsubj SetByHand=HEAD",
        "5 's be AUX _ _ 6 cop 6:cop",
        "6 fine fine ADJ _ _ 1 parataxis 1:parataxis SetByHand=LEMMA,HEAD",
        "6.1 is be AUX _ _ _ _ 6:conj",
    )
    tags = {(id, cell) for id in (2, 3) for cell in ("lemma", "upos")}
    assert (recut.undecided, recut.dropped) == (tags | {(3, "head"), (3, "deprel")}, ())


def test_joined_words_take_the_place_of_the_highest(bank):
    recut = join_tokens(bank, 4)
    word = recut.sentence.words[2]
    assert (word.form, word.head, word.lemma, word.upos) == ("It's fine", 1, "fine", None)
    assert recut.sentence.empty_nodes[0].id == "3.1"
    assert (recut.sentence.text, recut.dropped) == (bank.text, ("It",))
    again = split_token(recut.sentence, 3, 4).sentence
    assert ([token.form for token in again.tokens[2:]], again.text) == (["It's", "fine"], bank.text)


def test_a_new_form_changes_the_text_and_keeps_the_arc(bank):
    sentence = rewrite_token(bank, 2, " Cafe\u0301\t", []).sentence
    assert sentence.text == "Take Café It's fine"
    assert [word.head for word in sentence.words] == [word.head for word in bank.words]


def test_a_token_becomes_several_words_and_one_again():
    (sentence,) = sentences_of(rows("1 im _ _ _ _ 2 case _ SpaceAfter=No", "2 ! _ _ _ _ 0 root"))
    several = rewrite_token(sentence, 1, "im", ["in", "dem"]).sentence
    assert several.tokens[0].misc == "SpaceAfter=No"
    assert [(w.form, w.misc) for w in several.words[:2]] == [
        ("in", "SetByHand=FORM"),
        ("dem", "SetByHand=FORM"),
    ]
    one = rewrite_token(several, 2, "im", []).sentence
    assert (one.text, [word.head for word in one.words]) == ("im!", [2, 0])


def test_a_split_sentence_loses_only_the_arcs_across_the_cut(bank):
    first, second = split_sentence(bank, 4, "ab")
    assert first.sentence.comments == [
        "# newpar",
        "# sent_id = a",
        "# text = Take D.",
        "# lang = en",
    ]
    assert cells(first.sentence) == cells(bank.words[:2])
    assert second.sentence.to_conllu() == rows(
        "# sent_id = ab",
        "# text = It's fine",
        "# lang = en",
        "1-2 It's",
        "1 It it PRON _ _ 3 nsubj 3:nsubj|3.1:nsubj SetByHand=HEAD",
        "2 's be AUX _ _ 3 cop 3:cop",
        "3 fine fine ADJ _ _ _ _ _ SetByHand=LEMMA",
        "3.1 is be AUX _ _ _ _ 3:conj",
    )
    assert (second.undecided, second.dropped) == ({(3, "head"), (3, "deprel")}, ("fine",))


def test_joined_sentences_keep_their_own_comments_and_one_root(bank):
    (other,) = sentences_of(BANK.replace("= a", "= b\n# note = mine"))
    recut = join_sentences(bank, other)
    sentence = recut.sentence
    assert (sentence.id, sentence.text) == ("a", f"{bank.text} {bank.text}")
    assert sentence.comments[3:] == ["# lang = en", "# note = mine"]
    assert [word.head for word in sentence.words] == [0, 1, 5, 5, 1, None, 6, 10, 10, 6]
    assert (sentence.words[5].deps, sentence.words[7].deps) == (None, "10:nsubj|10.1:nsubj")
    assert recut.undecided == {(6, "head"), (6, "deprel")}


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda s: split_token(s, 2, 2), "cannot be split there"),
        (lambda s: split_token(s, 9, 1), "no word 9"),
        (lambda s: join_tokens(s, 5), "no word follows"),
        (lambda s: rewrite_token(s, 1, " \u200b", []), "cannot be empty"),
        (lambda s: rewrite_token(s, 1, "a\0", []), "control character"),
        (lambda s: rewrite_token(s, 1, "a", ["b"]), "two words or more"),
        (lambda s: split_sentence(s, 1, "b"), "already starts"),
        (lambda s: join_sentences(s, *sentences_of(BANK.replace("newpar", "newdoc"))), "document"),
    ],
)
def test_an_impossible_boundary_is_explained(bank, change, reason):
    with pytest.raises(UsageError, match=reason):
        change(bank)


def test_only_untouched_words_are_split_again():
    (sentence,) = sentences_of(
        rows(
            "1-2 im",
            "1 i i X _ _ 3 dep",
            "2 m m X _ _ 3 dep",
            "3 Gar gar X _ _ 0 root _ SpaceAfter=No",
            "4 tenhaus mine X _ _ 5 dep _ SetByHand=LEMMA,HEAD",
            "5 z.B. z.B. X _ _ 3 dep",
        )
    )
    for token, span in zip(sentence.tokens, [(0, 2), (5, 8), (8, 15), (16, 20)], strict=True):
        token.span = span
    cut = [("im", "in dem", 0), ("Gartenhaus", "Gartenhaus", 3), ("z.", "z.", 14), ("B.", "B.", 16)]
    tokens = [
        Token(form, [Word(0, word) for word in words.split()], (at, at + len(form)))
        for form, words, at in cut
    ]
    found = resplit(sentence, tokens)
    assert found.to_conllu() == rows(
        "1-2 im",
        "1 in",
        "2 dem",
        "3 Gar _ _ _ _ _ _ _ SpaceAfter=No",
        "4 tenhaus mine _ _ _ 5 _ _ SetByHand=LEMMA,HEAD",
        "5 z.B.",
    )
    assert [token.span for token in found.tokens] == [token.span for token in sentence.tokens]
