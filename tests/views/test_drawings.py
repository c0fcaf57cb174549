import re
from itertools import combinations
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

import twinarc
from twinarc import Document, Edge, InputError, Node, UsageError
from twinarc.formats.graph_words import sentence_holding
from twinarc.views import printable, svg
from twinarc.views.figures import figure
from twinarc.views.pages import NOTEBOOK_SENTENCES, figures_html, figures_svg
from twinarc.views.pairing import paired_sentences
from twinarc.views.terminal import figures_text

from support import SEMANTIC, graphs, needs_shared, rows, sentences_of

SVG = "{http://www.w3.org/2000/svg}"
HOSTILE = '<script>"&\x1b[31m\x00\x9b\u202e\ud800\uffff'


def sentence(*lines):
    return sentences_of(rows(*lines))[0]


def with_heads(heads):
    cells = ("_" if head is None else head for head in heads)
    return sentence(*(f"{i} w{i} _ _ _ _ {head} r{i}" for i, head in enumerate(cells, 1)))


def texts(drawing):
    return [node.text for node in ElementTree.fromstring(drawing).iter(f"{SVG}text")]


def lines(one, against=None, **options):
    drawn = figure([one], [against] if against else [], **options)
    return "".join(figures_text([drawn])).splitlines()[1:]


@pytest.fixture
def left():
    return sentence(
        "1 She _ PRON _ _ 4 nsubj 4:nsubj|4.1:nsubj",
        "2-3 didn't",
        "2 did _ AUX _ _ 4 aux 4:aux",
        "3 n't _ PART _ _ 4 advmod 4:advmod Confidence=0.41",
        "4 go _ VERB _ _ 0 root 0:root Confidence=0.9",
        "4.1 ran _ VERB _ _ _ _ 4:conj",
    )


def test_a_tree_in_the_terminal(left):
    assert lines(left) == [
        "╭►─ 1 She  PRON  nsubj         ← 4 go",
        "├►─ 2 did  AUX   aux           ← 4 go  [2-3 didn't]",
        "├►─ 3 n't  PART  advmod ?0.41  ← 4 go",
        "●── 4 go   VERB  root",
        "? doubtful, with its confidence",
    ]


def test_crossing_arcs_cross_in_the_terminal():
    lanes = [line.split()[0] for line in lines(with_heads([3, 0, 2, 2]))]
    assert "┼" in "".join(lanes)


def test_wide_characters_keep_the_columns():
    drawn = lines(sentence("1 加长型 _ X _ _ 2 a", "2 e\u0301 _ X _ _ 0 root"))
    assert len({cell_len(line.partition(" X ")[0]) for line in drawn}) == 1


def test_svg_has_every_word_label_and_mark(left):
    assert {"She", "didn't", "nsubj", "root", "advmod ?0.41"} <= set(texts(svg(left)))
    assert "root ?0.90" in texts(svg(left, threshold=0.95))
    assert "?" not in "".join(texts(svg(left, threshold=0.41)))


def test_the_enhanced_graph_has_empty_nodes_and_marks_added_edges(left):
    assert {"(ran)", "nsubj", "nsubj*", "conj*"} <= set(texts(svg(left, graph="enhanced")))
    left.words[0].deps = "2.1:dep"
    with pytest.raises(InputError, match=r"empty node 2\.1"):
        svg(left, graph="enhanced")
    with pytest.raises(UsageError, match="ud, enhanced"):
        svg(left, graph="dm")


@settings(max_examples=40)
@given(
    st.integers(1, 7).flatmap(
        lambda n: st.lists(st.none() | st.integers(0, n), min_size=n, max_size=n)
    )
)
def test_any_heads_are_drawn_and_no_labels_overlap(heads):
    odd = with_heads(heads)
    labels = {f"r{i}" for i, head in enumerate(heads, 1) if head is not None}
    drawn = " ".join(lines(odd))
    assert labels == set(re.findall(r"r\d(?!, no head)", drawn))
    assert drawn.count(", no head") == heads.count(None)
    root = ElementTree.fromstring(svg(odd))
    assert labels <= set(texts(svg(odd)))
    patches = list(root.iter(f"{SVG}rect"))[1:]
    boxes = [[float(p.get(key)) for key in ("x", "y", "width", "height")] for p in patches]
    for (x, y, width, height), (u, v, other_width, _) in combinations(boxes, 2):
        assert x + width <= u or u + other_width <= x or abs(y - v) >= height


def test_hostile_text_stays_text_everywhere(left):
    for word in left.words:
        word.form = word.upos = word.deprel = HOSTILE
    left.tokens[1].form = HOSTILE
    other = left.copy()
    other.words[0].head = 2
    drawn = [figure([left], [other], heading=HOSTILE, names=(HOSTILE, HOSTILE))]
    pictures = [svg(left), "".join(figures_svg(drawn, HOSTILE))]
    for picture in pictures:
        assert printable(HOSTILE) in texts(picture)
        for node in ElementTree.fromstring(picture).iter():
            assert node.tag.removeprefix(SVG) in {"svg", "title", "g", "rect", "path", "text"}
            assert not {"style", "href"} & node.attrib.keys()
    markup = [*pictures, "".join(figures_html(drawn, HOSTILE)), left._repr_html_()]
    assert not any("<script" in each for each in markup)
    for each in [*markup, "".join(figures_text(drawn))]:
        assert each.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("forms", "order"),
    [("הכלב רץ Rex .", "4321"), ("ركض الكلب 3 .", "4321"), ("He said שלום .", "1234")],
)
def test_words_run_in_the_direction_of_their_script(forms, order):
    cells = enumerate(forms.split(), 1)
    drawing = svg(sentence(*(f"{i} {form} _ _ _ _ {i - 1} r{i}" for i, form in cells)))
    nodes = list(ElementTree.fromstring(drawing).iter(f"{SVG}text"))
    xs = {node.get("data-word") or node.text: float(node.get("x")) for node in nodes}
    assert "".join(sorted("1234", key=xs.get)) == order
    assert min(xs["1"], xs["2"]) < xs["r2"] < max(xs["1"], xs["2"])


def test_a_right_to_left_word_cannot_reorder_its_line_in_the_terminal():
    drawn = sentence("1 ילד _ NOUN _ _ 2 nsubj", "2 רץ _ VERB _ _ 0 root", "3 7 _ NUM _ _ 2 obl")
    title, *found = "".join(figures_text([figure([drawn], heading="#1")])).splitlines()
    assert title == "#1  \u2067ילד רץ 7\u2069"
    assert found[0].endswith("1 \u2067ילד\u2069  NOUN  nsubj  ← 2 \u2067רץ\u2069")
    assert len({cell_len(re.split("NOUN|VERB|NUM", line)[0]) for line in found}) == 1


def test_printable_leaves_real_spelling_alone():
    assert printable("می\u200cروم 👩\u200d👧 é\\") == "می\u200cروم 👩\u200d👧 é\\"
    assert printable("a\x1b[2J\n\u202e") == r"a\x1b[2J\n\u202e"


def test_colour_adds_nothing_but_colour(left):
    coloured = "".join(figures_text([figure([left])], colour=True))
    assert "\x1b[" in coloured
    assert re.sub(r"\x1b\[\d+m", "", coloured) == "".join(figures_text([figure([left])]))


def test_differences(left):
    other = left.copy()
    assert not figure([left], [other]).differs
    other.words[0].deprel, other.words[1].upos = "obj", "VERB"
    shown = set(texts(svg(left, against=other)))
    assert {"- obj", "+ nsubj", "aux", "-VERB +AUX"} <= shown


def test_words_that_only_one_side_has_get_their_own_places():
    whole = sentence("1 e-mail _ _ _ _ 2 obj", "2 me _ _ _ _ 0 root")
    cut = sentence("1 e- _ _ _ _ 2 dep", "2 mail _ _ _ _ 3 obj", "3 me _ _ _ _ 0 root")
    shown = set(texts(svg(cut, against=whole)))
    assert {"- e-mail", "+ e-", "+ mail", "me", "root", "- obj", "+ obj"} <= shown
    with pytest.raises(InputError, match="same text"):
        svg(cut, against=with_heads([0]))


def test_sentences_pair_by_shared_ends_or_else_by_text():
    a, b, c = (sentence(f"1 {form}") for form in "abc")
    joined = sentence("1 a", "2 b")
    assert paired_sentences([a, b, c], [joined, c]) == [
        (range(1, 3), [a, b], [joined]),
        (range(3, 4), [c], [c]),
    ]
    assert paired_sentences([a, b, c], [c]) == [(range(3, 4), [c], [c])]
    with pytest.raises(InputError, match="nothing can be compared"):
        paired_sentences([a], [b])


@pytest.mark.parametrize("make", [graphs.toy_dm, graphs.toy_ucca])
def test_graphs_show_every_edge_and_their_differences(make):
    for graph in make(12, seed=1):
        held = sentence_holding(graph)
        labels = [edge.label + "*" * edge.remote for edge in graph.edges]
        for shown in (texts(svg(held)), " ".join(lines(held)).split()):
            assert all(shown.count(label) >= labels.count(label) for label in labels)
        other = held.copy()
        other.graph().edges[-1].label = "Z"
        assert {"- Z", f"+ {labels[-1]}"} <= set(texts(svg(held, against=other)))


def test_units_may_be_implicit_or_lie_on_a_cycle():
    nodes = [Node(0), Node(1), Node(2, [(0, 2)]), Node(3)]
    edges = [Edge(0, 1, "H"), Edge(1, 2, "P"), Edge(1, 3, "A"), Edge(1, 0, "E")]
    held = sentence_holding(twinarc.Graph("1", "ucca", "Go", [0], nodes, edges))
    assert {"(implicit)", "Go", "H", "P", "A", "E"} <= set(texts(svg(held)))
    assert {"(implicit)", "Go", "H", "P", "A", "E"} <= set(" ".join(lines(held)).split())


@needs_shared
@pytest.mark.parametrize("name", ["dm.sdp", "psd.mrp", "ucca.mrp"])
def test_real_graphs_are_drawn(name):
    for held in twinarc.read(SEMANTIC / "lpps" / name).sentences[:30]:
        assert {word.form for word in held.words} <= set(texts(svg(held, against=held)))
        assert len(lines(held)) > 1


def test_a_notebook_shows_the_start_of_a_long_document(left):
    assert left._repr_html_().count("<svg") == 1
    shown = Document([left] * 50)._repr_html_()
    assert shown.count("<svg") == NOTEBOOK_SENTENCES
    assert "of 50 sentences" in shown
