"""Copy the lines of standard input that overlap no sentence of some held-out graphs.

A line overlaps a sentence if they share eight words in a row, whatever their case and punctuation.
"""

import argparse
import re
import sys
from collections.abc import Iterable, Iterator

import twinarc

RUN = 8


def runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"[^\W_]+", text.casefold())
    return {tuple(words[start : start + RUN]) for start in range(len(words) - RUN + 1)}


def unseen(lines: Iterable[str], held_out: Iterable[str]) -> Iterator[str]:
    known = set().union(*map(runs, held_out))
    return (line for line in lines if known.isdisjoint(runs(line)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="+", help="dev and test files")
    files = parser.parse_args().graphs
    sentences = (graph.input for file in files for graph in twinarc.read(file).graphs())
    kept = unseen(map(bytes.decode, sys.stdin.buffer), sentences)
    sys.stdout.buffer.writelines(map(str.encode, kept))
