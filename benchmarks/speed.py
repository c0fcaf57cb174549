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
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

Command = Callable[[Path, Path], Sequence[str | Path]]
FRAMEWORKS = ("dm", "ucca")
PLOTTED = ("en", "en-fast", "en-large")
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


def parse_command(model: str, python: Sequence[str] = (sys.executable,)) -> Command:
    choice = "--framework" if model in FRAMEWORKS else "--model"
    return lambda text, out: [
        *python,
        "-m",
        "twinarc",
        "parse",
        text,
        "-o",
        out,
        choice,
        model,
        "-q",
    ]


def read_text(path: Path) -> str:
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode()


def join_texts(texts: Sequence[Path]) -> str:
    return "\n\n".join(map(read_text, texts)) + "\n\n"


def write_copies(texts: Sequence[Path], megabytes: float, path: Path) -> Path:
    """Write a corpus of about that size, made of copies of the texts."""
    text, size = join_texts(texts), int(megabytes * 1e6)
    path.write_text((text * math.ceil(size / len(text)))[:size], "utf-8")
    return path


def count_words(conllu: Path) -> int:
    with conllu.open(encoding="utf-8") as lines:
        return sum(line.partition("\t")[0].isdigit() for line in lines)


class Timing(NamedTuple):
    start: float  # seconds for one short sentence
    work: float  # seconds more for the corpus
    megabytes: float


def take_turns(
    commands: Mapping[str, Command], text: str, rounds: int, clock: str
) -> tuple[dict[str, Timing], dict[str, int]]:
    """Each command's best times on one core, and the words that it wrote."""
    costs: dict[tuple[str, Path], list[Cost]] = {}
    words = {}
    with tempfile.TemporaryDirectory() as folder:
        corpus, short = Path(folder, "corpus.txt"), Path(folder, "short.txt")
        corpus.write_text(text, "utf-8")
        short.write_text("She gave me the book.\n")
        for _ in range(rounds):
            for name, command in commands.items():
                for file in (short, corpus):
                    costs.setdefault((name, file), []).append(measure(command, file, CORES[:1]))
                words[name] = count_words(corpus.with_suffix(".out"))

    def timing(name: str) -> Timing:
        start, whole = (
            min(c.seconds if clock == "wall" else c.processor_seconds for c in costs[name, file])
            for file in (short, corpus)
        )
        return Timing(start, whole - start, max(cost.megabytes for cost in costs[name, corpus]))

    return {name: timing(name) for name in commands}, words


def compare(
    models: Sequence[str], spacy_python: str, text: str, rounds: int, clock: str
) -> dict[str, float]:
    """Print the table, and return each model's speed against spaCy's."""

    def spacy(source: Path, out: Path) -> list[str | Path]:
        return [spacy_python, Path(__file__).with_name("spacy_peer.py"), source, out]

    commands = {"spaCy": spacy} | {model: parse_command(model) for model in models}
    timings, counts = take_turns(commands, text, rounds, clock)
    words, peer = counts[models[0]], timings["spaCy"].work
    print(f"{words:,} words as twinarc counts them, best of {rounds} rounds, {clock} time\n")
    print("| | Words/s | Against spaCy | Cold start | Peak memory |\n|---|--:|--:|--:|--:|")
    for name, (start, work, megabytes) in timings.items():
        print(
            f"| {name} | {words / work:,.0f} | {peer / work:.2f}× "
            f"| {start:.2f} s | {megabytes:.0f} MB |"
        )
    return {model: peer / timings[model].work for model in models}


def describe_machine() -> str:
    """Print the processor and twinarc's version, and return the name of the kernels in use."""
    cpu = Path("/proc/cpuinfo").read_text()
    print(*re.findall(r"^(?:model name|cpu family)\s*: (.*)", cpu, re.M)[1::-1], sep=", family ")
    version = subprocess.check_output([sys.executable, "-m", "twinarc", "--version"], text=True)
    print(version)
    return re.findall(r"kernels: ([\w-]+)", version)[0]


def draw_plot(speeds: Mapping[str, float], kernels: str, path: Path) -> None:
    from plot import plot  # only now, since a child's peak memory starts from its parent's

    english = {model: speeds[model] for model in PLOTTED if model in speeds}
    plot(english, f"{kernels.upper()} kernels", path)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("texts", nargs="+", type=Path, help="raw text, such as EWT dev and test")
    parser.add_argument("--spacy-python", required=True, help="a Python with en_core_web_sm")
    parser.add_argument("--plot", type=Path, help="an SVG file for accuracy against speed")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--clock", choices=["wall", "processor"], default="wall")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument(
        "--models", nargs="+", default=["en", "en-fast"], help="after the first, also dm or ucca"
    )
    options = parser.parse_args()
    if options.models[0] in FRAMEWORKS:
        parser.error("name a model of trees first, since its output gives the number of words")

    kernels, text = describe_machine(), join_texts(options.texts)
    speeds = compare(options.models, options.spacy_python, text, options.rounds, options.clock)
    if options.plot:
        draw_plot(speeds, kernels, options.plot)


if __name__ == "__main__":
    main()
