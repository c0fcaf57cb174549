"""Every figure of speed in docs/results.md, in one run of about seven minutes. Linux only.

It needs the packs multi and en-large, two idle cores, and a C compiler for the part on AVX2.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import cores
import latency
import speed

MODELS = ("en", "en-fast", "en-large", "multi", "dm", "ucca")
# How much of the text each model gets on AVX2, where all take longer.
SHARES_ON_AVX2 = {"en": 1 / 2, "en-fast": 1, "en-large": 1 / 10, "multi": 1 / 4, "dm": 1 / 2}
LAS = """
import sys, twinarc
from twinarc.evaluation.assessment import assess
gold = twinarc.read(sys.argv[2]).sentences
print(assess(twinarc.load(sys.argv[1], threads=1), gold, raw=True)["LAS"].f1)
"""


def compare_on_avx2(options: argparse.Namespace) -> None:
    """Against an earlier release, with both kept from seeing anything later than AVX2."""
    with tempfile.TemporaryDirectory() as folder:
        prefix = ["env"]
        if any(flag in Path("/proc/cpuinfo").read_text() for flag in ("avx512f", "avx_vnni")):
            library, source = Path(folder, "avx2.so"), Path(__file__).with_name("avx2_only.c")
            subprocess.run(["cc", "-shared", "-fPIC", source, "-o", library], check=True)
            prefix.append(f"LD_PRELOAD={library}")
        earlier = [*prefix, options.earlier_python]
        today = [*prefix, "TWINARC_KERNELS=avx2", sys.executable]
        print(
            "| | Speed against the earlier release | Peak memory, then | Now |\n|---|--:|--:|--:|"
        )
        text = speed.join_texts(options.texts)
        for model, share in SHARES_ON_AVX2.items():
            pythons = {"earlier": earlier, "today": today}
            commands = {name: speed.parse_command(model, own) for name, own in pythons.items()}
            part = text[: int(len(text) * share)]
            timings, _ = speed.take_turns(commands, part, min(2, options.rounds), options.clock)
            old, new = timings.values()
            ratio = old.work / new.work
            print(f"| {model} | {ratio:.2f}× | {old.megabytes:.0f} MB | {new.megabytes:.0f} MB |")
        print()
        entries = {"the earlier release": (earlier, "en"), "en": (today, "en")}
        latency.compare(entries, options.treebank, min(2, options.rounds))


def compare_accuracy(kernels: str, treebank: str) -> None:
    print(f"| LAS from raw text | {kernels} | onnx |\n|---|--:|--:|")
    for model in MODELS[:4]:
        runs = [
            subprocess.Popen(
                [sys.executable, "-c", LAS, model, treebank],
                env=os.environ | {"TWINARC_KERNELS": kind},
                stdout=subprocess.PIPE,
            )
            for kind in (kernels, "onnx")
        ]
        print(f"| {model} |", *(f"{float(run.communicate()[0]):.2f} |" for run in runs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    speed.add_arguments(parser)
    parser.add_argument("--treebank", required=True, help="CoNLL-U, such as EWT dev")
    parser.add_argument("--earlier-python", help="a Python with an earlier release and the packs")
    parser.add_argument("--megabytes", type=float, default=4, help="of text for two cores")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)

    kernels, text = speed.describe_machine(), speed.join_texts(options.texts)
    print("## One core\n")
    speeds = speed.compare(MODELS, options.spacy_python, text, options.rounds, options.clock)
    print("\n## Two cores\n")
    cores.compare("en-fast", options.texts, options.megabytes, cores=2)
    if options.earlier_python:
        print("\n## AVX2 alone\n")
        compare_on_avx2(options)
    print("\n## One short call\n")
    latency.compare_with_spacy(MODELS[:2], options.spacy_python, options.treebank, options.rounds)
    print("\n## Accuracy\n")
    compare_accuracy(kernels, options.treebank)
    print("\n## Stages\n")
    stages = Path(__file__).with_name("stages.py")
    subprocess.run([sys.executable, stages, *options.texts], check=True)
    if options.plot:
        speed.draw_plot(speeds, kernels, options.plot)


if __name__ == "__main__":
    main()
