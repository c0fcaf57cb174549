"""What T=5 costs against T=1 in the published tree model, and what Eisner's decoder costs.

Both models take the same batches in turn, on one thread. Their weights are untrained, which
changes nothing but the decoder's work: it has to search every sentence. T=5 also trains through
the transformer's own forward pass, which works on padding too.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch

import twinarc
from twinarc.decode import eisner
from twinarc.settings.training import load_settings
from twinarc.training.data.corpus import read_splits
from twinarc.training.data.training_data import TrainingData
from twinarc.training.export.onnx_models import export
from twinarc.training.optimizer import Optimizer, use_sparse_gradients
from twinarc.training.run.starting import started_run
from twinarc.training.stages.network import NetworkStage, Plan
from twinarc.training.stages.network_setup import network_stage


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def step(stage: NetworkStage, optimizer: Optimizer, plan: Plan) -> None:
    stage.loss(stage.batch(plan, np.random.default_rng(0)))[0].backward()
    optimizer.update()


def padded_step(stage: NetworkStage, optimizer: Optimizer, plan: Plan) -> None:
    with patch("twinarc.nn.encoder.can_pack", return_value=False):
        step(stage, optimizer, plan)


def layers(treebank: str, preset: str, steps: int, folder: Path) -> None:
    data, trainers, parsers = read_splits([treebank], [treebank]), [], {}
    for depth in (1, 5):
        changes = ["tasks=tree", f"tree.layers={depth}"]
        training_data = TrainingData(data, load_settings(preset, overrides=changes))
        run = started_run(folder / str(depth), training_data)
        stage = network_stage(run, training_data)
        run.checkpoints("network").save_weights(stage.module)
        parsers[depth] = twinarc.load(export(run, run.out, {}).path, threads=1)
        use_sparse_gradients(stage.module.train())
        optimizer = Optimizer([{"params": stage.module.parameters(), "weight_decay": 0.0}])
        trainers.append(partial(step, stage, optimizer))
    trainers.append(partial(padded_step, stage, optimizer))
    plans = stage.plan(np.random.default_rng(0))
    chosen = [plans[(2 * index + 1) * len(plans) // (2 * steps)] for index in range(steps)]
    for train in trainers:
        train(plans[0])  # allocates the optimiser's state
    *training, padded = np.sum([[seconds(partial(t, p)) for t in trainers] for p in chosen], 0)
    trained = sum(len(example.forms) for _, examples in chosen for example in examples)
    text = twinarc.Document(data["ud"].dev.sample(0.1).sentences)
    parsing = np.min([[seconds(partial(p, text)) for p in parsers.values()] for _ in range(2)], 0)

    print("| Words/s | T=1 | T=5 | T=5's time |\n|---|--:|--:|--:|")
    for name, words, (one, five) in (
        ("Training, float32", trained, training),
        ("Parsing, int8", len(list(text.words)), parsing),
    ):
        print(f"| {name} | {words / one:,.0f} | {words / five:,.0f} | {five / one:.2f}× |")
    print(f"\nWith padding, T=5 takes {padded / training[1]:.2f}× as long to train.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", help="such as EWT test")
    parser.add_argument("--preset", default="paper-ud")
    parser.add_argument("--steps", type=int, default=4, help="spread over the sentences' lengths")
    options = parser.parse_args()
    torch.set_num_threads(1)

    random, sentences = np.random.default_rng(0), twinarc.read(options.treebank).sentences
    scores = [random.random((len(s.words) + 1, len(s.words) + 1)) for s in sentences]
    best = min(seconds(lambda: [eisner(s, single_root=True) for s in scores]) for _ in range(3))
    print(
        f"Eisner on all {len(scores):,} sentences, with random scores: {best:.2f} s\n", flush=True
    )
    with tempfile.TemporaryDirectory() as folder:
        layers(options.treebank, options.preset, options.steps, Path(folder))


if __name__ == "__main__":
    main()
