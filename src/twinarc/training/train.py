"""From corpora to a trained run: start or resume it, and take it through its stages."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from twinarc.arrays import Ints
from twinarc.errors import UsageError
from twinarc.nn.parts import TorchBackend
from twinarc.runtime.assessment import assess, assess_graphs
from twinarc.runtime.folder import SPEC_FILE, ModelFolder
from twinarc.runtime.parser import Parser
from twinarc.runtime.spec import TOKENS, UD
from twinarc.tasks.enhanced import ENHANCED
from twinarc.training.batches import Examples
from twinarc.training.corpus import Corpus, Split
from twinarc.training.loop import Loop, Reporter
from twinarc.training.machine import Machine, prepare_machine
from twinarc.training.material import Material
from twinarc.training.network_stage import NetworkStage
from twinarc.training.run import NETWORK, SEGMENTER, Run
from twinarc.training.segmenter_stage import SegmenterStage
from twinarc.training.settings import Settings
from twinarc.training.starting import resumed_run, started_run


def train(
    data: Mapping[str, Split],
    out: Path,
    settings: Settings,
    reporter: Reporter,
    *,
    resume: bool = False,
    overwrite: bool = False,
    init: ModelFolder | None = None,
) -> Run:
    """With ``resume``, continue the folder's run if it has one, skipping finished stages."""
    machine, material = prepare_machine(settings.machine), Material(data, settings)
    with machine.processes.joined(machine.device):
        if machine.processes.first:
            _prepare(out, material, init, resume=resume, overwrite=overwrite)
        machine.processes.wait_for_all()
        run = Run.open(out)
        _announce(run, machine, reporter)
        _train_stages(run, material, machine, reporter)
    return run


def _prepare(
    out: Path, material: Material, init: ModelFolder | None, *, resume: bool, overwrite: bool
) -> None:
    if resume and Run.exists(out):
        resumed_run(Run.open(out), material)
    elif init and out.exists() and out.samefile(init.path):
        raise UsageError(f"{out} is the model that --init starts from. Choose another --out.")
    elif not overwrite and (Run.exists(out) or (out / SPEC_FILE).exists()):
        choices = "--resume to continue its training, " * Run.exists(out)
        raise UsageError(
            f"{out} already holds a model or a run. Use {choices}--overwrite to replace it, "
            "or another --out."
        )
    else:
        started_run(out, material, init)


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


def _train_stages(run: Run, material: Material, machine: Machine, reporter: Reporter) -> None:
    settings = material.settings
    progress = {stage: run.checkpoints(stage).progress() for stage in (SEGMENTER, NETWORK)}

    def unfinished(stage: str) -> bool:
        if (own := progress[stage]).step and not own.finished:
            place = f"epoch {own.epoch + 1}, batch {own.batch + 1}"
            reporter.message(f"Resuming the {stage} at {place}.")
        return not own.finished

    machine.processes.wait_for_all()  # until each has read where the run stands
    if (task := run.record.segmentation) and unfinished(SEGMENTER):
        train, dev = (corpus.sentences for corpus in material.data[UD])
        segmenter = SegmenterStage(run.new_segmenter(task), task, train, dev, settings)
        Loop(segmenter, run.checkpoints(SEGMENTER), settings, machine, reporter).run()
    if run.record.tasks and unfinished(NETWORK):
        network = _network_stage(run, material)
        Loop(network, run.checkpoints(NETWORK), settings, machine, reporter).run()


def _network_stage(run: Run, material: Material) -> NetworkStage:
    network, splitter, reader = run.new_network(), run.splitter(), run.record.reader
    spec = run.model_spec(network.parts())
    backend = TorchBackend(network.parts())
    parser = Parser(spec, splitter, backend, supplier=material.supplier, threads=1)
    names = [name for name in material.data if spec.corpus_tasks(name)]

    def examples(name: str) -> Examples:
        sentences = material.sentences[name]
        features: list[dict[str, Ints]] = [{} for _ in sentences]
        if reader is not None:
            features = reader.features(sentences, lambda _: material.tags[name])
        fewest = material.settings.training.fewest_words
        kept = [index for index, each in enumerate(sentences) if len(each.words) >= fewest]
        if not kept:
            raise UsageError(f"no sentence of {name} has training.fewest_words={fewest} words.")
        tasks = spec.corpus_tasks(name)
        return Examples([sentences[i] for i in kept], [features[i] for i in kept], splitter, tasks)

    def dev_scores() -> dict[str, float]:
        return {k: v for name in names for k, v in _scores(parser, material.data[name].dev).items()}

    return NetworkStage(network, [examples(name) for name in names], dev_scores, material.settings)


def _scores(parser: Parser, dev: Corpus) -> dict[str, float]:
    """A graph's metric is named after its corpus, as in ``dm LF``."""
    if dev.graphs:
        scores, prefix = assess_graphs(parser, dev.name, dev.graphs, mrp=False), f"{dev.name} "
    else:
        scores, prefix = assess(parser, dev.sentences, raw=False), ""
    metrics = dev.metrics(parser.spec)
    return {prefix + metric: scores[metric].f1 for metric in metrics if metric in scores}
