"""Whether time grows in step with a file's length, and memory not at all. Linux only."""

import argparse
import tempfile
from itertools import cycle
from pathlib import Path

from speed import CORES, measure, parse_command, read_text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", nargs="+", type=Path, help="raw text, such as EWT dev and test")
    parser.add_argument("--megabytes", type=float, default=1, help="the smaller size")
    parser.add_argument("--model", default="en")
    options = parser.parse_args()

    twinarc = parse_command(options.model)
    paragraphs, unit = cycle("\n\n".join(map(read_text, options.texts)).split("\n\n")), ""
    while len(unit) < options.megabytes * 1e6:
        unit += next(paragraphs) + "\n\n"
    print("| Text | Size | Time | Processor time | Peak memory |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "corpus.txt")
        for name, text in (("paragraphs", unit), ("one line", " ".join(unit.split()) + " ")):
            costs = []
            for copies in (1, 10):
                # In parts, since a child's peak memory starts from its parent's.
                with path.open("w", encoding="utf-8") as file:
                    file.writelines([text] * copies)
                costs.append(cost := measure(twinarc, path, CORES[:2]))
                print(
                    f"| {name} | {path.stat().st_size / 1e6:.1f} MB | {cost.seconds:.0f} s "
                    f"| {cost.processor_seconds:.0f} s | {cost.megabytes:.0f} MB |",
                    flush=True,
                )
            time, memory, processor, _ = (
                large / small for small, large in zip(*costs, strict=True)
            )
            print(f"| | 10× | {time:.1f}× | {processor:.1f}× | {memory:.2f}× |")


if __name__ == "__main__":
    main()
