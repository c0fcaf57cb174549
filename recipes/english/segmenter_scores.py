"""Print Sentences F1 on edited prose: the dev parts of Redwoods and of UCCA's Wikipedia corpus.

UCCA gives only tokens, so its text is put together again by rule. Its breaks were made by a
program that does not cut at quotations, so sentences with quotation marks are left out.
"""

import argparse
import gzip
import json
import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from segmenter_text import redwoods_paragraphs

import twinarc

_SPACE_TOO_MANY = re.compile(r" (?=[.,;:!?%)\]-]|'s\b|n't\b)|(?<=[($\[-]) ")


def ucca_paragraphs(path: Path) -> Iterator[list[str]]:
    texts = [json.loads(line)["input"] for line in gzip.decompress(path.read_bytes()).splitlines()]
    texts = [_SPACE_TOO_MANY.sub("", text) for text in texts if not re.search("\"|' ", text)]
    return (texts[first : first + 8] for first in range(0, len(texts), 8))


def sentence_f1(parser: twinarc.Parser, paragraphs: list[list[str]], *, show: bool) -> float:
    right = total = 0
    for gold, found in zip(paragraphs, parser.pipe(map(" ".join, paragraphs)), strict=True):
        starts = accumulate((len(text) + 1 for text in gold), initial=0)
        spans = {(start, start + len(text)) for start, text in zip(starts, gold, strict=False)}
        own = [sentence.span for sentence in found.sentences]
        right, total = right + len(spans.intersection(own)), total + len(spans) + len(own)
        ends, own_ends = ({end for _, end in each} for each in (spans, own))
        for end in sorted(ends ^ own_ends) if show else ():
            text = " ".join(gold)
            print("missed" if end in ends else "extra ", text[:end][-45:], "‖", text[end:][:35])
    return 200 * right / total


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("model")
    arguments.add_argument("semantic", type=Path, help="the folder of redwoods and ucca-en-wiki")
    arguments.add_argument("--test", action="store_true", help="score the test parts")
    arguments.add_argument("--show", action="store_true", help="print each wrong break")
    options = arguments.parse_args()
    model = twinarc.load(options.model, tasks="tokens", threads=1)
    profiles = ("ws213", "cb") if options.test else ("ws212", "hike")
    sets = {name: redwoods_paragraphs(options.semantic / "redwoods" / name) for name in profiles}
    part = "test" if options.test else "dev"
    sets["ucca-en-wiki"] = ucca_paragraphs(options.semantic / f"ucca-en-wiki/{part}.mrp.gz")
    for name, runs in sets.items():
        print(f"{name}\t{sentence_f1(model, list(runs), show=options.show):.2f}")
