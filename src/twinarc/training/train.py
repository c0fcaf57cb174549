"""From corpora to a trained run: start or resume it, and take it through its stages."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from twinarc.arrays import Ints
from twinarc.errors import UsageError
from twinarc.nn.parts import TorchBackend
from twinarc.runtime.assessment import assess, assess_graphs
from twinarc.runtime.folder import SPEC_FILE
from twinarc.runtime.parser import Parser
from twinarc.runtime.spec import TOKENS, UD
from twinarc.tasks.enhanced import ENHANCED
from twinarc.training.batches import Examples
from twinarc.training.corpus import Corpus, Split
from twinarc.training.loop import Loop, Reporter
from twinarc.training.machine import prepare_machine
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
) -> Run:
    """With ``resume``, continue the folder's run if it has one, skipping finished stages."""
    machine, material = prepare_machine(settings.machine), Material(data, settings)
    if resume and Run.exists(out):
        run = resumed_run(Run.open(out), material)
    elif not overwrite and (Run.exists(out) or (out / SPEC_FILE).exists()):
        choices = "--resume to continue its training, " * Run.exists(out)
        raise UsageError(
            f"{out} already holds a model or a run. Use {choices}--overwrite to replace it, "
            "or another --out."
        )
    else:
        run = started_run(out, material)
    for name, counts in run.record.data.items():
        size = f"{counts.train.sentences:,} sentences, {counts.train.words:,} words"
        reporter.message(f"Training {name} on {size} ({machine}).")
    for name in settings.tasks if UD in data else ():
        if name not in (TOKENS, ENHANCED, *run.record.tasks):
            reporter.message(f"Leaving out the task {name!r}, which the treebank does not have.")

    def unfinished(stage: str) -> bool:
        progress = run.checkpoints(stage).progress()
        if progress.step and not progress.finished:
            place = f"epoch {progress.epoch + 1}, batch {progress.batch + 1}"
            reporter.message(f"Resuming the {stage} at {place}.")
        return not progress.finished

    if (segmentation := run.record.segmentation) and unfinished(SEGMENTER):
        ud = data[UD]
        segmenter = SegmenterStage(segmentation, ud.train.sentences, ud.dev.sentences, settings)
        Loop(segmenter, run.checkpoints(SEGMENTER), settings, machine, reporter).run()
    if run.record.tasks and unfinished(NETWORK):
        network = _network_stage(run, material)
        Loop(network, run.checkpoints(NETWORK), settings, machine, reporter).run()
    return run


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
        return Examples(sentences, features, splitter, spec.corpus_tasks(name))

    def dev_scores() -> dict[str, float]:
        return {k: v for name in names for k, v in _scores(parser, material.data[name].dev).items()}

    return NetworkStage(network, [examples(name) for name in names], dev_scores, material.settings)


def _scores(parser: Parser, dev: Corpus) -> dict[str, float]:
    """A graph's metric is named after its corpus, as in ``dm LF``."""
    if dev.graphs:
        scores, prefix = assess_graphs(parser, dev.name, dev.graphs, mrp=False), f"{dev.name} "
    else:
        scores, prefix = assess(parser, dev.sentences, raw=False), ""
    metrics = (m for task in parser.spec.corpus_tasks(dev.name).values() for m in task.metrics())
    return {prefix + metric: scores[metric].f1 for metric in metrics if metric in scores}
