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
import warnings
from collections.abc import Callable, Mapping, Sequence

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
    warnings.simplefilter("ignore")  # a short sentence may be taken for another language
    parse, times = load(model), []
    for text in texts:
        start = time.process_time()
        parse(text)
        times.append(time.process_time() - start)
    return statistics.median(times[WARM_UP:])


def compare(entries: Mapping[str, tuple[Sequence[str], str]], treebank: str, rounds: int) -> None:
    """Print the table. Each entry is a Python's command line and a model; the first is the peer."""
    import twinarc

    sentences = twinarc.read(treebank).sentences
    texts = list(dict.fromkeys(s.text for s in sentences if 5 <= len(s.words) <= 12))[:500]
    best = dict.fromkeys(entries, float("inf"))
    for _ in range(rounds):
        for name, (python, model) in entries.items():
            line = [*python, __file__, "--time", model]
            printed = subprocess.check_output(line, input=json.dumps(texts), text=True)
            best[name] = min(best[name], float(printed))
    peer = next(iter(entries))
    print(f"{len(texts)} sentences, best of {rounds} rounds\n")
    print(f"| | Median call | Of the time of {peer} |\n|---|--:|--:|")
    for name, seconds in best.items():
        print(f"| {name} | {seconds * 1000:.2f} ms | {seconds / best[peer]:.2f} |")


def compare_with_spacy(
    models: Sequence[str], spacy_python: str, treebank: str, rounds: int
) -> None:
    ours = {model: ([sys.executable], model) for model in models}
    compare({SPACY: ([spacy_python], SPACY)} | ours, treebank, rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", help="CoNLL-U, whose sentences of 5 to 12 words are used")
    parser.add_argument("--spacy-python", required=True, help="a Python with en_core_web_sm")
    parser.add_argument("--models", nargs="+", default=["en", "en-fast"])
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    compare_with_spacy(options.models, options.spacy_python, options.treebank, options.rounds)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--time"]:
        print(median_seconds(sys.argv[2], json.load(sys.stdin)))
    else:
        main()
