"""Print Top for some parses of a UCCA file: how often the right word heads the top unit."""

import argparse
from statistics import fmean

import twinarc
from twinarc.graph import Graph, Span
from twinarc.scoring.graphs import paired_graphs
from twinarc.tasks.graphs.ucca import word_arcs


def top_word(graph: Graph) -> Span:
    spans = sorted({anchor for node in graph.nodes for anchor in node.anchors})
    return spans[word_arcs(graph, spans).heads.index(0)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold")
    parser.add_argument("parses", nargs="+")
    options = parser.parse_args()
    gold = twinarc.read(options.gold).graphs()
    for file in options.parses:
        pairs = paired_graphs(gold, twinarc.read(file).graphs())
        print(f"{100 * fmean(top_word(a) == top_word(b) for a, b in pairs):.2f}\t{file}")
