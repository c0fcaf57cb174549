import networkx
import numpy as np
import pytest

import twinarc
from twinarc.decode.reachability import reachable_edges
from twinarc.tasks.enhanced import EnhancedTask, gold_arcs, write_arcs

from support import EWT, needs_shared, rows, sentences_of


def sentence_of(*words):
    lines = (f"{n} {w.split()[0]} _ _ _ _ _ _ {w.split()[1]}" for n, w in enumerate(words, 1))
    return sentences_of(rows(*lines))[0]


def test_lexical_labels_become_placeholders_and_come_back():
    sentence = sentence_of(
        "left 0:root",
        "Because 5:case",
        "of 2:fixed",
        "my 5:nmod:poss",
        "cat 1:obl:because_of",
        "dog 1:obl:because_of|5:conj:and",
        "and 8:cc",
        "hen 1:obl:odd|5:conj:and",
    )
    given, arcs = sentence.to_conllu(), gold_arcs(sentence)
    assert [label for word, _, label in arcs if word > 3] == [
        "nmod:poss",
        "obl:[case]",
        "obl:[case]",
        "conj:[cc]",
        "cc",
        "obl:odd",
        "conj:[cc]",
    ]
    write_arcs(sentence, arcs)
    assert sentence.to_conllu() == given


def test_a_placeholder_with_no_fitting_word_is_dropped():
    sentence = sentence_of("go _", "@ _", "5 _")
    write_arcs(sentence, [(1, 0, "root"), (2, 3, "case"), (3, 1, "advcl:[mark]|obl:[case]")])
    assert sentence.words[2].deps == "1:advcl|1:obl"


def test_dependents_of_empty_nodes_take_their_basic_arc():
    lines = [
        "1 a _ _ _ _ 0 root 0:root",
        "1.1 _ _ _ _ _ _ _ 1:conj",
        "2 b _ _ _ _ 1 orphan 1.1:obj",
    ]
    assert gold_arcs(sentences_of(rows(*lines))[0]) == [(1, 0, "root"), (2, 1, "orphan")]


@pytest.mark.parametrize("deps", ["nsubj", "9:obj", "1:"])
def test_bad_deps_name_their_line(deps):
    with pytest.raises(twinarc.InputError, match=r"^2: DEPS"):
        gold_arcs(sentence_of("a 0:root", f"b {deps}"))


@pytest.mark.parametrize("bias", [-5, -1, 0])
def test_every_word_becomes_reachable_and_no_confident_edge_is_lost(bias):
    for seed in range(50):
        scores = np.random.default_rng(seed).normal(bias, size=(9, 9))
        chosen = reachable_edges(scores)
        assert networkx.descendants(networkx.DiGraph(chosen.T), 0) == set(range(1, 9))
        assert not chosen[0].any()
        assert not chosen.diagonal().any()
        assert (chosen | np.eye(9, dtype=bool) | (scores <= 0))[1:].all()
        assert ((chosen & (scores <= 0)).sum(axis=1) <= 1).all()


def test_the_best_edge_joins_an_unreachable_cycle():
    scores = np.full((4, 4), -9.0)
    scores[1, 0] = scores[2, 3] = scores[3, 2] = 1
    scores[3, 1], scores[2, 1] = -1, -2
    assert np.argwhere(reachable_edges(scores)).tolist() == [[1, 0], [2, 3], [3, 1], [3, 2]]


@needs_shared
def test_ewt_s_labels_shrink_and_still_come_back():
    sentences = [s for s in twinarc.read(EWT / "dev.conllu.gz").sentences if not s.empty_nodes]
    literal = {label for s in sentences for word in s.words for _, label in word.enhanced}
    assert len(EnhancedTask.learn(sentences).relations) < len(literal) / 2
    for sentence in sentences:
        given = sentence.to_conllu()
        write_arcs(sentence, gold_arcs(sentence))
        assert sentence.to_conllu() == given
