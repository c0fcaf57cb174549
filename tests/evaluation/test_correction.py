import pytest

from twinarc.errors import UsageError
from twinarc.evaluation.correction import Corrector, Draft, release
from twinarc.hand_marks import marked_cells, set_checked

from support import assert_tree, cells, rows, sentences_of

TEXT = "I saw the man with the telescope."
BANK = rows(
    "# note = odd on purpose",
    "1 I me X _ _ 2 nsubj 2:nsubj Own=1",
    "2 saw saw VERB _ _ 0 root 0:root",
    "3 men men NOUN _ _ 2 iobj 2:iobj",
    "4 with with ADP _ _ 5 case 5:case",
    "5 hats hats NOUN _ _ 2 obl 1:dep|2:obl:with Confidence=0.4",
)


@pytest.fixture(scope="module")
def corrector(english):
    return Corrector(english)


@pytest.fixture
def parsed(english):
    return Draft(english(TEXT, confidence=True).sentences[0])


@pytest.fixture
def bank():
    return Draft(sentences_of(BANK)[0], as_is=True)


def marks(sentence):
    return {(word.id, cell) for word in sentence.words for cell in marked_cells(word)}


def arcs(sentence):
    return [(word.head, word.deprel) for word in sentence.words]


@pytest.mark.parametrize(("head", "relation"), [(2, "obl"), (4, "nmod")])
def test_a_new_head_is_kept_and_its_relation_decided_again(corrector, parsed, head, relation):
    draft = corrector.correct(parsed, 7, {"head": head})
    (parse,) = corrector.parses([draft])
    assert marks(parse) == {(7, "head")}
    assert (*arcs(parse)[6], parse.words[6].deps) == (head, relation, f"{head}:{relation}:with")


def test_the_parser_moves_the_arcs_that_are_in_the_way(corrector, parsed):
    (parse,) = corrector.parses([corrector.correct(parsed, 2, {"head": 4})])
    assert parse.words[1].head == 4
    assert_tree(parse)


def test_cells_are_kept_even_when_empty_until_they_are_released(corrector, parsed):
    draft = corrector.correct(parsed, 4, {"lemma": " old man ", "feats": "_", "deprel": "iobj"})
    word = corrector.parses([draft])[0].words[3]
    assert (word.lemma, word.feats, word.deprel) == ("old man", None, "iobj")
    assert word.misc == "SetByHand=LEMMA,FEATS,HEAD,DEPREL"
    assert cells(corrector.parses([release(draft, 4)])[0]) == cells(parsed.sentence)


def test_a_new_root_takes_over_from_a_corrected_one(corrector, parsed):
    draft = corrector.correct(corrector.correct(parsed, 4, {"head": 0}), 7, {"deprel": "root"})
    assert marks(draft.sentence) == {(7, "head"), (7, "deprel")}
    assert corrector.parses([draft])[0].root.id == 7


@pytest.mark.parametrize(
    ("id", "cells", "reason"),
    [
        (2, {"head": 5}, r"cycle \(saw → hats → saw\)"),
        (3, {"head": 3}, "its own head"),
        (3, {"head": 9}, "no word 9"),
        (2, {"deprel": "obj"}, "is the root"),
        (3, {"head": 1, "deprel": "root"}, "only the root"),
        (3, {"deprel": "_"}, "cannot be empty"),
        (3, {"upos": "NO UN"}, "space"),
        (3, {"lemma": "a\tb"}, "space"),
        (3, {"feats": "Plur"}, "Number=Sing"),
    ],
)
def test_an_impossible_choice_is_explained(corrector, bank, id, cells, reason):
    with pytest.raises(UsageError, match=reason):
        corrector.correct(bank, id, cells)
    assert bank.sentence.to_conllu() == BANK


def test_in_a_treebank_only_the_corrected_arc_changes(corrector, bank):
    expected = BANK.replace(
        "2\tobl\t1:dep|2:obl:with\tConfidence=0.4", "3\tnmod\t1:dep|3:nmod:with\tSetByHand=HEAD"
    )
    assert corrector.correct(bank, 5, {"head": 3}).sentence.to_conllu() == expected


def test_a_treebanks_old_root_gets_a_head(corrector, bank):
    sentence = corrector.correct(bank, 3, {"head": 0}).sentence
    assert_tree(sentence)
    assert sentence.words[2].deps == "0:root"
    assert [arcs(sentence)[i] for i in (0, 3, 4)] == [(2, "nsubj"), (5, "case"), (2, "obl")]


def test_a_treebanks_cycles_can_be_mended_one_at_a_time(corrector):
    broken = rows(
        "1 a _ _ _ _ 2 dep", "2 b _ _ _ _ 1 dep", "3 c _ _ _ _ 4 dep", "4 d _ _ _ _ 3 dep"
    )
    draft = corrector.correct(Draft(sentences_of(broken)[0], as_is=True), 3, {"head": 1})
    assert [word.head for word in draft.sentence.words] == [2, 1, 1, 3]
    assert_tree(corrector.correct(draft, 2, {"head": 0}).sentence)


@pytest.mark.parametrize("text", [TEXT, "Old men and women watch birds fly home from the park"])
def test_an_alternative_s_marks_make_the_parser_choose_it_again(corrector, english, text):
    parsed = Draft(english(text, confidence=True).sentences[0])
    _, *others = corrector.alternatives(parsed, *corrector.parses([parsed], k_best=12))
    assert len(others) == 11
    for other, _ in others:
        assert arcs(corrector.parses([Draft(other)])[0]) == arcs(other)
        assert len(marks(other)) < 2 * len(other.words)


def test_in_a_checked_sentence_nothing_follows_a_correction(corrector, parsed):
    parsed.sentence.words[0].lemma = "approved"
    set_checked(parsed.sentence, True)
    words = corrector.correct(parsed, 2, {"upos": "NOUN"}).sentence.words
    assert words[1].upos == "NOUN"
    assert cells([words[0], *words[2:]]) == cells([parsed.sentence[0], *parsed.sentence[2:]])


def test_a_treebanks_alternatives_differ_from_it_only_in_arcs(corrector, bank):
    (own, _), (best, _), *_ = corrector.alternatives(bank, *corrector.parses([bank], k_best=2))
    assert own.to_conllu() == BANK
    assert (best.words[2].deprel, best.words[2].deps) == ("obj", "2:obj")
    assert (cells(best[:1]), best.comments) == (cells(own[:1]), own.comments)
