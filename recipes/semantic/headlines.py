"""Print copies of the short sentences' graphs, with their text in title case, as in a headline.

A teacher labels the plain sentence, whose verb it does not take for part of a name.
"""

import argparse
import random
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from twinarc.formats.files import TextFile, write_text
from twinarc.formats.mrp import read_mrp, write_mrp
from twinarc.graph import Graph

WORDS = range(3, 13)
OPENING_LETTER = re.compile(r"(?<!\S)[a-z]")
OF_MAJOR_WORD = re.compile(r"(?<!\S)(?!(?:an?|the|and|or|but|of|in|on|at|to|for|by|as)\b)[a-z]")
PRONOUN = re.compile(r"\b(?:I|you|he|she|it|we|they|me|my)\b", re.IGNORECASE)


def headlines(graphs: Iterable[Graph]) -> Iterator[Graph]:
    chance = random.Random(1)
    for graph in graphs:
        text = graph.input
        if len(text.split()) in WORDS and text.endswith(".") and not PRONOUN.search(text):
            letters = chance.choice([OPENING_LETTER, OF_MAJOR_WORD])
            text = letters.sub(lambda letter: letter[0].upper(), text)
            # Only UCCA has a node for the full stop.
            has_stop = any(end == len(text) for node in graph.nodes for _, end in node.anchors)
            yield replace(graph, id=f"{graph.id}-headline", input=text if has_stop else text[:-1])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", type=TextFile)
    file = parser.parse_args().graphs
    write_text(write_mrp(headlines(read_mrp(file.lines(), file.name))))
