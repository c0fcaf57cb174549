"""The time of a call on one short sentence, against spaCy's small model without NER.

Each parser gets a process of its own and the same sentences, one to a call and each only once. The
parsers take turns, and the round with the best median counts. Times are the processor's.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

SPACY = "spaCy"
WARM_UP = 20


def load(model: str) -> Callable[[str], object]:
    """Imports only the library asked for, since spaCy has a Python of its own."""
    if model == SPACY:
        import spacy

        return spacy.load("en_core_web_sm", exclude=["ner"])
    import twinarc

    return twinarc.load(model)


def median_seconds(model: str, texts: list[str]) -> float:
    parse, times = load(model), []
    for text in texts:
        start = time.process_time()
        parse(text)
        times.append(time.process_time() - start)
    return statistics.median(times[WARM_UP:])


def main() -> None:
    import twinarc

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", help="CoNLL-U, whose sentences of 5 to 12 words are used")
    parser.add_argument("--spacy-python", required=True, help="a Python with en_core_web_sm")
    parser.add_argument("--models", nargs="+", default=["en", "en-fast"])
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    sentences = twinarc.read(options.treebank).sentences
    texts = list(dict.fromkeys(s.text for s in sentences if 5 <= len(s.words) <= 12))[:500]
    pythons = {SPACY: options.spacy_python} | dict.fromkeys(options.models, sys.executable)
    best = dict.fromkeys(pythons, float("inf"))
    for _ in range(options.rounds):
        for model, python in pythons.items():
            line = [python, __file__, "--time", model]
            printed = subprocess.check_output(line, input=json.dumps(texts), text=True)
            best[model] = min(best[model], float(printed))
    print(f"{len(texts)} sentences, best of {options.rounds} rounds\n")
    print("| | Median call | Of spaCy's time |\n|---|--:|--:|")
    for model, seconds in best.items():
        print(f"| {model} | {seconds * 1000:.2f} ms | {seconds / best[SPACY]:.2f} |")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--time"]:
        print(median_seconds(sys.argv[2], json.load(sys.stdin)))
    else:
        main()
