"""From two treebank files to a trained run: start or resume it, and take it through its stages."""

from __future__ import annotations

from pathlib import Path

import msgspec

from twinarc.errors import InputError, UsageError
from twinarc.runtime.folder import SPEC_FILE
from twinarc.runtime.spec import FORMAT_VERSION, TOKENS, DataSet
from twinarc.tasks.segmentation.task import SegmentationTask
from twinarc.training.loop import Loop, Reporter
from twinarc.training.machine import prepare_machine
from twinarc.training.network_stage import NetworkStage
from twinarc.training.pretrained import load_tokenizer, load_transformer
from twinarc.training.run import NETWORK, SEGMENTER, Record, Run, Source
from twinarc.training.segmenter_stage import SegmenterStage
from twinarc.training.settings import Settings, flattened
from twinarc.training.treebank import Treebank, learn_tasks


def train(
    train_set: Treebank,
    dev_set: Treebank,
    out: Path,
    settings: Settings,
    reporter: Reporter,
    *,
    resume: bool = False,
    overwrite: bool = False,
) -> Run:
    """With ``resume``, continue the folder's run if it has one, skipping finished stages."""
    machine = prepare_machine(settings.machine)
    if resume and Run.exists(out):
        run = _resumed(Run.open(out), train_set, dev_set, settings)
    elif not overwrite and (Run.exists(out) or (out / SPEC_FILE).exists()):
        choices = "--resume to continue its training, " * Run.exists(out)
        raise UsageError(
            f"{out} already holds a model or a run. Use {choices}--overwrite to replace it, "
            "or another --out."
        )
    else:
        run = _started(out, train_set, dev_set, settings)
    record, sentences = run.record, (train_set.sentences, dev_set.sentences)
    counts = f"{len(train_set.sentences):,} sentences, {train_set.words:,} words"
    reporter.message(f"Training on {counts} ({machine}).")
    for name in settings.tasks:
        if name != TOKENS and name not in record.tasks:
            reporter.message(f"Leaving out the task {name!r}, which the treebank does not have.")

    def unfinished(stage: str) -> bool:
        progress = run.checkpoints(stage).progress()
        if progress.step and not progress.finished:
            place = f"epoch {progress.epoch + 1}, batch {progress.batch + 1}"
            reporter.message(f"Resuming the {stage} at {place}.")
        return not progress.finished

    if record.segmentation and unfinished(SEGMENTER):
        segmenter = SegmenterStage(record.segmentation, *sentences, settings)
        Loop(segmenter, run.checkpoints(SEGMENTER), settings, machine, reporter).run()
    if (splitter := run.splitter()) and unfinished(NETWORK):
        network = NetworkStage(run.new_network(), splitter, record.tasks, *sentences, settings)
        Loop(network, run.checkpoints(NETWORK), settings, machine, reporter).run()
    return run


def _source(treebank: Treebank) -> Source:
    path = Path(treebank.name).resolve()
    summary = DataSet(Path(treebank.name).name, len(treebank.sentences), treebank.words)
    return Source(str(path), treebank.encoding, treebank.digest(), summary)


def _started(out: Path, train_set: Treebank, dev_set: Treebank, settings: Settings) -> Run:
    tasks = learn_tasks(train_set.sentences, settings)
    segmentation = tokenizer_json = pieces = None
    if TOKENS in settings.tasks:
        segmentation = SegmentationTask.learn(
            train_set.sentences,
            reach=sum(settings.segmenter.dilations),
            features=settings.segmenter.features,
        )
    if tasks:
        transformer = load_transformer(settings.encoder.name)
        tokenizer_json, pieces = load_tokenizer(settings.encoder, transformer)
    elif segmentation is None:
        message = f"no word is annotated for the tasks ({', '.join(settings.tasks)})."
        raise InputError(message, train_set.name)
    sources = _source(train_set), _source(dev_set)
    record = Record(FORMAT_VERSION, settings, *sources, pieces, tasks, segmentation)
    return Run.create(out, record, tokenizer_json)


def _resumed(run: Run, train_set: Treebank, dev_set: Treebank, settings: Settings) -> Run:
    before = flattened(run.record.settings)
    for key, value in flattened(settings).items():
        if value != before[key] and not key.startswith(("machine.", "card.")):
            raise UsageError(
                f"the run in {run.out} has {key}={before[key]!r}, so it cannot resume with "
                f"{value!r}. Keep its settings, or train into another folder."
            )
    train_source, dev_source = _source(train_set), _source(dev_set)
    for old, new in ((run.record.train, train_source), (run.record.dev, dev_source)):
        if old.digest != new.digest:
            raise InputError(
                f"not the data that the run in {run.out} began with. Resume with that, or "
                "train into another folder.",
                new.path,
            )
    changes = {"settings": settings, "train": train_source, "dev": dev_source}
    run = Run(run.out, msgspec.structs.replace(run.record, **changes))
    run.save()
    return run
