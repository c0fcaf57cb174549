"""PSD's tops and lemmas, whatever the networks say."""

import re

import pytest

from twinarc import Graph, Node
from twinarc.document import Word
from twinarc.frameworks import PSD
from twinarc.tasks.graphs.node_lemmas import NodeLemmatiser
from twinarc.tasks.graphs.well_formed import final_tops, seed_tops
from twinarc.tasks.lemmas.dictionary import Dictionary
from twinarc.tasks.lemmas.task import LemmaTask

# He sat and panted, thinking
SAT = [(2, 3, "CONJ.member"), (4, 3, "CONJ.member"), (1, 2, "ACT-arg"), (5, 4, "COMPL")]


@pytest.mark.parametrize("seeds", [[2], [4], [2, 4], [3], [2, 5], [2, 3]])
def test_the_tops_are_the_conjuncts_of_the_best_and_no_word_that_depends_on_another(seeds):
    assert final_tops(seeds, [(*arc, 1.0) for arc in SAT], PSD.rules) == [2, 4]


def test_a_conjunct_with_a_head_is_a_top_only_as_the_best():
    arcs = [(*arc, 1.0) for arc in [*SAT, (2, 6, "PAT-arg"), (4, 6, "PAT-arg")]]
    assert final_tops([6, 2], arcs, PSD.rules) == [6]
    assert final_tops([2], arcs, PSD.rules) == [2]


def test_every_word_above_zero_may_be_a_top_and_one_always_is():
    words = [Word(1, "Sit"), Word(2, "pant"), Word(3, "!")]
    assert seed_tops(words, set(), [1, 2, 3], PSD.rules) == [2, 1]
    assert seed_tops(words, set(), [-1, -2, 3], PSD.rules) == [1]
    assert final_tops([2, 1], [], PSD.rules) == [1, 2]


def test_lemmas_are_mended_by_their_tags():
    seen = ["cats cat NOUN NNS", "cat cat NOUN NN", "hoped hope VERB VBD", "gave give VERB VBD"]
    words = [Word(1, *each.split()) for each in seen]
    lemmatiser = NodeLemmatiser(LemmaTask((), dictionary=Dictionary.learn(words, [], tagged=True)))
    cases = [
        "Her her PRP$ #PersPron",
        "him #PimsPron PRP #PersPron",
        "Cats cats NNS cat",
        "gave gave_up VBD give_up",
        "up up RB up",
        "hoped hop_out VBD hope",  # no "out" is there
        "Hal #PalsPron NNP Hal",
        "n't #Neg RB #Neg",
        ", #Comma , #Comma",
        "#tag #tag SYM #tag",
        "a_b a_b FW a_b",
    ]
    forms, guesses, tags, expected = zip(*map(str.split, cases), strict=True)
    text = " ".join(forms)
    spans = [found.span() for found in re.finditer(r"\S+", text)]
    nodes = [Node(n, [spans[n]], guesses[n], {"pos": tags[n]}) for n in range(len(cases))]
    lemmatiser.mend(Graph("", "psd", text, nodes=nodes))
    assert tuple(node.label for node in nodes) == expected
