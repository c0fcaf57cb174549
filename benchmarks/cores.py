"""`twinarc parse` on several cores against one: speed, the parent's share, memory. Linux only.

Each run is the whole command, start-up included, on copies of the texts. The parent only reads and
writes, so its share of the processor time limits what more cores can give. So does the machine,
whose cores may slow each other: separate commands, each with a core and a share, show by how much.
"""

import argparse
import filecmp
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from speed import CORES, Command, Cost, count_words, measure, parse_command, write_copies


def side_by_side(command: Command, shares: list[Path]) -> Cost:
    """The cost of a command for each file, each on a core of its own."""
    with ThreadPoolExecutor(len(shares)) as pool:
        costs = list(pool.map(lambda text, core: measure(command, text, [core]), shares, CORES))
    seconds, megabytes, processor_seconds, _ = zip(*costs, strict=True)
    return Cost(max(seconds), max(megabytes), sum(processor_seconds), 0)


def compare(model: str, texts: list[Path], megabytes: float, cores: int) -> None:
    command = parse_command(model)
    with tempfile.TemporaryDirectory() as folder:
        corpus = write_copies(texts, megabytes, Path(folder, "corpus.txt"))
        one = measure(command, corpus, CORES[:1])
        expected = corpus.with_suffix(".out").rename(Path(folder, "expected"))
        several = measure(command, corpus, CORES[:cores])
        if not filecmp.cmp(expected, corpus.with_suffix(".out"), shallow=False):
            sys.exit("the two outputs differ")
        words = count_words(expected)
        size = megabytes / cores
        paths = [Path(folder, f"share-{number}.txt") for number in range(cores)]
        apart = side_by_side(command, [write_copies(texts, size, path) for path in paths])

    print(f"{model}, {words:,} words; the outputs are identical\n")
    print("| Cores | Time | Words/s | Against one | Processor time | Largest process |")
    print("|--:|--:|--:|--:|--:|--:|")
    for name, cost in ((1, one), (cores, several), (f"{cores}, apart", apart)):
        print(
            f"| {name} | {cost.seconds:.1f} s | {words / cost.seconds:,.0f} "
            f"| {one.seconds / cost.seconds:.2f}× | {cost.processor_seconds:.1f} s "
            f"| {cost.megabytes:.0f} MB |"
        )
    print(f"\nOne command gets {apart.seconds / several.seconds:.2f} of what separate ones get.")
    share = several.parent_seconds / several.processor_seconds
    print(f"The parent took {several.parent_seconds:.1f} s, or {share:.1%} of that time.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", nargs="+", type=Path, help="raw text, such as EWT dev and test")
    parser.add_argument("--megabytes", type=float, default=5, help="the corpus's size")
    parser.add_argument("--model", default="en-fast")
    parser.add_argument("--cores", type=int, default=2, choices=range(2, len(CORES) + 1))
    options = parser.parse_args()
    compare(options.model, options.texts, options.megabytes, options.cores)


if __name__ == "__main__":
    main()
