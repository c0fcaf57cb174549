"""Print a fixed random sample of the lines of some gzipped texts, one file for each genre.

A file's share goes by its size to the given power: 1 keeps the mix of genres, and 0 evens it.
A larger sample contains a smaller one.
"""

import argparse
import gzip
import math
import random
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path


def sample(files: Sequence[Path], words: int, power: float) -> list[str]:
    texts = [gzip.decompress(file.read_bytes()).decode().splitlines() for file in sorted(files)]
    weights = [sum(len(line.split()) for line in text) ** power for text in texts]
    shares = [(words or math.inf) * weight / sum(weights) for weight in weights]
    lines = [line for text, share in zip(texts, shares, strict=True) for line in drawn(text, share)]
    random.Random(1).shuffle(lines)
    return lines


def drawn(lines: list[str], words: float) -> Iterator[str]:
    for line in random.Random(1).sample(lines, len(lines)):
        if words <= 0:
            return
        words -= len(line.split())
        yield line


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--words", type=int, required=True, help="between spaces; 0 for all")
    parser.add_argument("--power", type=float, default=0.5)
    options = parser.parse_args()
    lines = sample(options.files, options.words, options.power)
    sys.stdout.buffer.writelines(f"{line}\n".encode() for line in lines)
