"""Steps around training: finding a run's starting point, labelling text, and exporting again."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from twinarc.errors import UsageError
from twinarc.formats.files import TextFile
from twinarc.formats.inputs import InputKind
from twinarc.model.folder import SPEC_FILE, ModelFolder
from twinarc.parser import Parser
from twinarc.settings.training import Settings
from twinarc.tasks.base import UD
from twinarc.tasks.table import framework_of
from twinarc.training.data.corpus import Corpus, read_named
from twinarc.training.data.labelling import LabelledText, Labeller
from twinarc.training.data.treebank_folders import treebank_files
from twinarc.training.loop import Reporter
from twinarc.training.run.folder import Run
from twinarc.training.train import export_run
from twinarc.training.transfer.fine_tuning import inherited_settings


def starting_point(
    out: Path, init: str | None, *, resume: bool
) -> tuple[Settings | None, ModelFolder | None]:
    """The base settings and the model to fine-tune. Either may be ``None``."""
    if resume and Run.exists(out):
        return Run.open(out).record.settings, None
    base = None if init is None else ModelFolder.open(init)
    return inherited_settings(base) if base else None, base


def label_text(
    teacher: str,
    load: Callable[..., Parser],
    files: Sequence[TextFile],
    kind: InputKind | None,
    folder: Path,
    settings: Settings,
    reporter: Reporter,
) -> LabelledText:
    """Label text with a teacher. If that has no segmenter, the supplier finds the words."""
    models = [ModelFolder.open(teacher)]
    parser = segmenter = load(teacher, threads=settings.machine.threads or None)
    if not parser.spec.segmentation:
        models.append(ModelFolder.open(settings.supplier))
        segmenter = load(settings.supplier, threads=1)
    return Labeller(parser, segmenter, models, folder, reporter).label(files, kind)


def export_folder(
    folder: Path,
    out: Path,
    dev_files: Sequence[str],
    test_files: Sequence[str],
    reporter: Reporter,
    *,
    int8: bool,
    overwrite: bool,
) -> None:
    """Export the run in ``folder``. Without ``dev_files``, it is scored on those that it had."""
    run = Run.open(folder)
    if (out / SPEC_FILE).exists() and not overwrite and not out.samefile(folder):
        raise UsageError(f"{out} already holds a model. Use --overwrite, or another --out.")
    dev = _corpora(run, dev_files)
    if not dev_files:
        for name, source in run.record.dev.items():
            if Path(source.path).exists():
                (corpus,) = _corpora(run, [f"{name}={source.path}"])
                dev.append(corpus.parted().dev if source.part else corpus)
        if len(dev) < len(run.record.dev):
            reporter.message(
                "Some dev data is gone, so the card lacks its scores, and a tree's confidence "
                "is not calibrated. --dev names it."
            )
    scored_on = {"dev": dev, "test": _corpora(run, _test_files(run, test_files))}
    export_run(run, out, scored_on, reporter, int8=int8)


def _test_files(run: Run, given: Sequence[str]) -> Iterator[str]:
    """A folder of treebanks stands for the test files of those that the run has."""
    for path in given:
        found = treebank_files(Path(path).expanduser())
        own = [name for name in run.record.dev if "test" in found.get(name, {})]
        yield from [f"{name}={found[name]['test']}" for name in own] or [path]


def _corpora(run: Run, files: Iterable[str]) -> list[Corpus]:
    """Read files that each stand for one of the run's corpora."""
    sources, tasks = run.record.dev, run.record.tasks
    corpora = read_named(list(files), next(iter(sources.values())).encoding)
    for name, corpus in corpora.items():
        expected = framework_of(tasks[name]) if name in tasks else UD
        if name not in sources or corpus.framework != expected:
            problem = f"{corpus.file} is {corpus.framework}, which the run has no {name} for"
            raise UsageError(f"{problem}. Write NAME=FILE, with one of: {', '.join(sources)}.")
    return list(corpora.values())
