"""What belonged to a tree does not outlast it."""

import pytest

import twinarc

from support import rows

WRONG = rows(
    *("# confidence = 0.999", "# rank = 2"),
    "1 Dogs dog NOUN _ _ 0 root 0:root Confidence=0.999|Mine=1",
    "2 bark bark VERB _ _ 1 nsubj 1:nsubj Confidence=0.999",
)


def test_deps_is_made_again_and_the_confidence_removed(english):
    (sentence,) = english(WRONG, input="conllu", tasks="tags,tree").sentences
    assert [(w.head, w.deps, w.misc) for w in sentence.words] == [
        (2, "2:nsubj", "Mine=1"),
        (0, "0:root", None),
    ]
    assert sentence.comments == []
    assert sentence.notices == [
        "the tree has changed, so its confidence was removed.",
        "the tree has changed, so DEPS was made again.",
    ]


def test_a_model_with_no_enhanced_graph_removes_deps_and_empty_nodes(toy_parser):
    given = rows("1 cats _ _ _ _ 1 odd 1.1:obj", "1.1 _ _ _ _ _ _ _ 0:root")
    (sentence,) = toy_parser(given, input="conllu", tasks="tree").sentences
    assert (sentence.words[0].deps, sentence.empty_nodes) == (None, [])
    assert "DEPS was removed" in sentence.notices[0]


@pytest.mark.parametrize("tasks", ["tags,tree", "lemmas"])
def test_cells_stay_where_the_tree_does(english, tasks):
    parsed = english("Dogs bark.", confidence=True)
    parsed.words[0].deps = "2:nsubj:mine"
    given = twinarc.Document(parsed.sentences)
    assert english(given, tasks=tasks).to_conllu() == given.to_conllu()


def test_a_new_confidence_takes_the_old_one_s_place(english):
    (sentence,) = english(WRONG, input="conllu", confidence=True).sentences
    assert sentence.confidence not in (None, 0.999)
    assert sentence.comment("rank") is None


AMBIGUOUS = "I saw the man with a telescope."


@pytest.mark.parametrize("is_right", [True, False])
def test_each_alternative_has_its_own_deps_and_no_other_tree_s_confidence(english, is_right):
    given = english(AMBIGUOUS, confidence=True)
    given[0].set_comment("checked_by_hand", "yes")
    if not is_right:
        given[0][0].deprel = "obj"
    (sentence,) = english(given, tasks="tags,tree", k_best=3)
    best, *others = sentence.alternatives()
    assert [tree.deps for tree in sentence.trees] == [
        tree.deps for tree in english(AMBIGUOUS, k_best=3)[0].trees
    ]
    assert (best.confidence is not None) == is_right
    assert not any("onfidence" in o.to_conllu() or o.comment("checked_by_hand") for o in others)


def test_with_no_enhanced_graph_only_the_given_tree_keeps_its_deps(toy_parser):
    given = toy_parser([["the", "cat", "sleeps"]])
    for word in given.words:
        word.deps = f"{word.head}:{word.deprel}"
    best, second = toy_parser(given, tasks="tree", k_best=2)[0].alternatives()
    assert all(word.deps for word in best)
    assert not any(word.deps for word in second)


def test_what_a_person_set_is_the_same_in_every_alternative(english):
    given = rows("1 I _ _ _ _ 2 nsubj 2:nsubj:mine SetByHand=HEAD", "2 saw", "3 old", "4 men")
    (sentence,) = english(given, input="conllu", keep=True, confidence=True, k_best=3)
    trees = sentence.alternatives()
    assert [(t[0].deps, t[0].misc) for t in trees] == [("2:nsubj:mine", "SetByHand=HEAD")] * 3
    assert all(tree[3].confidence is not None for tree in trees)
