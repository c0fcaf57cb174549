"""MRP without ``input``, as mtool writes it from SDP."""

import json

import pytest

from twinarc import InputError
from twinarc.formats.mrp import read_mrp, write_mrp
from twinarc.formats.sdp import read_sdp, write_sdp
from twinarc.formats.textless import with_common_text
from twinarc.scoring.graphs import pair_scores

SDP = """#SDP 2015
#1
1\tOh\toh\tUH\t-\t-\t_\t_
2\tcats\tcat\tNNS\t-\t-\t_\tARG1
3\tchase\tchase\tVBP\t+\t+\t_\t_
4\tmice\tmouse\tNNS\t-\t-\t_\tARG2
"""


def textless(*edges, anchors=None):
    ids = sorted({2, *(target for target, _ in edges)})
    nodes = [{"id": id} | ({"anchors": [anchors[id]]} if anchors else {}) for id in ids]
    described = {"id": "1", "flavor": 0, "framework": "dm", "tops": [2], "nodes": nodes}
    described["edges"] = [{"source": 2, "target": t, "label": label} for t, label in edges]
    return next(read_mrp([json.dumps(described)]))


def as_sdp():
    return next(read_sdp(SDP.splitlines()))


def as_mrp():
    return next(read_mrp(write_mrp([as_sdp()])))


def labelled_f1(gold, system):
    return pair_scores(*with_common_text(gold, system), mrp=True)["LF"].f1


@pytest.mark.parametrize("gold", [as_sdp(), as_mrp(), textless((1, "ARG1"), (3, "ARG2"))])
def test_a_node_s_id_is_its_word_s_position(gold):
    assert labelled_f1(gold, textless((1, "ARG1"), (3, "ARG2"))) == 100
    wrong = textless((0, "ARG1"), (3, "ARG2"))
    assert labelled_f1(gold, wrong) == labelled_f1(wrong, gold) == pytest.approx(200 / 3)


def test_anchors_point_into_the_other_graph_s_text():
    spans = {1: {"from": 3, "to": 7}, 2: {"from": 8, "to": 13}}
    system = textless((1, "ARG1"), anchors=spans)
    assert labelled_f1(as_mrp(), system) == pytest.approx(80)
    assert labelled_f1(system, system) == 100


def test_nodes_that_fit_no_word_are_refused():
    with pytest.raises(InputError, match="fit no known words"):
        with_common_text(as_sdp(), textless((9, "ARG1")))


def test_it_converts_only_where_the_text_is_not_needed():
    graph = textless((1, "ARG1"))
    assert "input" not in json.loads("".join(write_mrp([graph])))
    with pytest.raises(InputError, match="has no input"):
        list(write_sdp([graph]))
