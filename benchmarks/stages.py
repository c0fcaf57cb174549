"""Where one core's time goes, from bytes to CoNLL-U."""

import argparse
import os
import time
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import twinarc
from twinarc.arrays import Array, Backend, Ints
from twinarc.formats.files import TextFile
from twinarc.formats.inputs import read_files
from twinarc.formats.records import Fields
from twinarc.formats.sentence_writers import Piece
from twinarc.jobs.collector import collect_rarely
from twinarc.jobs.outputs import OutputPlan
from twinarc.jobs.running import run
from twinarc.jobs.sinks import number_sentences

STAGES = {"segmenter": "Segmenter", "breaks": "Segmenter", "encoder": "Encoder"}
OTHER_NETWORKS, PYTHON = "Other networks", "Python and NumPy"


class TimedBackend:
    def __init__(self, backend: Backend) -> None:
        self._backend, self.packs_rows = backend, getattr(backend, "packs_rows", False)
        self.seconds: Counter[str] = Counter()

    def run(
        self, network: str, inputs: Mapping[str, Array], offsets: Ints | None = None
    ) -> Mapping[str, Array]:
        start = time.process_time()
        outputs = self._backend.run(network, inputs, offsets)
        self.seconds[STAGES.get(network, OTHER_NETWORKS)] += time.process_time() - start
        return outputs


def stages(model: str, texts: list[Path]) -> dict[str, float]:
    """Microseconds for each word."""
    parser = twinarc.load(model, threads=1)
    parser("The first call builds some tables.")
    plan = OutputPlan("conllu", None, list(parser.tasks))
    job = parser.job(None, {}, plan)
    job.model.engine.backend = backend = TimedBackend(job.model.engine.backend)
    start = time.process_time()
    items = read_files(list(map(TextFile, texts)), None, None, Fields())
    written = list(number_sentences(run(job, items, threads=1), None))
    plan.write(written, os.devnull, None)
    total = time.process_time() - start
    words = sum(item.words for item in written if isinstance(item, Piece))
    seconds = {**backend.seconds, PYTHON: total - backend.seconds.total(), "All": total}
    return {stage: own / words * 1e6 for stage, own in seconds.items()}


def compare(models: list[str], texts: list[Path]) -> None:
    collect_rarely()  # as the command does
    costs = {model: stages(model, texts) for model in models}
    columns = list(costs[models[0]])
    print("| µs a word |", " | ".join(columns), "|\n|---|" + "--:|" * len(columns))
    for model, own in costs.items():
        print(f"| {model} |", " | ".join(f"{own[stage]:.0f}" for stage in columns), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", nargs="+", type=Path, help="raw text, such as EWT dev and test")
    parser.add_argument("--models", nargs="+", default=["en", "en-fast"])
    options = parser.parse_args()
    compare(options.models, options.texts)


if __name__ == "__main__":
    main()
