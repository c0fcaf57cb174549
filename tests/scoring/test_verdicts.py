import random

import pytest

from twinarc.formats.files import TextFile
from twinarc.formats.graph_files import read_graphs
from twinarc.scoring import Score, evaluate, evaluate_graphs
from twinarc.scoring.bootstrap import graph_counts, tree_counts
from twinarc.scoring.breakdowns import Confusion, break_down
from twinarc.scoring.published import evaluate_no_punct, label_accuracy
from twinarc.scoring.verdicts import graph_verdicts, tree_verdicts

from support import SEMANTIC, needs_shared, rows, sentences_of, toy


def tree(*words):
    """From words such as "She 2 nsubj"."""
    parts = (word.split() for word in words)
    return sentences_of(rows(*(f"{i} {f} _ _ _ _ {h} {r}" for i, (f, h, r) in enumerate(parts, 1))))


GOLD = tree("Her 2 nmod:poss", "dog 3 nsubj", "left 0 root", "today 3 obl", ". 3 punct")
SYSTEM = tree("Her 2 nmod", "dog 3 obj", "left 0 root", "today 2 punct", ". 4 dep")


def total(scores):
    return sum(scores, Score())


def test_punctuation_is_what_gold_says_and_labels_are_whole():
    scores = evaluate_no_punct(GOLD, SYSTEM)
    assert (scores["UAS"], scores["LAS"]) == (Score(3, 4, 4), Score(1, 4, 4))
    assert label_accuracy(GOLD, SYSTEM) == Score(1, 3, 3)


def test_p_is_punctuation_only_where_gold_has_no_punct():
    penn = tree("Go 0 ROOT", "! 1 P")
    assert evaluate_no_punct(penn, tree("Go 0 root", "! 0 P"))["LAS"] == Score(1, 1, 1)
    assert evaluate_no_punct(penn + GOLD, penn + GOLD)["LAS"] == Score(6, 6, 6)


def test_length_counts_punctuation_and_the_boundary_is_long():
    short = tree("Go 0 root")
    scores = evaluate_no_punct(GOLD + short, SYSTEM + short, boundary=5)
    assert (scores["UAS n<5"], scores["UAS n>=5"]) == (Score(1, 1, 1), Score(3, 4, 4))
    assert "UAS n>=6" not in evaluate_no_punct(GOLD, SYSTEM, boundary=6)


def test_breakdowns():
    found = break_down(tree_verdicts(GOLD, SYSTEM))
    assert (found.relations["nmod"], found.relations["obj"]) == (Score(1, 1, 1), Score(0, 0, 1))
    assert found.arc_lengths == {"root": Score(1, 1, 1), "1": Score(1, 3, 3), "2": Score(0, 1, 1)}
    assert found.sentence_lengths["1-10"]["unlabelled"] == Score(3, 5, 5)
    assert Confusion("nsubj", "obj", 1, 1) in found.confusions
    assert Confusion("obl", "punct", 1, 0) in found.confusions


def test_other_tokens_and_sentences():
    system = tree("Her 2 nmod", "dog 0 root") + tree("left 0 root", "to 3 case", "day. 1 obl")
    assert tree_counts(GOLD, system)["LAS"] == {0: evaluate(GOLD, system)["LAS"]}
    assert break_down(tree_verdicts(GOLD, system)).relations["obl"] == Score(0, 1, 1)


@pytest.mark.parametrize("seed", range(3))
def test_every_breakdown_adds_up_to_the_official_score(seed):
    chance, gold = random.Random(seed), sentences_of(toy.treebank(30, seed))
    system = [sentence.copy() for sentence in gold]
    for word in (word for sentence in system for word in sentence.words):
        word.head = chance.choice([word.head, word.head, None, 0, 1])
        word.deprel = chance.choice([word.deprel, word.deprel, "obj:x", None])
    official, found = evaluate(gold, system), break_down(tree_verdicts(gold, system))
    assert total(found.relations.values()) == total(found.arc_lengths.values()) == official["LAS"]
    assert total(s["unlabelled"] for s in found.sentence_lengths.values()) == official["UAS"]
    for name, counts in tree_counts(gold, system).items():
        assert total(counts.values()) == official[name]


@needs_shared
@pytest.mark.parametrize("name", ["dm-edges", "psd-missing", "ucca-remote", "ucca-ewt"])
def test_breakdowns_of_graphs_add_up_too(name):
    gold, system = (
        read_graphs(TextFile(SEMANTIC / f"scoring/{name}.{side}.mrp"))
        for side in ("gold", "system")
    )
    metric, official = "UCCA" if "ucca" in name else "LF", evaluate_graphs(gold, system, mrp=False)
    found = break_down(list(graph_verdicts(gold, system)))
    assert total(found.relations.values()) == total(found.arc_lengths.values()) == official[metric]
    assert total(graph_counts(gold, system, mrp=False)[metric].values()) == official[metric]
    assert all(cases and cases[0].example.marked for cases in found.examples.values())
