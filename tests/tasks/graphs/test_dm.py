"""What makes a DM graph well formed, whatever the networks say."""

import numpy as np
import pytest

from twinarc import Edge, Graph, Node
from twinarc.document import Word
from twinarc.formats.graph_words import graph_sentence, hyphenated_runs
from twinarc.formats.lexicon import LexiconEntry
from twinarc.frameworks import DM
from twinarc.graph import GraphToken
from twinarc.tasks.graphs.edges import ScoredEdges
from twinarc.tasks.graphs.hyphens import keeps_hyphens
from twinarc.tasks.graphs.node_lemmas import NodeLemmatiser, join_expressions
from twinarc.tasks.graphs.well_formed import WellFormedArcs, roles_matching, seed_tops
from twinarc.tasks.lemmas.dictionary import Dictionary
from twinarc.tasks.lemmas.task import LemmaTask

from support.graphs import assert_well_formed_dm

LABELS = ("ARG1", "ARG2", "compound")


def chosen(*edges, names=LABELS, least_extra=0):
    """Each edge is a head, a dependent, a chance, and the chances of its labels."""
    heads, dependents, chances, labels = map(np.array, zip(*edges, strict=True))
    roles, links = (
        roles_matching(p, names) for p in (DM.rules.single_roles, DM.rules.single_links)
    )
    graph = WellFormedArcs(tuple(names), roles, links)
    graph.take(ScoredEdges(dependents, heads, chances, labels), least_extra)
    return [(head, word, label) for word, head, label, _ in sorted(graph.arcs)]


def test_a_doubtful_edge_stays_only_if_the_graph_would_part_without_it():
    sure = (0, 0, 1)
    edges = (1, 2, 0.9, sure), (2, 3, 0.9, sure), (1, 3, 0.55, sure), (1, 4, 0.51, sure)
    assert len(chosen(*edges)) == 4
    assert [edge[:2] for edge in chosen(*edges, least_extra=0.6)] == [(1, 2), (2, 3), (1, 4)]


def test_a_cycle_loses_its_weakest_edge():
    sure = (1, 0, 0)
    found = chosen((1, 2, 0.9, sure), (2, 3, 0.6, sure), (3, 1, 0.8, sure))
    assert found == [(3, 1, "ARG1"), (1, 2, "ARG1")]


def test_a_second_arg1_takes_its_next_label_or_goes():
    found = chosen((1, 2, 1, (0.6, 0.4, 0)), (1, 3, 1, (1, 0, 0)), (1, 4, 0.9, (0.99, 0, 0.01)))
    assert found == [(1, 2, "ARG2"), (1, 3, "ARG1")]
    assert len(chosen((1, 2, 1, (0, 0, 1)), (1, 3, 1, (0, 0, 1)))) == 2


@pytest.mark.parametrize("label", ["BV", "neg"])
def test_a_determiner_or_a_negation_has_one_target(label):
    assert chosen((1, 2, 0.6, [1]), (1, 3, 0.9, [1]), names=[label]) == [(1, 3, label)]


def test_a_conjunct_follows_one_word_and_may_be_followed_by_several():
    edges = (1, 3, 0.7, (1, 0)), (2, 3, 0.9, (0, 1)), (2, 4, 0.8, (0, 1))
    assert chosen(*edges, names=["conj", "_and_c"]) == [(2, 3, "_and_c"), (2, 4, "_and_c")]


@pytest.mark.parametrize("seed", range(10))
def test_any_scores_give_a_well_formed_graph(seed):
    random = np.random.default_rng(seed)
    pairs = [(a, b) for a in range(8) for b in range(8) if a != b]
    found = chosen(*((*pair, random.random(), random.dirichlet([1, 1, 1])) for pair in pairs))
    assert len(found) >= 7
    assert_well_formed_dm(Graph("", "dm", "", [0], edges=[Edge(*edge) for edge in found]))


def test_punctuation_is_the_top_only_if_it_has_an_edge():
    words = [Word(1, "Note"), Word(2, ":")]
    assert seed_tops(words, set(), [-3, 2], DM.rules) == [1]
    assert seed_tops(words, {1, 2}, [1, 2], DM.rules) == [2]
    assert seed_tops([Word(1, ":")], set(), [2], DM.rules) == []


def spans_of(pieces):
    """The text and its words' spans. A bar parts words that touch."""
    text, spans = "", []
    for chunk in pieces.split():
        for word in chunk.split("|"):
            spans.append((len(text), len(text) + len(word)))
            text += word
        text += " "
    return text, spans


@pytest.mark.parametrize(
    ("pieces", "sizes"),
    [
        ("a well|-|to|-|do man|'s", [1, 5, 1, 1]),
        ("non-|stop e-mail", [2, 1]),
        ("yes - no|--|maybe pre|- and -|5", [1] * 10),
    ],
)
def test_only_words_that_touch_a_hyphen_on_both_sides_are_joined(pieces, sizes):
    assert list(map(len, hyphenated_runs(*spans_of(pieces)))) == sizes


def test_a_corpus_shows_whether_it_keeps_hyphens():
    def corpus(*lines):
        cut = map(spans_of, lines)
        return [graph_sentence(Graph("", "", t), list(map(GraphToken, s))) for t, s in cut]

    assert keeps_hyphens(corpus("low-cost e-mail", "top|-|down"))
    assert not keeps_hyphens(corpus("low|-|cost e-mail", "top|-|down"))
    assert not keeps_hyphens(corpus("no hyphen"))


def graph_of(*described):
    """Each word is a form, a guessed lemma, a tag and a frame."""
    words = [each.split() for each in described]
    text, spans = spans_of(" ".join(word[0] for word in words))
    nodes = [
        Node(id, [span], lemma, {"pos": pos, "frame": frame})
        for id, (span, (_, lemma, pos, frame)) in enumerate(zip(spans, words, strict=True))
    ]
    return Graph("", "dm", text, nodes=nodes)


def test_the_suppliers_dictionary_mends_a_lemma():
    seen = ["cats cat NOUN NNS", "boxes box NOUN NNS", "cat cat NOUN NN", "hoped hope VERB VBN"]
    words = [Word(1, *each.split()) for each in seen]
    lexicon = [LexiconEntry("geese", "goose", "NOUN", 1), LexiconEntry("dog", "dog", "NOUN", 1)]
    task = LemmaTask((), dictionary=Dictionary.learn(words, lexicon, tagged=True))
    graph = graph_of(
        "Geese geese NNS n:x",
        "hoped hop VBN v:e-i",
        "hoped hoped VBN a:e-p",  # an adjective keeps its form
        "dogs dog NN n:x",  # the tag is wrong, and the guess is a word
        "me me PRP pron:x",
        "Kims Kims NNP named:x-c",
        "long-hoped long-hoped VBN v:e-i",
    )
    NodeLemmatiser(task.with_exceptions({"kims": "Kim"})).mend(graph)
    assert " ".join(node.label for node in graph.nodes) == "goose hope hoped dog me Kim long-hoped"


def test_a_contraction_and_a_title_s_plural_get_their_whole_lemmas():
    words = [Word(1, "cats", "cat", "NOUN", "NNS"), Word(2, "cat", "cat", "NOUN", "NN")]
    graph = graph_of(
        "Cats cats NNPS n:x",
        "Cats Cats NNPS named:x-c",
        "CA ca MD v_modal:e-h",
        "wo wo MD ellipsis_ref:e-i",
        "n’t n’t RB neg:e-h",
        "CA CA NNP named:x-c",
    )
    NodeLemmatiser(LemmaTask((), dictionary=Dictionary.learn(words, [], tagged=True))).mend(graph)
    assert " ".join(node.label for node in graph.nodes) == "cat Cats can will not CA"


def test_the_words_of_an_expression_share_one_lemma():
    graph = graph_of("At at IN a:e-e", "last last JJ a:e-e", "go go VB v:e-i")
    graph.edges = [Edge(1, 0, "mwe"), Edge(1, 2, "ARG1")]
    join_expressions(graph, "mwe")
    assert [node.label for node in graph.nodes] == ["at+last", "at+last", "go"]
