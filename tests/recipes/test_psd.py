"""The projection of PSD from UD, on trees written for these tests."""

import importlib
import sys

import pytest

import twinarc
from twinarc.formats.conllu import read_conllu
from twinarc.graph import Edge, Graph, Node

from support import ROOT

UPOS = {"NNP": "PROPN", "NN": "NOUN", "VB": "VERB", "JJ": "ADJ", "RB": "ADV", "CD": "NUM"}
UPOS |= {"PRP": "PRON", "W": "PRON", "IN": "ADP", "DT": "DET", "$": "SYM", ",": "PUNCT"}


@pytest.fixture(scope="module")
def psd():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "recipes/semantic")
        yield importlib.import_module("psd")


def conllu(tree):
    """A word is form/tag/head/relation, and its form may end in =lemma. ~ takes a space away."""
    lines = []
    for number, word in enumerate(tree.split(), 1):
        written, tag, head, relation = word.split("/")
        form, _, lemma = written.rstrip("~").partition("=")
        upos = next((upos for start, upos in UPOS.items() if tag.startswith(start)), "PART")
        misc = "SpaceAfter=No" if written.endswith("~") else "_"
        cells = [number, form, lemma or form, upos, tag, "_", head, relation, "_", misc]
        lines.append("\t".join(map(str, cells)) + "\n")
    return "".join(lines) + "\n"


def project(psd, tree, valency=frozenset()):
    (sentence,) = read_conllu(conllu(tree).splitlines(keepends=True))
    return psd.project(sentence, valency)


def facts(graph):
    text = {node.id: graph.text(node) for node in graph.nodes}
    edges = {f"{text[edge.source]} {edge.label} {text[edge.target]}" for edge in graph.edges}
    return edges | {f"top {text[top]}" for top in graph.tops}


CASES = {
    "control": (
        "She/PRP/2/nsubj wants=want/VBZ/0/root to/TO/4/mark sell/VB/2/xcomp the/DT/7/det "
        "old/JJ/7/amod boat/NN/4/obj",
        "top wants; wants ACT-arg She; wants PAT-arg sell; sell ACT-arg She; sell PAT-arg boat; "
        "boat RSTR old",
    ),
    "object control": (
        "We/PRP/2/nsubj urged=urge/VBD/0/root him/PRP/2/iobj to/TO/5/mark go/VB/2/xcomp",
        "top urged; urged ACT-arg We; urged ADDR-arg him; urged PAT-arg go; go ACT-arg him",
    ),
    "raising": (
        "Sales/NNS/3/nsubj:pass are/VBP/3/aux:pass expected=expect/VBN/0/root to/TO/5/mark "
        "rise/VB/3/xcomp",
        "top expected; expected PAT-arg rise; rise ACT-arg Sales",
    ),
    "modal": (
        "I/PRP/2/nsubj have/VBP/0/root to/TO/4/mark go/VB/2/xcomp",
        "top go; go ACT-arg I",
    ),
    "copula": (
        "It/PRP/5/nsubj is=be/VBZ/5/cop not/RB/5/advmod very/RB/5/advmod big/JJ/0/root",
        "top is; is ACT-arg It; is RHEM not; is PAT-arg big; big EXT very",
    ),
    "existential": (
        "There/EX/2/expl is=be/VBZ/0/root oil/NN/2/nsubj in/IN/5/case Texas/NNP/2/obl",
        "top is; is ACT-arg oil; is LOC Texas",
    ),
    "coordination": (
        "Then/RB/3/advmod we/PRP/3/nsubj ate/VBD/0/root figs/NNS/3/obj or/CC/6/cc nuts/NNS/4/conj "
        "but/CC/8/cc left/VBD/3/conj",
        "top ate; top left; but ADVS.member ate; but ADVS.member left; ate ACT-arg we; "
        "left ACT-arg we; ate TWHEN Then; left TWHEN Then; ate PAT-arg figs; ate PAT-arg nuts; "
        "or DISJ.member figs; or DISJ.member nuts",
    ),
    "name and apposition": (
        "Dr./NNP/2/nmod:desc Ann/NNP/7/nsubj Lee/NNP/2/flat ,/,/6/punct the/DT/6/det "
        "vet/NN/2/appos left/VBD/0/root",
        "top left; Lee RSTR Dr.; Lee NE Ann; , APPS.member Lee; , APPS.member vet; "
        "left ACT-arg Lee; left ACT-arg vet",
    ),
    "a group in a group": (
        "fruit/NN/0/root such/JJ/4/case as/IN/2/fixed figs/NNS/1/nmod and/CC/6/cc dates/NNS/4/conj",
        "top fruit; top figs; top dates; as APPS.member fruit; as APPS.member and; "
        "and CONJ.member figs; and CONJ.member dates",
    ),
    "change in amount": (
        "Pay/NN/2/nsubj rose=rise/VBD/0/root 2/CD/4/nummod %/NN/2/obl:unmarked to/IN/6/case "
        "$/$/2/obl 51/CD/6/nummod from/IN/9/case 50/CD/6/nmod",
        "top rose; rose ACT-arg Pay; rose DIFF %; % RSTR 2; rose PAT-arg $; $ RSTR 51; "
        "rose ORIG-arg 50",
    ),
    "a fronted set and a large number": (
        "Of/IN/2/case these/DT/6/obl 2/CD/5/nummod million/CD/5/nummod cars/NNS/6/nsubj "
        "broke/VBD/0/root",
        "top broke; broke ACT-arg cars; cars DIR1 these; cars RSTR million; million RSTR 2",
    ),
    "conjuncts that nothing joins": (
        "Monday/NNP/0/root Tuesday/NNP/1/conj",
        "top Monday; Monday PAR Tuesday",
    ),
    "date and duration": (
        "On/IN/3/case May/NNP/3/nmod:unmarked 3/CD/5/obl it/PRP/5/nsubj rained/VBD/0/root "
        "for/IN/7/case hours=hour/NNS/5/obl",
        "top rained; rained TWHEN May; May RSTR 3; rained ACT-arg it; rained THL hours",
    ),
    "speech": (
        "Prices/NNS/6/nsubj ,/,/4/punct he/PRP/4/nsubj said=say/VBD/6/parataxis ,/,/4/punct "
        "fell/VBD/0/root",
        "top said; said ACT-arg he; said EFF-arg fell; fell ACT-arg Prices",
    ),
    "nouns' arguments": (
        "its/PRP$/2/nmod:poss purchase/NN/0/root of/IN/4/case tons=ton/NNS/2/nmod of/IN/6/case "
        "coal/NN/4/nmod",
        "top purchase; purchase ACT-arg its; purchase PAT-arg tons; tons MAT coal",
    ),
    "non-restrictive clause": (
        "Kim/NNP/0/root ,/,/4/punct who/WP/4/nsubj left/VBD/1/acl:relcl",
        "top Kim; Kim DESCR left; left ACT-arg who",
    ),
    "hyphens and fixed words": (
        "at/IN/3/advmod least/JJS/1/fixed two/CD/7/nummod well~/RB/6/advmod -~/,/6/punct "
        "known/VBN/7/amod men/NNS/0/root",
        "top men; men RSTR two; two EXT least; men RSTR well-known",
    ),
    "complex preposition and light verb": (
        "We/PRP/2/nsubj took=take/VBD/0/root action/NN/2/obj in/IN/5/case spite/NN/2/obl "
        "of/IN/7/case him/PRP/5/nmod",
        "top took; took ACT-arg We; took CPHR action; took CNCS him",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_construction_gets_its_edges_and_no_others(psd, name):
    tree, expected = CASES[name]
    assert facts(project(psd, tree)) == set(expected.split("; "))


def test_nodes_have_tectogrammatical_lemmas_and_tags(psd):
    graph = project(
        psd,
        "She/PRP/4/nsubj did~/VBD/4/aux n't/RB/4/advmod give/VB/0/root up/RP/4/compound:prt "
        "Rome/NNP/4/obj",
    )
    assert [(node.label, node.properties) for node in graph.nodes] == [
        ("#PersPron", {"pos": "PRP"}),
        ("#Neg", {"pos": "RB"}),
        ("give_up", {"pos": "VB"}),
        ("Rome", {"pos": "NNP"}),
    ]


def test_a_preposition_that_dm_selects_marks_an_argument(psd):
    def dm(frames, edge):
        spans = [(0, 6), (7, 11), (12, 17)]
        words = zip(spans, ["tamper", "with", "lock"], frames, strict=True)
        nodes = [Node(i, [at], word, {"frame": f}) for i, (at, word, f) in enumerate(words) if f]
        return Graph("1", "dm", "tamper with locks", nodes=nodes, edges=[edge])

    selected = dm(["v_with:e-i-p", None, "n:x"], Edge(0, 2, "ARG2"))
    modified = dm(["v:e-i", "p:e-u-i", "n:x"], Edge(1, 0, "ARG1"))
    tree = "tamper/VB/0/root with/IN/3/case it/PRP/1/obl"
    assert "tamper PAT-arg it" in facts(project(psd, tree, psd.count_valency([selected])))
    assert "tamper ACMP it" in facts(project(psd, tree, psd.count_valency([selected, modified])))


def run(psd, monkeypatch, folder, text):
    (folder / "in.conllu").write_text(text)
    arguments = [str(folder / "in.conllu"), "-o", str(folder / "psd.mrp")]
    monkeypatch.setattr(sys, "argv", ["psd.py", *arguments])
    psd.main()
    return list(twinarc.read(folder / "psd.mrp").graphs())


def test_the_command_writes_a_graph_for_each_sentence_with_words(psd, monkeypatch, tmp_path):
    trees = [CASES["control"][0], "!/,/0/root", CASES["copula"][0]]
    graphs = run(psd, monkeypatch, tmp_path, "".join(map(conllu, trees)))
    assert [(graph.id, graph.framework, graph.input) for graph in graphs] == [
        ("in.conllu-1", "psd", "She wants to sell the old boat"),
        ("in.conllu-3", "psd", "It is not very big"),
    ]


@pytest.mark.parametrize(
    ("tree", "problem"),
    [("Go/VB/_/_", "lacks a head"), ("Go/VB/0/root a/NN/3/obj b/NN/2/obj", "cycle")],
)
def test_a_sentence_without_a_tree_is_refused(psd, monkeypatch, tmp_path, tree, problem):
    with pytest.raises(SystemExit, match=problem):
        run(psd, monkeypatch, tmp_path, conllu(tree))
