"""Toy graphs made from the toy treebank by rule, and what it means for two graphs to be equal."""

from collections import defaultdict

import networkx

from twinarc import Edge, Graph, Node
from twinarc.formats.graph_words import word_spans
from twinarc.graph import GraphToken

from support import sentences_of, toy

REMOTE = {"remote": True}


def _toy_sentences(count, seed):
    # "du" and "ice cream" are not words to an English tokeniser.
    found = sentences_of(toy.treebank(4 * count + 40, seed))
    return [s for s in found if " du " not in s.text and "ice" not in s.text][:count]


def toy_dm(count, seed):
    graphs = []
    for sentence in _toy_sentences(count, seed):
        text, spans = word_spans(sentence)
        graph = Graph(sentence.id, "dm", text, tokens=[GraphToken(span) for span in spans])
        for word in sentence.words:
            own, head = word.id - 1, word.head - 1
            if word.deprel in ("nsubj", "obj"):
                graph.edges.append(Edge(head, own, "ARG1" if word.deprel == "nsubj" else "ARG2"))
            elif word.deprel in ("det", "nmod:poss"):
                graph.edges.append(Edge(own, head, "BV" if word.deprel == "det" else "poss"))
            elif word.deprel == "root":
                graph.tops.append(own)
            else:
                continue
            frame = {"frame": "v:e-i"} if word.upos == "VERB" else {}
            graph.nodes.append(Node(own, [spans[own]], word.lemma, {"pos": word.upos, **frame}))
        graphs.append(graph)
    return graphs


def toy_ucca(count, seed):
    """A scene with its participants. "Lima's" is a multiword unit, and also a remote one."""
    graphs = []
    for sentence in _toy_sentences(count, seed):
        text, spans = word_spans(sentence)
        top, scene = 100, 101
        graph = Graph(sentence.id, "ucca", text, [top], [Node(top), Node(scene)])
        graph.edges.append(Edge(top, scene, "H"))
        for word, span in zip(sentence.words, spans, strict=True):
            if word.deprel == "case":
                graph.nodes[-1].anchors.append(span)
                graph.edges.append(Edge(scene, word.head, "G", REMOTE))
                continue
            graph.nodes.append(Node(word.id, [span]))
            if word.upos == "NOUN":
                graph.nodes.append(Node(50 + word.id))
                graph.edges += [Edge(scene, 50 + word.id, "A"), Edge(50 + word.id, word.id, "C")]
            elif word.upos in ("DET", "PROPN"):
                graph.edges.append(Edge(50 + word.head, word.id, "E"))
            else:
                graph.edges.append(Edge(scene, word.id, "P" if word.upos == "VERB" else "U"))
        graphs.append(graph)
    return graphs


def canonical(graph):
    """A graph apart from its node numbers, the order of its parts and the text's spacing."""
    nodes, children, keys = {node.id: node for node in graph.nodes}, defaultdict(set), {}
    for edge in graph.edges:
        if graph.framework == "ucca" and not edge.remote:
            children[edge.source].add(edge.target)

    def key(id):
        if id not in keys:
            node = nodes[id]
            anchors = sorted(
                (len("".join(graph.input[:start].split())), graph.input[start:end])
                for start, end in node.anchors
            )
            own = (anchors, node.label, sorted(node.properties.items()))
            keys[id] = hash((repr(own), *sorted(map(key, children[id]))))
        return keys[id]

    edges = [(key(e.source), key(e.target), e.label, e.remote) for e in graph.edges]
    return graph.id, sorted(map(key, nodes)), sorted(map(key, graph.tops)), sorted(edges)


def assert_well_formed_dm(graph):
    assert len(graph.tops) == 1 or not graph.edges
    assert networkx.is_directed_acyclic_graph(
        networkx.DiGraph([(edge.source, edge.target) for edge in graph.edges])
    )
    roles = [(edge.source, edge.label) for edge in graph.edges if edge.label.startswith("ARG")]
    assert len(roles) == len(set(roles))


def assert_well_formed_ucca(graph, spans):
    parents = defaultdict(set)
    for edge in graph.edges:
        if not edge.remote:
            parents[edge.target].add(edge.source)
    (top,) = graph.tops

    def ancestors(unit):
        path = [unit]
        while path[-1] != top:
            (parent,) = parents[path[-1]]
            assert parent not in path
            path.append(parent)
        return path

    assert not parents[top]
    assert networkx.is_directed_acyclic_graph(
        networkx.DiGraph([(edge.source, edge.target) for edge in graph.edges])
    )
    with_words = {unit for node in graph.nodes if node.anchors for unit in ancestors(node.id)}
    assert with_words == {node.id for node in graph.nodes}
    assert sorted(anchor for node in graph.nodes for anchor in node.anchors) == list(spans)
    for edge in graph.edges:
        assert edge.label.isalpha()
        if edge.remote:
            assert edge.target not in ancestors(edge.source)
            assert edge.source not in parents[edge.target]
