"""From corpora to a model: start or resume a run, take it through its stages, and export it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from twinarc.errors import ModelError, UsageError
from twinarc.language.identifier import is_identifiable
from twinarc.model.card import score_rows, size
from twinarc.model.folder import RUN_FOLDER, SPEC_FILE, SUPPLIER_FOLDER, ModelFolder
from twinarc.model.language_codes import english_names
from twinarc.model.spec import TOKENS, Task
from twinarc.nn.gpu_memory import explaining_gpu_memory
from twinarc.settings.training import Settings
from twinarc.tasks.entities import ENTITIES, EntityTask
from twinarc.tasks.graphs.enhanced import ENHANCED
from twinarc.training.data.corpus import Corpus, Split
from twinarc.training.data.entity_corpora import entity_corpora, with_entity_defaults
from twinarc.training.data.labelling import LabelledText
from twinarc.training.data.training_data import TrainingData
from twinarc.training.data.treebank_languages import with_language
from twinarc.training.export import onnx_models
from twinarc.training.hardware.machine import Machine, prepare_machine, subnormals_flushed
from twinarc.training.hardware.processes import Processes
from twinarc.training.loop import Loop, Reporter, Stage
from twinarc.training.run.folder import NETWORK, SEGMENTER, Run
from twinarc.training.run.locking import sole_use
from twinarc.training.run.starting import resumed_run, started_run
from twinarc.training.stages.network_setup import network_stage
from twinarc.training.stages.segmenter_setup import segmenter_stage
from twinarc.training.transfer.rehearsal import rehearsed_tasks
from twinarc.views.tables import table

_MEMORY_ADVICE = (
    "Free some and add --resume, or start again with --overwrite and a lower training.batch_pieces."
)


def train(
    data: Mapping[str, Split],
    out: Path,
    settings: Settings,
    reporter: Reporter,
    *,
    resume: bool = False,
    overwrite: bool = False,
    init: ModelFolder | None = None,
    label: Callable[[Settings, Reporter], LabelledText] | None = None,
    export: bool = False,
) -> Run:
    """Train in ``out``, holding its lock throughout.

    ``resume`` continues the folder's run if it has one. ``label`` gives model-labelled text to
    learn from as well. ``export`` ends by writing the model, unless that is up to date.
    """
    if resume and overwrite:
        raise UsageError("choose one of --resume and --overwrite.")
    settings = with_language(settings, data, init.spec if init else None)
    base = init or (Run.open(out).base() if resume and Run.exists(out) else None)
    if init and not label:
        settings = with_entity_defaults(settings, data, init.spec)
    if label and entity_corpora(data, settings, base.spec if base else None) == list(data):
        raise UsageError("distill needs a treebank. To learn from entities alone, use train.")
    first = Processes.from_environment().first
    with _locked(out, init, resume, overwrite) if first else nullcontext():
        if labelled := label(settings, reporter) if label else None:
            reporter.message(f"Learning from {labelled.description}.")
        training_data = TrainingData(data, settings, labelled, base.spec if base else None)
        machine = prepare_machine(settings.machine)
        with subnormals_flushed(), machine.processes.joined(machine.device):
            if first and resume and Run.exists(out):
                resumed_run(Run.open(out), training_data)
            elif first:
                started_run(out, training_data, init)
            machine.processes.wait_for_all()
            run = Run.open(out)
            _announce(run, training_data, machine, reporter)
            with explaining_gpu_memory(_MEMORY_ADVICE):
                _train_stages(run, training_data, machine, reporter)
        if export and first and run.is_exported():
            reporter.message(f"{out} is finished. `twinarc export` would write it again.")
        elif export and first:
            reporter.message(f"Trained in {run.seconds() / 60:.1f} minutes. Exporting.")
            export_run(run, out, {"dev": [split.dev for split in data.values()]}, reporter)
    return run


def export_run(
    run: Run,
    out: Path,
    scored_on: Mapping[str, Sequence[Corpus]],
    reporter: Reporter,
    *,
    int8: bool = True,
) -> None:
    """Write a run's model into ``out``, and report its scores and size."""
    finished = run.is_finished()  # first, as another process may be training it still
    earlier = _model_files(out)
    folder = onnx_models.export(run, out, scored_on, int8=int8)
    for leftover in earlier - _model_files(out):
        leftover.unlink(missing_ok=True)
    if out.samefile(run.out):
        run.hide_from_uploads()
        if finished:
            run.mark_exported()
    if folder.spec.card.scores:
        reporter.message(table(score_rows(folder.spec.card)))
    reporter.message(f"Wrote {out} ({size(folder) / 1e6:.1f} MB).")


def _model_files(out: Path) -> set[Path]:
    """The files of the model in a folder, if it has one, with those of its copy of a supplier."""
    try:
        folder = ModelFolder.open(out)
    except ModelError:
        return set()
    has_copy = folder.spec.supplier == SUPPLIER_FOLDER
    return set(folder.files()) | (_model_files(out / SUPPLIER_FOLDER) if has_copy else set())


@contextmanager
def _locked(out: Path, init: ModelFolder | None, resume: bool, overwrite: bool) -> Iterator[None]:
    """Lock a folder, if the options allow training in it."""
    _refuse_replacing(out, init, resume, overwrite)  # first, since --init's may be read-only
    read_only = resume and Run.exists(out) and not os.access(out / RUN_FOLDER, os.W_OK)
    # A finished run that is read-only cannot be locked, and has no need to be.
    with nullcontext() if read_only and Run.open(out).is_exported() else sole_use(out):
        _refuse_replacing(out, init, resume, overwrite)
        yield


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


def _announce(run: Run, training_data: TrainingData, machine: Machine, reporter: Reporter) -> None:
    record = run.record
    if (run.out / SPEC_FILE).exists() and not run.is_finished():
        reporter.message(f"The model now in {run.out} stays until this run is exported.")
    for name, counts in record.data.items():
        size = f"{counts.train.sentences:,} sentences, {counts.train.words:,} words"
        reporter.message(f"Training {name} on {size} ({machine}).")
    if codes := sorted({training_data.language(name) for name in training_data.treebanks} - {""}):
        names = [f"{code} ({english_names().get(code, ['unknown'])[0].title()})" for code in codes]
        reporter.message(f"The model will be for {', '.join(names)}.")
    if len(codes) > 1 and (unknown := [code for code in codes if not is_identifiable(code)]):
        reporter.message(f"`auto` cannot recognise {', '.join(unknown)}: use --language for it.")
    for name in record.settings.tasks if training_data.treebanks else ():
        if name not in (TOKENS, ENHANCED, ENTITIES, *record.tasks):
            reporter.message(f"Leaving out the task {name!r}, which the treebank does not have.")
    if base := run.base():
        kept = {treebank.language for treebank in record.treebanks.values()}
        if base.spec.treebanks and (left := sorted(set(base.spec.languages) - kept)):
            reporter.message(f"Leaving out the languages not trained here: {', '.join(left)}.")
        if base.spec.treebanks and kept == {""}:
            reporter.message("To build on one of them, name the files by it, as in de=FILE.")
        if (restored := run.restored_vectors()) is not None:
            reporter.message(f"Adding {len(restored):,} word pieces from the pretrained encoder.")
        for name in base.spec.tasks.keys() - record.tasks.keys():
            reporter.message(f"Leaving out the model's task {name!r}, which is not trained here.")
        for name in base.spec.tasks.keys() & record.tasks.keys() - {ENTITIES}:
            known = base.spec.tasks[name].labels()
            for kind, labels in record.tasks[name].labels().items():
                if added := labels[len(known.get(kind, ())) :]:
                    reporter.message(f"Adding {len(added)} to {kind}: {' '.join(added):.200}")
    for message in _entity_messages(record.tasks, training_data):
        reporter.message(message)


def _entity_messages(tasks: Mapping[str, Task], data: TrainingData) -> Iterator[str]:
    """What the run does about entities, and what that means for the rest of the model."""
    if not isinstance(task := tasks.get(ENTITIES), EntityTask):
        return
    base, settings = data.base, data.settings
    yield f"The entity types will be {' '.join(task.types):.200}."
    old = base.tasks.get(ENTITIES) if base else None
    if isinstance(old, EntityTask) and (
        left := [own for own in old.types if own not in task.types]
    ):
        yield (
            f"Leaving out the model's types {' '.join(left):.200}. To keep them beside yours, "
            "have `twinarc parse` add them to your files, and train on its output."
        )
    if rehearsed := rehearsed_tasks(data, tasks):
        yield f"The data does not teach {', '.join(rehearsed)}, so the model's own labels will."
    if base and data.adds_only_entities and settings.encoder.frozen:
        yield "The encoder is frozen, so the model's other tasks stay as they are."
    elif base and data.adds_only_entities:
        yield "The encoder is not frozen, so the model's other tasks may lose some accuracy."
    elif not (base or data.treebanks):
        yield f"The data shows no running text, so {settings.supplier} will find the words."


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

    if machine.processes.first and not run.is_finished():
        run.mark_changed()
    machine.processes.wait_for_all()  # until each has read where the run stands
    if (task := run.record.segmentation) and unfinished(SEGMENTER):
        if training_data.learns_tokens:
            segmenter: Stage[Any, Any] = segmenter_stage(run, task, training_data)
            Loop(segmenter, run.checkpoints(SEGMENTER), settings, machine, reporter, tuned).run()
        elif machine.processes.first:
            run.checkpoints(SEGMENTER).save_unchanged(run.new_segmenter(task))
    if run.record.tasks and unfinished(NETWORK):
        network = network_stage(run, training_data)
        Loop(network, run.checkpoints(NETWORK), settings, machine, reporter, tuned).run()
