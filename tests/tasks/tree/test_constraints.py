import numpy as np
import pytest

from twinarc.batch import Batch
from twinarc.decode.crossing import projective_heads
from twinarc.tasks.tree.constraints import Constraints
from twinarc.tasks.tree.counts import TreeCounts

from support import rows, sentences_of

RELATIONS = ("root", "nsubj", "obj", "advmod", "obl", "punct")
(SENTENCE,) = sentences_of(
    rows(
        "1 cats _ NOUN _ _ 2 nsubj",
        "2 eat _ VERB _ _ 0 root",
        "3 fish _ NOUN _ _ 2 obj",
        "4 Mondays _ NOUN _ _ 2 obl",
        "5 gladly _ ADV _ _ 2 advmod",
        "6 . _ PUNCT _ _ 2 punct",
    )
)
BATCH = Batch.of([SENTENCE])
GOLD = [word.deprel for word in SENTENCE.words]


def constraints(sentences):
    return Constraints(TreeCounts.learn([SENTENCE] * sentences), RELATIONS)


def decoded(constraints, leads, retagged=None):
    """The relations, when gold's lead by 5 and these (word, relation) pairs by as much as given."""
    labels = np.array([[5.0 * (relation == gold) for relation in RELATIONS] for gold in GOLD])
    for (word, relation), lead in leads.items():
        labels[word - 1, RELATIONS.index(relation)] = lead
    tags = constraints.tags(BATCH)
    found = constraints.relations(labels, BATCH.heads(), BATCH.packing, tags, retagged)
    return [RELATIONS[number] for number in found]


@pytest.mark.parametrize("mistake", [(4, "obj"), (4, "advmod"), (5, "punct"), (3, "nsubj")])
def test_what_a_large_treebank_never_does_is_ruled_out_and_a_small_one_allows(mistake):
    assert decoded(constraints(100), {mistake: 6}) == GOLD
    assert decoded(constraints(2), {mistake: 6})[mistake[0] - 1] == mistake[1]


def test_of_two_objects_the_less_sure_gives_way():
    assert decoded(constraints(100), {(4, "obj"): 20, (3, "obl"): 4})[2:4] == ["obl", "obj"]


def test_around_a_corrected_tag_the_treebank_s_counts_have_a_say():
    retagged = np.array([False, False, True, False, False, False, False])
    assert decoded(constraints(2), {(5, "obl"): 6})[4] == "obl"
    assert decoded(constraints(2), {(5, "obl"): 6}, retagged) == GOLD


def test_crossing_punctuation_moves_to_its_best_projective_head():
    arcs, heads = np.zeros((1, 7, 7)), np.array([2, 0, 2, 2, 2, 3])
    arcs[0, 6, [3, 4, 5, 2]] = 9, 8, 7, 6
    own = constraints(2)
    own.uncross(arcs.ravel(), heads, own.tags(BATCH), BATCH.packing)
    assert heads.tolist() == [2, 0, 2, 2, 2, 5]
    assert arcs[0, 6].argmax() == 5


def test_a_projective_head_governs_all_words_up_to_the_leaf():
    # 4 hangs on 1, over the root's word 2 and the comma 3.
    assert list(projective_heads(np.array([2, 0, 2, 1, 2]), 3, [1, 2, 4, 5])) == [2, 4]
