"""A UCCA word's tag and its dependents' labels, chosen together."""

import numpy as np
import pytest

from twinarc.decode.ucca import WordArcs
from twinarc.tasks.graphs.spines import SpineChooser, siblings_in

TAGS = ["_", "C", "P", "C/P"]
LABELS = ["root", "A@1", "E@1", "A@2", "~@0"]
SIBLINGS = [("P", "A"), ("C", "E"), ("~", "~")]


def chosen(tags, heads, labels, siblings=SIBLINGS):
    def chances(rows, names):
        return np.array([[row.get(name, 0) for name in names] for row in rows], np.float32)

    chooser = SpineChooser(TAGS, LABELS, siblings)
    found = chooser.choose(chances(tags, TAGS), np.array(heads), chances(labels, LABELS))
    return [TAGS[n] for n in found[0]], [LABELS[n] for n in found[1]]


def test_siblings_pair_an_arc_with_the_head_child_at_its_level():
    # "Kim is leaving .", where "is leaving" is one process
    gold = WordArcs(["_", "_", "C/P/H", "_"], [3, 3, 0, 3], ["A@2", "F@1", "root", "U@3"], {})
    assert siblings_in([gold]) == (("P", "A"), ("C", "F"), ("H", "U"))


def test_a_slip_in_a_large_corpus_makes_no_siblings():
    usual, slip = (WordArcs(["_", "C"], [2, 0], [arc, "root"], {}) for arc in ("E@1", "A@1"))
    assert siblings_in([usual] * 100 + [slip]) == (("C", "E"), ("C", "A"))
    assert siblings_in([usual] * 30_000 + [slip]) == (("C", "E"),)


def test_an_arc_into_a_multiword_unit_counts_for_the_unit_s_first_word():
    # "old New York", where "old" hangs from "York"
    tags = [{"_": 1}, {"_": 0.8, "C": 0.2}, {"_": 1}]
    labels = [{"E@1": 1}, {"root": 1}, {"~@0": 1}]
    assert chosen(tags, [3, 0, 2], labels) == (["_", "C", "_"], ["E@1", "root", "~@0"])


@pytest.mark.parametrize(
    ("tag", "label", "expected"),
    [
        ({"C": 0.55, "P": 0.45}, {"A@1": 0.9, "E@1": 0.1}, ("P", "A@1")),
        ({"C": 0.9, "P": 0.1}, {"A@1": 0.55, "E@1": 0.45}, ("C", "E@1")),
        ({"_": 0.9, "P": 0.1}, {"A@1": 1}, ("P", "A@1")),
        ({"C/P": 1}, {"A@1": 0.8, "A@2": 0.2}, ("C/P", "A@2")),
        ({"_": 1}, {"A@1": 0.7, "E@1": 0.3}, ("_", "A@1")),  # nothing fits
    ],
)
def test_the_less_sure_side_gives_way(tag, label, expected):
    tags, labels = chosen([{"_": 1}, tag], [2, 0], [label, {"root": 1}])
    assert (tags, labels) == (["_", expected[0]], [expected[1], "root"])


def test_dependents_together_outweigh_a_tag_that_one_alone_does_not():
    head, arc = {"C": 0.7, "P": 0.3}, {"A@1": 0.65, "E@1": 0.35}
    assert chosen([head, {"_": 1}], [0, 1], [{"root": 1}, arc])[0][0] == "C"
    assert chosen([head, {"_": 1}, {"_": 1}], [0, 1, 1], [{"root": 1}, arc, arc])[0][0] == "P"


def test_one_word_keeps_its_likeliest_tag():
    assert chosen([{"C": 0.6, "P": 0.4}], [0], [{"root": 1}]) == (["C"], ["root"])


def test_a_bare_root_is_a_scene_that_punctuation_can_stand_beside():
    chooser = SpineChooser(["_"], ["root", "U@0", "U@1"], [("~", "U"), ("H", "U")])
    labels = np.array([[1, 0, 0], [0, 0.2, 0.8], [0, 0.2, 0.8]], np.float32)
    _, found = chooser.choose(np.ones((3, 1), np.float32), np.array([0, 1, 2]), labels)
    assert found.tolist() == [0, 2, 1]
