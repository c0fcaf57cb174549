"""The Redwoods converter, on small analyses written for these tests."""

import importlib
import re
import sys
from collections import Counter

import pytest
from delphin import tsdb

import twinarc

from support import ROOT

# As in a full checkout, the tables have fields that the converter does not need.
RELATIONS = """item:
  i-id :integer :key
  i-origin :string
  i-input :string

parse:
  parse-id :integer :key
  run-id :integer :key
  i-id :integer :key
  p-input :string

result:
  parse-id :integer :key
  derivation :string
  mrs :string
"""


@pytest.fixture(scope="module")
def redwoods():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "recipes/semantic")
        yield importlib.import_module("redwoods")


def analysis(text, tagged, *predications, qeqs="h0 qeq h1"):
    """Tokens are ``form/TAG``, and a predication is ``name<some of the text> roles``."""
    tokens, end = [], 0
    for number, token in enumerate(tagged.split()):
        form, tag = token.rsplit("/", 1)
        start = text.index(form, end)
        end = start + len(form)
        place = f"{number + 1}, {number}, {number + 1}, <{start}:{end}>"
        tokens.append(f'({place}, 1, "{form}", 0, "null", "{tag}" 1.0)')

    def span(found):
        start = text.index(found[1])
        return f"<{start}:{start + len(found[1])}> LBL:"

    rels = " ".join(f"[ {re.sub('<(.*)>', span, each)} ]" for each in predications)
    return text, " ".join(tokens), f"[ LTOP: h0 INDEX: e2 RELS: < {rels} > HCONS: < {qeqs} > ]"


def write_profile(folder, *analyses):
    folder.mkdir()
    (folder / "relations").write_text(RELATIONS)
    tables = {
        "item": [(n, "", text) for n, (text, _, _) in enumerate(analyses)],
        "parse": [(n + 50, 1, n, tokens) for n, (_, tokens, _) in enumerate(analyses)],
        "result": [(n + 50, "", mrs) for n, (_, _, mrs) in enumerate(analyses) if mrs],
    }
    for name, rows in tables.items():
        (folder / name).write_text("".join(tsdb.join(row) + "\n" for row in rows), "utf-8")
    return folder


@pytest.fixture
def convert(redwoods, tmp_path):
    def run(one):
        (graph,) = redwoods.graphs([write_profile(tmp_path / "profile", one)], Counter())
        return graph

    return run


def edges(graph):
    word = {node.id: graph.text(node) for node in graph.nodes}
    found = {f"{word[e.source]} {e.label} {word[e.target]}" for e in graph.edges}
    return found | {f"top {word[top]}" for top in graph.tops}


def nodes(graph):
    return [f"{node.label} {' '.join(node.properties.values())}" for node in graph.nodes]


BARKING = analysis(
    "My dogs can't bark.",
    "My/PRP$ dogs/VBZ ca/MD n't/RB bark/VB ./.",
    "def_explicit_q<My> h4 ARG0: x3 RSTR: h5 BODY: h6",
    "poss<My> h7 ARG0: e8 ARG1: x3 ARG2: x9",
    "pron<My> h10 ARG0: x9",
    "_dog_n_1<dogs> h7 ARG0: x3 [ x NUM: pl ]",
    "neg<can't> h1 ARG0: e11 ARG1: h12",
    "_can_v_modal<can't> h13 ARG0: e2 ARG1: h14",
    "_bark_v_at<bark.> h15 ARG0: e16 ARG1: x3",
    qeqs="h0 qeq h1 h5 qeq h7 h12 qeq h13 h14 qeq h15",
)


def test_a_contraction_is_shared_out_and_a_wrong_tag_is_corrected(convert):
    graph = convert(BARKING)
    assert edges(graph) == {
        "top n't",
        "n't neg ca",
        "ca ARG1 bark",
        "bark ARG1 dogs",
        "My poss dogs",
    }
    assert nodes(graph) == [
        *("my PRP$ q:i-h-h", "dog NNS n:x", "can MD v_modal:e-h"),
        *("not RB neg:e-h", "bark VB v_at:e-i"),
    ]


@pytest.mark.parametrize("placeholder", ["<ipa/>", "<foreign/>", "<code/>"])
def test_a_placeholder_that_only_the_tokens_show_is_no_word(redwoods, tmp_path, placeholder):
    text, tokens, mrs = BARKING
    hidden = (text, tokens.replace('"dogs"', f'"{placeholder}"'), mrs)
    skipped = Counter()
    assert not list(redwoods.graphs([write_profile(tmp_path / "profile", hidden)], skipped))
    assert skipped == {"a placeholder": 1}


def test_a_conjunction_is_an_edge_and_its_first_conjunct_stands_for_it(convert):
    graph = convert(
        analysis(
            "Kim and Lee left at last.",
            "Kim/NNP and/CC Lee/NNP left/VBD at/IN last/JJ ./.",
            'named<Kim> h4 CARG: "Kim" ARG0: x5',
            "_and_c<and> h6 ARG0: x3 ARG1: x5 ARG2: x7",
            'named<Lee> h8 CARG: "Lee" ARG0: x7',
            "_leave_v_1<left> h1 ARG0: e2 ARG1: x3",
            "_at+last_a_1<at last.> h1 ARG0: e9 ARG1: e2",
        )
    )
    assert edges(graph) == {
        "top left",
        "Kim _and_c Lee",
        "left ARG1 Kim",
        "last ARG1 left",
        "last mwe at",
    }
    assert [node.label for node in graph.nodes] == ["Kim", "Lee", "leave", "at+last", "at+last"]


def test_an_opening_conjunction_is_the_top_and_an_implied_subject_is_no_word(convert):
    graph = convert(
        analysis(
            "But never wait",
            "But/CC never/RB wait/VB",
            "_but_c<But> h4 ARG0: e5 ARG1: u6 ARG2: e2",
            "_never_a_1<never> h1 ARG0: i7 ARG1: h8",
            "pron<never> h9 ARG0: x3 [ x PT: zero ]",
            "_wait_v_1<wait> h10 ARG0: e2 ARG1: x3",
            qeqs="h0 qeq h1 h8 qeq h10",
        )
    )
    assert edges(graph) == {"top But", "But ARG2 never", "never ARG1 wait"}


def more_than(*compared):
    return [
        'named<Kim> h4 CARG: "Kim" ARG0: x3',
        "_have_v_1<has> h1 ARG0: e2 ARG1: x3 ARG2: x5",
        "generic_entity<more than> h6 ARG0: x5",
        "much-many_a<more> h6 ARG0: e7 ARG1: x5",
        "more_comp<more> h6 ARG0: e8 ARG1: e7 ARG2: x9",
        *compared,
    ]


def test_more_than_modifies_a_numeral_whose_noun_is_then_the_argument(convert):
    counted = more_than('card<40> h10 CARG: "40" ARG0: e11 ARG1: x9', "_dog_n_1<dogs> h10 ARG0: x9")
    tagged = "Kim/NNP has/VBZ more/JJR than/IN 40/CD dogs/NNS"
    graph = convert(analysis("Kim has more than 40 dogs", tagged, *counted))
    assert edges(graph) == {
        *("top has", "has ARG1 Kim", "has ARG2 dogs"),
        *("than mwe more", "than ARG1 40", "40 ARG1 dogs"),
    }
    assert nodes(graph)[2:4] == ["more+than JJR p:e-u", "more+than IN p:e-u"]


def test_an_amount_with_no_noun_is_itself_the_argument(convert):
    compared = more_than('named<Lee> h10 CARG: "Lee" ARG0: x9')
    tagged = "Kim/NNP has/VBZ more/JJR than/IN Lee/NNP"
    graph = convert(analysis("Kim has more than Lee", tagged, *compared))
    assert edges(graph) == {"top has", "has ARG1 Kim", "has ARG2 more", "more than Lee"}


def test_markup_goes_and_a_hyphenated_word_is_one_node(convert):
    graph = convert(
        analysis(
            "⌊=⌊/Web/⌋-based ⌊∗maps∗⌋, 5 million¦2=⌋",
            "Web/NN -/HYPH based/VBN maps/NNS ,/, 5/CD million/CD",
            "unknown<Web/⌋-based ⌊∗maps> h1 ARG0: e2 ARG: x3",
            "compound<Web/⌋-based> h4 ARG0: e5 ARG1: e6 ARG2: x7",
            "_web_n_1<Web> h8 ARG0: x7",
            "_base_v_1<based> h4 ARG0: e6 ARG1: i9 ARG2: x3",
            "_map_n_of<maps> h4 ARG0: x3 [ x NUM: pl ]",
            'card<5> h10 CARG: "5" ARG0: e11',
            'card<million> h12 CARG: "1000000" ARG0: i13',
            "times<million> h4 ARG0: e14 ARG1: x3 ARG2: h10 ARG3: h12",
        )
    )
    assert graph.input == "Web-based maps, 5 million"
    assert edges(graph) == {
        "top maps",
        "Web-based ARG2 maps",
        "5 times million",
        "million ARG1 maps",
    }
    assert graph.nodes[0].label == "web-based"


def test_the_command_writes_three_splits_and_counts_what_it_skips(
    redwoods, tmp_path, monkeypatch, capsys
):
    text, tokens, mrs = BARKING
    bad = [(text, tokens, ""), (text, tokens, "[ LTOP:"), ("⌊×x^2×⌋ barks", tokens, mrs)]
    monkeypatch.setattr(sys, "argv", ["redwoods.py", str(tmp_path), str(tmp_path / "dm")])
    with pytest.raises(SystemExit):
        redwoods.main()
    assert "lacks the profiles ecoc" in capsys.readouterr().err

    for name in (name for names in redwoods.SPLITS.values() for name in names):
        write_profile(tmp_path / name, BARKING, *bad * (name == "hike"))
    redwoods.main()
    assert capsys.readouterr().err.splitlines()[1] == (
        "dev: 3 graphs, 1 skipped for no analysis, 1 skipped for an unreadable analysis, "
        "1 skipped for a placeholder"
    )
    ids = [graph.id for graph in twinarc.read(tmp_path / "dm/test.mrp").graphs()]
    assert ids == ["ws213-0", "cb-0", "vm32-0"]
