import networkx
import numpy as np
import pytest

import twinarc
from twinarc.batch import Batch
from twinarc.tasks.base import Encoded, TaskData
from twinarc.tasks.graphs.enhanced import EnhancedTask, deps_column, gold_arcs

from support import EWT, needs_shared, rows, sentences_of


def write_arcs(sentence, arcs):
    cells = deps_column(Batch.of([sentence]), arcs).values()
    for word, deps in zip(sentence.words, cells, strict=True):
        word.deps = deps


def sentence_of(*words):
    lines = (f"{n} {w.split()[0]} _ _ _ _ _ _ {w.split()[1]}" for n, w in enumerate(words, 1))
    return sentences_of(rows(*lines))[0]


def learned(sentences):
    return EnhancedTask.learn(TaskData("enhanced", sentences, {"tree": None}))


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


RELATIVE = [
    "1 cats _ _ _ _ 0 root 0:root|3:nsubj",
    "2 that _ _ _ _ 3 nsubj 1:ref",
    "3 pull _ _ _ _ 1 acl:relcl 1:acl:relcl",
    "4 in _ _ _ _ 5 case 5:case",
    "5 rain _ _ _ _ 3 obl 3:obl:in",
    "6 I _ _ _ _ 3 nsubj 3:nsubj",
]


def test_only_what_the_tree_lacks_is_an_edge_to_learn():
    (sentence,) = sentences_of(rows(*RELATIVE))
    task = learned([sentence])
    assert task.refinements["nsubj"] == ("_", "nsubj")
    assert task.refinements["obl"] == ("obl:[case]",)
    targets = task.targets(sentence)
    assert np.argwhere(targets["edges"] >= 0).tolist() == [[1, 3], [2, 1]]
    assert np.flatnonzero(targets["relations"] >= 0).tolist() == [2, 6]


@pytest.mark.parametrize("bias", [-5, -1, 0])
def test_whatever_the_scores_every_word_is_reachable_and_agrees_with_its_tree(bias):
    random, sentences = np.random.default_rng(0), sentences_of(rows(*RELATIVE) * 50)
    task = learned(sentences)
    sentences[0].words[3].deprel = "unheard"

    class Noise:
        def run(self, network, inputs, offsets=None):
            if "vectors" not in inputs:
                return {
                    "relations": random.normal(size=(len(inputs["as_head"]), len(task.relations)))
                }
            roles = dict.fromkeys(("as_dependent", "as_head"), inputs["vectors"])
            return {"arcs": random.normal(bias, size=50 * 7 * 7), **roles}

    batch = Batch.of(sentences)
    scores = task.scores(Encoded(batch, np.zeros((350, 2)), None), Noise())
    for sentence in task.decode(scores, batch).sentences():
        edges = [(head, word.id) for word in sentence.words for head, _ in word.enhanced]
        assert networkx.descendants(networkx.DiGraph(edges), 0) == set(range(1, 7))
        for word in sentence.words:
            for head, label in word.enhanced:
                assert head != word.id
                assert (head == 0) == (label == "root")
                assert head != word.head or label.startswith(word.deprel)


@needs_shared
def test_ewt_s_labels_shrink_and_still_come_back():
    sentences = [s for s in twinarc.read(EWT / "dev.conllu.gz").sentences if not s.empty_nodes]
    literal = {label for s in sentences for word in s.words for _, label in word.enhanced}
    assert len(learned(sentences).relations) < len(literal) / 2
    for sentence in sentences:
        given = sentence.to_conllu()
        write_arcs(sentence, gold_arcs(sentence))
        assert sentence.to_conllu() == given


def test_the_antecedent_takes_the_role_of_a_pronoun_that_becomes_ref():
    (sentence,) = sentences_of(
        rows(
            "1 boats boat NOUN _ _ 0 root 0:root|3:nsubj",
            "2 that that PRON _ _ 3 nsubj 1:ref",
            "3 sank sink VERB _ _ 1 acl:relcl 1:acl:relcl",
        )
    )
    basic, deprels = [(1, 0, "root"), (2, 3, "_"), (3, 1, "acl:relcl")], ["root", "nsubj", "acl"]
    task, arcs = learned([sentence]), [*basic, (2, 1, "ref")]
    by_word = {arc[0]: arc for arc in basic}
    assert task._with_antecedents(arcs, by_word, deprels)[4:] == [(1, 3, "nsubj")]
    assert len(task._with_antecedents(arcs, by_word, deprels)) == 5
