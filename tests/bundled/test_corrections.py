"""A user's corrections carry through to the cells that depend on them."""

import twinarc
from twinarc.hand_marks import is_checked, marked_cells

from support import EWT, cells, needs_shared, rows, sentences_of

TEXT = "We watched the heron with a long lens."


def test_deps_and_confidence_follow_a_corrected_head_with_a_notice(english):
    document = english(TEXT, confidence=True)
    (before,), lens = [sentence.copy() for sentence in document.sentences], document.words[7]
    lens.head, lens.deprel = (4, "nmod") if lens.head == 2 else (2, "obl")
    (after,) = english(document, keep=True).sentences
    assert after.words[7].deps == f"{lens.head}:{lens.deprel}:with"
    assert after.words[7].confidence == 1
    assert after.confidence != before.confidence
    assert cells(after.words[:7]) == cells(before.words[:7])
    assert "word 8 (lens)" in after.notices[0]


def test_an_untouched_parse_is_kept_without_a_notice(english):
    document = english("The heron that we watched stood still and fished.", confidence=True)
    (kept,) = english(document, keep=True).sentences
    assert (kept.to_conllu(), kept.notices) == (document.to_conllu(), [])


@needs_shared
def test_gold_deps_is_not_taken_for_stale():
    from twinarc.tasks.stale import clear_stale_deps

    assert not [s.id for s in twinarc.read(EWT / "dev.conllu.gz").sentences if clear_stale_deps(s)]


def test_each_of_the_k_best_trees_has_its_own_deps(english):
    trees = sentences_of(english(TEXT, k_best=4).to_conllu())
    assert len({tuple(word.deps for word in tree.words) for tree in trees}) == 4
    assert all(word.head in dict(word.enhanced) for tree in trees for word in tree.words)


def test_rival_heads_share_one_word_s_confidence(english):
    (sentence,) = english(TEXT, k_best=6, confidence=True).sentences
    for place in range(len(sentence.words)):
        by_head = {tree.heads[place]: tree.confidences[place] for tree in sentence.trees}
        assert sum(by_head.values()) <= 1.003  # each is rounded


MARKED = rows(
    "1 We we PRON _ _ 2 nsubj _ SetByHand=XPOS,FEATS",
    "2 left _ _ _ _ 0 root",
    "3 home _ _ _ _ 1 iobj _ Confidence=0.2|SetByHand=HEAD,DEPREL",
    "4 early soon _ _ _ _ _ _ SetByHand=FORM,LEMMA,HEAD",
)


def test_keep_honours_the_marks_of_a_person_s_cells(english):
    we, left, home, early = english(MARKED, input="conllu", keep=True, confidence=True).words
    assert (we.xpos, we.feats, left.xpos) == (None, None, "VBD")
    assert (home.head, home.misc) == (1, "SetByHand=HEAD,DEPREL")
    assert (early.lemma, early.head, marked_cells(early)) == ("soon", 2, {"form", "lemma"})
    assert early.confidence is not None


def test_without_keep_the_marks_go_with_their_cells(english):
    checked = "# checked_by_hand = yes\n" + MARKED
    (sentence,) = english(checked, input="conllu", tasks=["tree"])
    assert list(map(marked_cells, sentence)) == [{"xpos", "feats"}, set(), set(), {"form", "lemma"}]
    assert not is_checked(sentence)
    assert "Use --keep" in sentence.notices[-1]


def test_a_checked_sentence_s_empty_features_are_kept(english):
    checked = rows("# checked_by_hand = yes", "1 Dogs _ NOUN _ _ 0 root")
    (sentence,) = english(checked, input="conllu", keep=True)
    assert (sentence[0].feats, sentence[0].lemma, is_checked(sentence)) == (None, "dog", True)
