"""`twinarc parse --ray` with two workers against one. Linux only.

Each run is the whole command, Ray's start included, on the same two cores and the same single
file, which holds copies of the texts. A run on one sentence shows what starting costs.
"""

import argparse
import filecmp
import sys
import tempfile
from pathlib import Path

from speed import CORES, count_words, measure, write_copies

TARGET = 1.6


def seconds(text: Path, workers: int, model: str) -> float:
    def command(text: Path, _: Path) -> list[str | Path]:
        options = ["-o", f"{text.with_suffix('')}-{workers}", "--threads", str(workers)]
        twinarc = Path(sys.executable).with_name("twinarc")
        return [twinarc, "parse", "--ray", text, *options, "--model", model, "--quiet"]

    return measure(command, text, CORES[:2]).seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", nargs="+", type=Path, help="raw text, such as EWT dev and test")
    parser.add_argument("--megabytes", type=float, default=3, help="the corpus's size")
    parser.add_argument("--model", default="en")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        corpus, short = Path(folder, "corpus.txt"), Path(folder, "short.txt")
        write_copies(options.texts, options.megabytes, corpus)
        short.write_text("She gave me the book.\n")
        # The first of these also fills the disk cache.
        start = min(seconds(short, workers, options.model) for workers in (1, 2))
        one, two = (seconds(corpus, workers, options.model) for workers in (1, 2))
        outputs = [Path(folder, f"corpus-{workers}", "corpus.conllu") for workers in (1, 2)]
        if not filecmp.cmp(*outputs, shallow=False):
            sys.exit("the two outputs differ")
        words = count_words(outputs[0])

    print(f"{words:,} words; one sentence takes {start:.1f} s\n")
    print("| Workers | Time | Words/s | Against one | Words/s after the start |")
    print("|--:|--:|--:|--:|--:|")
    for workers, time in ((1, one), (2, two)):
        steady = f"{words / (time - start):,.0f}" if time > 2 * start else "too short to tell"
        print(f"| {workers} | {time:.1f} s | {words / time:,.0f} | {one / time:.2f}× | {steady} |")
    print(f"\nThe target of {TARGET}× is {'met' if one / two >= TARGET else 'missed'}.")


if __name__ == "__main__":
    main()
