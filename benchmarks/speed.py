"""twinarc against spaCy: speed on one core, cold start and peak memory. Linux only.

Both run as whole processes on the same raw text, pinned to the same core, and write their
output. They take turns, the best round counts, and the time for one short sentence is taken off.
"""

import argparse
import gzip
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

Command = Callable[[Path, Path], Sequence[str | Path]]
FRAMEWORKS = ("dm", "ucca")
CORES = sorted(os.sched_getaffinity(0))


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process
    processor_seconds: float
    parent_seconds: float  # the part of the processor time that is not its child processes'


def measure(command: Command, text: Path, cores: Sequence[int]) -> Cost:
    pinned = ["taskset", "--cpu-list", ",".join(map(str, cores))]
    # These would hold spaCy's BLAS to an older processor's kernels.
    environment = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
    start = time.perf_counter()
    process = subprocess.Popen([*pinned, *command(text, text.with_suffix(".out"))], env=environment)
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    seconds = time.perf_counter() - start
    ticks = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {process.args}")
    parent = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
    return Cost(seconds, usage.ru_maxrss * 1024 / 1e6, usage.ru_utime + usage.ru_stime, parent)


def parse_command(model: str) -> Command:
    twinarc = Path(sys.executable).with_name("twinarc")
    choice = "--framework" if model in FRAMEWORKS else "--model"
    return lambda text, out: [twinarc, "parse", text, "-o", out, choice, model, "--quiet"]


def read_text(path: Path) -> str:
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode()


def write_copies(texts: Sequence[Path], megabytes: float, path: Path) -> Path:
    """Write a corpus of about that size, made of copies of the texts."""
    text, size = "\n\n".join(map(read_text, texts)) + "\n\n", int(megabytes * 1e6)
    path.write_text((text * math.ceil(size / len(text)))[:size], "utf-8")
    return path


def count_words(conllu: Path) -> int:
    with conllu.open(encoding="utf-8") as lines:
        return sum(line.partition("\t")[0].isdigit() for line in lines)


def compare(
    models: Sequence[str], spacy: Command, corpus: Path, short: Path, rounds: int, clock: str
) -> dict[str, float]:
    """Print the table, and return each model's speed against spaCy's."""
    entries = {"spaCy": spacy} | {model: parse_command(model) for model in models}
    costs: dict[tuple[str, Path], list[Cost]] = {}
    for _ in range(rounds):
        for name, command in entries.items():
            for text in (short, corpus):
                costs.setdefault((name, text), []).append(measure(command, text, CORES[:1]))
            if name == models[0]:
                words = count_words(corpus.with_suffix(".out"))

    def best(name: str, text: Path) -> float:
        return min(c.seconds if clock == "wall" else c.processor_seconds for c in costs[name, text])

    start = {name: best(name, short) for name in entries}
    work = {name: best(name, corpus) - start[name] for name in entries}
    print(f"{words:,} words as twinarc counts them, best of {rounds} rounds, {clock} time\n")
    print("| | Words/s | Against spaCy | Cold start | Peak memory |\n|---|--:|--:|--:|--:|")
    for name in entries:
        peak = max(cost.megabytes for cost in costs[name, corpus])
        print(
            f"| {name} | {words / work[name]:,.0f} | {work['spaCy'] / work[name]:.2f}× "
            f"| {start[name]:.2f} s | {peak:.0f} MB |"
        )
    return {model: work["spaCy"] / work[model] for model in models}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", nargs="+", type=Path, help="raw text, such as EWT dev and test")
    parser.add_argument("--spacy-python", required=True, help="a Python with en_core_web_sm")
    parser.add_argument(
        "--models", nargs="+", default=["en", "en-fast"], help="after the first, also dm or ucca"
    )
    parser.add_argument("--plot", type=Path, help="an SVG file for accuracy against speed")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--clock", choices=["wall", "processor"], default="wall")
    options = parser.parse_args()
    if options.models[0] in FRAMEWORKS:
        parser.error("name a model of trees first, since its output gives the number of words")

    def spacy(text: Path, out: Path) -> list[str | Path]:
        return [options.spacy_python, Path(__file__).with_name("spacy_peer.py"), text, out]

    cpu = Path("/proc/cpuinfo").read_text()
    print(*re.findall(r"^(?:model name|cpu family)\s*: (.*)", cpu, re.M)[1::-1], sep=", family ")
    print("VNNI:", "yes" if "vnni" in cpu else "no")
    with tempfile.TemporaryDirectory() as folder:
        corpus, short = Path(folder, "corpus.txt"), Path(folder, "short.txt")
        corpus.write_text("\n\n".join(map(read_text, options.texts)) + "\n\n", "utf-8")
        short.write_text("She gave me the book.\n")
        speeds = compare(options.models, spacy, corpus, short, options.rounds, options.clock)
    if options.plot:
        from plot import plot  # only now, since a child's peak memory starts from its parent's

        plot(speeds, "with VNNI" if "vnni" in cpu else "without VNNI", options.plot)


if __name__ == "__main__":
    main()
