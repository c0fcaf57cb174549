"""Confidence, k-best trees, kept cells and review, with the bundled model."""

import json

import numpy as np
import pytest

import twinarc
from twinarc.batch import Batch
from twinarc.decode import is_projective
from twinarc.engine.request import MAX_K
from twinarc.evaluation.review import review

from support import (
    EWT,
    assert_tree,
    assert_valid_ud,
    needs_shared,
    rows,
    sentences_of,
    twinarc_error,
    twinarc_output,
)

TEXT = "I saw the man with a telescope. Old men and women didn't mind, time flies like arrows."
BOOK = [
    "1 She she PRON _ _ 2 nsubj",
    "2 gave give VERB _ _ 0 root",
    "3 me I PRON _ _ 2 iobj",
    "4 the the DET _ _ 5 det",
    "5 book book NOUN _ _ 2 obj",
]


def arcs(sentence):
    return [(word.head, word.deprel) for word in sentence.words]


def test_confidence_changes_nothing_else(english):
    plain, sure = english(TEXT), english(TEXT, confidence=True)
    assert all(0 < word.confidence <= 1 for word in sure.words)
    for sentence in sure.sentences:
        assert 0 < sentence.confidence <= min(word.confidence for word in sentence.words)
        sentence.confidence = None
    for word in sure.words:
        word.confidence = None
    assert sure.to_conllu() == plain.to_conllu()


def test_confidence_is_replaced_and_the_rest_of_misc_stays(english):
    given = rows("# confidence = 0.1", "1 Go _ _ _ _ _ _ _ A=1|Confidence=0.1|B=2")
    (sentence,) = english(given, input="conllu", confidence=True).sentences
    assert sentence.comments == ["# confidence = 1.000"]
    assert sentence.words[0].misc == "Confidence=1.000|A=1|B=2"


@pytest.mark.parametrize("value", ["High", "", "nan", "7", "-0.5"])
def test_a_treebank_s_own_confidence_key_is_no_probability(value):
    assert twinarc.Word(1, "a", misc=f"Confidence={value}").confidence is None


def test_k_best_trees_are_distinct_and_ordered(english):
    plain = english(TEXT).sentences
    for best, sentence in zip(plain, english(TEXT, k_best=20).sentences, strict=True):
        chances = [tree.probability for tree in sentence.trees]
        assert chances == sorted(chances, reverse=True)
        assert sum(chances) < 1
        assert len({tree.heads for tree in sentence.trees}) == 20
        assert arcs(sentence) == arcs(sentence.alternatives()[0]) == arcs(best)
        for rank, alternative in enumerate(sentence.alternatives(), 1):
            assert alternative.comment("rank") == str(rank)
            assert_tree(alternative)


def test_a_short_sentence_gives_all_its_trees(english):
    (sentence,) = english([["Dogs", "chase", "cats"]], k_best=MAX_K).sentences
    assert len(sentence.trees) == 3**2
    assert sum(tree.probability for tree in sentence.trees) == pytest.approx(1)
    assert english(twinarc.Document([sentence])).sentences[0].trees == ()


def test_the_command_writes_valid_alternatives_and_the_same_json(tmp_path):
    options = ("parse", "--confidence", "--k-best", 3)
    conllu = twinarc_output(*options, stdin=TEXT)
    assert_valid_ud(conllu, tmp_path)
    blocks = sentences_of(conllu)
    described = json.loads(twinarc_output(*options, "--output", "json", stdin=TEXT))["sentences"]
    trees = [tree for sentence in described for tree in sentence["trees"]]
    assert [tree["rank"] for tree in trees] == [1, 2, 3] * 2
    for block, tree in zip(blocks, trees, strict=True):
        assert [word.head for word in block.words] == tree["heads"]
        assert [word.confidence for word in block.words] == tree["confidences"]
        assert float(block.comment("probability")) == pytest.approx(tree["probability"], 1e-5)
    assert described[0]["confidence"] == blocks[0].confidence
    assert described[0]["words"][6]["confidence"] == blocks[0].words[6].confidence


def test_results_do_not_depend_on_the_batch(english):
    texts = ["She gave me the book.", "He sent her a note.", TEXT]
    together = list(english.pipe(texts, confidence=True, k_best=4))
    assert together == [english(text, confidence=True, k_best=4) for text in texts]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k_best": 0}, "1 or more"),
        ({"k_best": MAX_K + 1}, "limit"),
        ({"confidence": True, "tasks": "tags"}, "'tree'"),
    ],
)
def test_impossible_wishes_are_refused(english, options, message):
    with pytest.raises(twinarc.UsageError, match=message):
        english(TEXT, **options)


def test_every_given_cell_is_kept_and_the_rest_fits(english):
    given = rows("1 She SHE", "2 gave _ NOUN", "3 me _ _ X F=f 5", "4 the", "5 book _ _ _ _ _ odd")
    (sentence,) = english(given, input="conllu", keep=True, confidence=True, k_best=5).sentences
    for each in sentence.alternatives():
        she, gave, me, _, book = each.words
        assert (she.lemma, she.upos, gave.upos, gave.lemma) == ("SHE", "PRON", "NOUN", "gave")
        assert (me.xpos, me.feats, me.head, book.deprel) == ("X", "F=f", 5, "odd")
        assert_tree(each)
    assert sentence.words[2].deprel != "iobj"  # the label is for the given head


def test_a_label_says_which_word_is_the_root(english):
    for lines, root in [
        (["1 She", "2 left", "3 early _ _ _ _ _ root"], 3),
        (["1 She _ _ _ _ _ nsubj", "2 left _ _ _ _ _ amod", "3 early"], 3),
    ]:
        (sentence,) = english(rows(*lines), input="conllu", keep=True).sentences
        assert sentence.root.id == root
        assert_tree(sentence)


def test_what_is_given_is_certain(english):
    (sentence,) = english(
        rows(*BOOK), input="conllu", keep=True, confidence=True, k_best=3
    ).sentences
    assert [word.confidence for word in sentence.words] + [sentence.confidence] == [1] * 6
    assert [tree.probability for tree in sentence.trees] == [pytest.approx(1)]


def test_crossing_heads_are_kept_by_a_projective_decoder():
    parser = twinarc.load("en", decoder="eisner", threads=1)
    text = "A hearing is scheduled on the issue today which nobody expected ."
    assert is_projective((batch := Batch.of(parser(text))).heads(), batch.packing).all()
    crossing = rows("1 a _ _ _ _ 3", "2 b _ _ _ _ 4", "3 c", "4 d")
    (sentence,) = parser(crossing, input="conllu", keep=True).sentences
    assert [word.head for word in sentence.words[:2]] == [3, 4]
    assert_tree(sentence)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["1 a", "2 b _ _ _ _ 3", "3 c _ _ _ _ 2"], ":2: word 2 is its own ancestor (2 → 3 → 2)"),
        (["1 a", "2 b _ _ _ _ 2"], ":2: word 2 is its own"),
        (["1 a _ _ _ _ 0", "2 b", "3 c _ _ _ _ 0"], ":3: words 1 and 3 are both"),
    ],
)
def test_heads_that_no_tree_has_name_their_line(lines, message):
    assert message in twinarc_error("parse", "--keep", "--input", "conllu", stdin=rows(*lines))


def test_review_puts_the_absurd_first_and_keeps_words_inert(tmp_path):
    wrong = [*BOOK[:2], "3 me I ADP _ _ 2 obj", "4 the the DET _ _ 1 det", BOOK[4]]
    path = tmp_path / "bank.conllu"
    path.write_text(rows(*BOOK) + rows(*wrong) + rows("1 \x1b[2J _ _ _ _ 1 x"), "utf-8")
    printed = twinarc_output("review", path)
    first, *others = (line.split(":")[1] for line in printed.splitlines())
    assert (first, sorted(others)) == ("13", ["10", "9"])
    assert "'the' is det of 1 'She', but the model says det of 5 'book'" in printed
    assert "'me' is obj of 2 'gave', but the model says iobj of 2 'gave'" in printed
    assert "\x1b" not in printed
    (doubt,) = json.loads(twinarc_output("review", path, "--tasks", "tags", "--json", "--top", 1))
    assert (doubt["line"], doubt["given"], doubt["suggested"]) == (
        9,
        {"upos": "ADP"},
        {"upos": "PRON"},
    )


def test_review_passes_over_what_is_not_annotated():
    parser = twinarc.load("en", tasks="tags,tree", threads=1)
    assert review(parser, sentences_of(rows("1 She _ _ _ _ 2", "2 left", "3 early"))) == []


@needs_shared
def test_confidence_is_calibrated_on_unseen_text(english):
    gold = twinarc.Document(twinarc.read(EWT / "test.conllu.gz").sentences[::5])
    parsed = english(gold, tasks="tree", confidence=True)
    right = np.array(
        [
            (a.head, a.deprel.partition(":")[0]) == (b.head, b.deprel.partition(":")[0])
            for a, b in zip(gold.words, parsed.words, strict=True)
        ]
    )
    confidence = np.array([word.confidence for word in parsed.words])
    gaps = np.bincount((confidence * 10).astype(int).clip(max=9), confidence - right)
    assert np.abs(gaps).sum() / len(right) < 0.03


def test_a_kept_arc_keeps_its_doubt(english):
    given = rows(*BOOK[:4], f"{BOOK[4]} _ Confidence=0.4")
    (sentence,) = english(given, input="conllu", keep=True, confidence=True).sentences
    assert [word.confidence for word in sentence.words] == [1, 1, 1, 1, 0.4]
    assert sentence.confidence == 0.4


@pytest.mark.parametrize(
    "lines",
    [
        ["1 Go _ _ _ _ _ _ _ Confidence=High"],
        ["# confidence = low", "1 Go"],
        ["# rank = A", "1 Go"],
    ],
)
def test_a_user_s_own_values_are_not_overwritten(english, lines):
    with pytest.raises(twinarc.InputError, match=r"^1: .*would be overwritten"):
        english(rows(*lines), input="conllu", confidence=True, k_best=2)


def test_review_sees_a_slip_in_a_subtype_but_not_the_order_of_features():
    given = rows("1 My _ _ _ _ 2 nmod:pos", "2 mother _ _ _ _ 3", "3 left _ _ _ _ 0")
    (sentence,) = twinarc.load("en", tasks="tags")(given, input="conllu").sentences
    sentence.words[0].feats = "|".join(reversed(sentence.words[0].feats.split("|")))
    (doubt,) = review(twinarc.load("en", tasks="tags,tree"), [sentence])
    assert doubt.suggested["deprel"] == "nmod:poss"
