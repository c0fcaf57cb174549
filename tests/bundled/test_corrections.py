"""A user's corrections carry through to the cells that depend on them."""

import twinarc

from support import EWT, cells, needs_shared, sentences_of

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
