"""From corpora to a trained run: start or resume it, and take it through its stages."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from pathlib import Path

from twinarc.errors import UsageError
from twinarc.model.folder import RUN_FOLDER, SPEC_FILE, ModelFolder
from twinarc.model.spec import TOKENS, UD
from twinarc.settings.training import Settings
from twinarc.tasks.graphs.enhanced import ENHANCED
from twinarc.tasks.segmentation.targets import Spelled
from twinarc.training.data.corpus import Split
from twinarc.training.data.labelling import LabelledText
from twinarc.training.data.training_data import TrainingData
from twinarc.training.hardware.machine import Machine, prepare_machine, subnormals_flushed
from twinarc.training.loop import Loop, Reporter
from twinarc.training.run.folder import NETWORK, SEGMENTER, Run
from twinarc.training.run.locking import sole_use
from twinarc.training.run.starting import resumed_run, started_run
from twinarc.training.stages.network_setup import network_stage
from twinarc.training.stages.segmenter import SegmenterStage


def train(
    data: Mapping[str, Split],
    out: Path,
    settings: Settings,
    reporter: Reporter,
    *,
    resume: bool = False,
    overwrite: bool = False,
    init: ModelFolder | None = None,
    labelled: LabelledText | None = None,
) -> Run:
    """With ``resume``, continue the folder's run if it has one, skipping finished stages."""
    machine, training_data = (
        prepare_machine(settings.machine),
        TrainingData(data, settings, labelled),
    )
    with subnormals_flushed(), machine.processes.joined(machine.device), ExitStack() as held:
        if machine.processes.first:
            held.enter_context(claimed(out, init, resume=resume, overwrite=overwrite))
            if resume and Run.exists(out):
                resumed_run(Run.open(out), training_data)
            else:
                started_run(out, training_data, init)
        machine.processes.wait_for_all()
        run = Run.open(out)
        _announce(run, machine, reporter)
        _train_stages(run, training_data, machine, reporter)
    return run


@contextmanager
def claimed(
    out: Path, init: ModelFolder | None, *, resume: bool, overwrite: bool
) -> Iterator[None]:
    """Sole use of a folder that the options allow training in."""
    _refuse_replacing(out, init, resume, overwrite)  # first, since --init's may be read-only
    with nullcontext() if resume and _is_archived(out) else sole_use(out):
        _refuse_replacing(out, init, resume, overwrite)
        yield


def _is_archived(out: Path) -> bool:
    """A finished run that is read-only cannot be locked, and has no need to be."""
    read_only = Run.exists(out) and not os.access(out / RUN_FOLDER, os.W_OK)
    return read_only and Run.open(out).is_exported()


def _refuse_replacing(out: Path, init: ModelFolder | None, resume: bool, overwrite: bool) -> None:
    if resume and Run.exists(out):
        return
    if init and out.exists() and out.samefile(init.path):
        raise UsageError(f"{out} is the model that --init starts from. Choose another --out.")
    if not overwrite and (Run.exists(out) or (out / SPEC_FILE).exists()):
        choices = "--resume to continue its training, " * Run.exists(out)
        raise UsageError(
            f"{out} already holds a model or a run. Use {choices}--overwrite to replace it, "
            "or another --out."
        )


def _announce(run: Run, machine: Machine, reporter: Reporter) -> None:
    record = run.record
    for name, counts in record.data.items():
        size = f"{counts.train.sentences:,} sentences, {counts.train.words:,} words"
        reporter.message(f"Training {name} on {size} ({machine}).")
    for name in record.settings.tasks if UD in record.data else ():
        if name not in (TOKENS, ENHANCED, *record.tasks):
            reporter.message(f"Leaving out the task {name!r}, which the treebank does not have.")
    if base := run.base():
        for name in base.spec.tasks.keys() - record.tasks.keys():
            reporter.message(f"Leaving out the model's task {name!r}, which is not trained here.")
        for name in base.spec.tasks.keys() & record.tasks.keys():
            known = base.spec.tasks[name].labels()
            for kind, labels in record.tasks[name].labels().items():
                if added := labels[len(known.get(kind, ())) :]:
                    reporter.message(f"Adding {len(added)} to {kind}: {' '.join(added):.200}")


def _train_stages(
    run: Run, training_data: TrainingData, machine: Machine, reporter: Reporter
) -> None:
    settings, tuned = training_data.settings, bool(run.record.origin)
    progress = {stage: run.checkpoints(stage).progress() for stage in (SEGMENTER, NETWORK)}

    def unfinished(stage: str) -> bool:
        if (own := progress[stage]).step and not own.finished:
            place = f"epoch {own.epoch + 1}, batch {own.batch + 1}"
            reporter.message(f"Resuming the {stage} at {place}.")
        return not own.finished

    machine.processes.wait_for_all()  # until each has read where the run stands
    if (task := run.record.segmentation) and unfinished(SEGMENTER):
        train = training_data.sentences[UD]
        dev = training_data.data[UD].dev.sample(settings.training.dev_share).sentences
        text = (
            training_data.taught(partial(map, Spelled.of)) if settings.segmenter.text_ratio else []
        )
        segmenter = SegmenterStage(run.new_segmenter(task), task, train, dev, settings, text)
        Loop(segmenter, run.checkpoints(SEGMENTER), settings, machine, reporter, tuned).run()
    if run.record.tasks and unfinished(NETWORK):
        network = network_stage(run, training_data)
        Loop(network, run.checkpoints(NETWORK), settings, machine, reporter, tuned).run()
