"""Give a trained segmenter one short pass in which the patterns weigh as much as the treebanks.

A small treebank has few turns in the main run, and so sees few of its ordinals and abbreviations.
``train --init`` would learn each treebank's conventions again, from this sample.
"""

import argparse
import gc
from pathlib import Path

from msgspec.structs import replace

from twinarc.cli.training_report import TrainingReport
from twinarc.settings.training import updated
from twinarc.training.data.training_data import TrainingData
from twinarc.training.data.treebank_folders import read_training_data
from twinarc.training.hardware.machine import prepare_machine
from twinarc.training.loop import Loop
from twinarc.training.run.folder import SEGMENTER, Run
from twinarc.training.stages.segmenter_setup import segmenter_stage

SETTINGS = {
    "segmenter": {
        "epochs": 1,
        "rate": 8e-4,
        "pattern_ratio": 0.8,
        "substitution": 0.5,
        "sentence_ratio": 0.6,
    },
    "training": {"sampling_power": 0.3, "warmup_steps": 30},
}


def rehearse(segmenter: Path, sample: Path, out: Path) -> None:
    trained = Run.open(segmenter)
    settings = updated(trained.record.settings, SETTINGS)
    run = Run.create(out, replace(trained.record, settings=settings), {})
    data = TrainingData(read_training_data([str(sample)], [], "utf-8", print), settings)
    stage = segmenter_stage(run, run.record.segmentation, data)
    trained.checkpoints(SEGMENTER).load_weights(stage.module)
    machine = prepare_machine(settings.machine)
    Loop(stage, run.checkpoints(SEGMENTER), settings, machine, TrainingReport(quiet=False)).run()


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("segmenter", type=Path, help="its run")
    arguments.add_argument("sample", type=Path, help="a folder of small treebanks")
    arguments.add_argument("out", type=Path)
    gc.disable()
    rehearse(**vars(arguments.parse_args()))
