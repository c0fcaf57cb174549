"""Project one sentence's UD tree to a PSD graph."""

from __future__ import annotations

from collections.abc import Iterator

from psd_control import controller
from psd_functors import functor
from psd_groups import MEMBERS, mark_members, member_edges, members, sharing_heads
from psd_heads import choose_heads
from psd_lexicon import SYMBOLS
from psd_tree import Item, Tree, read_tree
from psd_valency import Valency

from twinarc.document import Sentence
from twinarc.graph import Edge, Graph, Node


def project(sentence: Sentence, valency: Valency) -> Graph:
    tree = read_tree(sentence)
    choose_heads(tree)
    mark_members(tree)
    graph = Graph(sentence.id or "", "psd", tree.text)
    graph.tops = sorted(each.index for top in tree.root.children for each in members(top))
    labels: dict[tuple[int, int], str] = {}
    for head, item, label in _edges(tree, valency):
        if head is not item:
            labels.setdefault((head.index, item.index), label)
    graph.edges = [Edge(head, item, label) for (head, item), label in sorted(labels.items())]
    for index in sorted(graph.linked()):
        item = tree.items[index]
        graph.nodes.append(Node(index, [item.span], _label(item, tree), {"pos": item.xpos}))
    return graph


def _edges(tree: Tree, valency: Valency) -> Iterator[tuple[Item, Item, str]]:
    for item in tree.nodes():
        yield from member_edges(item)
        if item.parent is not tree.root and item.rel not in MEMBERS:
            for head in sharing_heads(item):
                yield from _edges_to_members(head, item, item.rel, valency)
        if understood := controller(item):
            yield from _edges_to_members(item, *understood, valency)


def _edges_to_members(
    head: Item, first: Item, rel: str, valency: Valency
) -> Iterator[tuple[Item, Item, str]]:
    """An edge to each member of a group. One with its own preposition has its own functor."""
    label = functor(head, first, rel, valency)
    for each in members(first):
        if each.case and each.case != first.case and rel in ("obl", "nmod"):
            yield head, each, functor(head, each, rel, valency)
        else:
            yield head, each, label


def _label(item: Item, tree: Tree) -> str:
    """A node's tectogrammatical lemma."""
    if item.xpos in ("PRP", "PRP$"):
        return "#PersPron"
    if item.xpos in ("NNP", "NNPS") and item.form not in SYMBOLS:
        return tree.text[slice(*item.span)]
    return SYMBOLS.get(item.form, item.lemma)
