"""Training and scoring the cells of a grid that have no result yet."""

from __future__ import annotations

import hashlib
import re
import shutil
from collections.abc import Sequence
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import TypeAlias

import msgspec

from twinarc.errors import UsageError
from twinarc.evaluation.assessment import predicted_graphs, predicted_labels, predicted_trees
from twinarc.experiments.grid import Cell, Grid, data_file
from twinarc.formats.files import write_text
from twinarc.formats.graph_files import graph_kind, write_graphs
from twinarc.model.folder import read_versioned
from twinarc.model.spec import FORMAT_VERSION
from twinarc.parser import Parser
from twinarc.scoring import Score
from twinarc.scoring.bootstrap import Counts, graph_counts, tree_counts
from twinarc.settings.training import Settings, flattened
from twinarc.training.data.corpus import Corpus, read_corpora, read_splits
from twinarc.training.loop import Reporter
from twinarc.training.run.locking import sole_use
from twinarc.training.train import train

Rows: TypeAlias = list[tuple[int, int, int]]  # correct, gold and system, for each sentence


class Result(msgspec.Struct, frozen=True):
    """One cell's scores. ``stamp`` is a digest of its data and its ``settings``."""

    format_version: int
    stamp: str
    settings: dict[str, object]
    counts: dict[str, Rows]


@dataclass
class Experiment:
    grid: Grid
    data_folder: Path
    out: Path
    encoding: str
    keep_models: bool
    reporter: Reporter
    _digests: dict[str, str] = field(default_factory=dict)

    def check(self, cells: Sequence[Cell]) -> None:
        if len({self._folder(cell) for cell in cells}) < len(cells):
            raise UsageError("two names in the grid differ only in case or punctuation.")
        for corpora in {cell.corpora for cell in cells}:
            files = [[self._file(n, split) for n in corpora] for split in ("train", "dev", "test")]
            if sum(graph_kind(file) is None for file in files[0]) > 1:
                raise UsageError(f"of {', '.join(corpora)}, only one may be a treebank.")

    def run(self, cells: Sequence[Cell]) -> list[Result]:
        """Run the cells. Those that differ only in decoder, or in the corpus scored, train once."""
        self.check(cells)
        trainings: dict[str, list[Cell]] = {}
        for cell in cells:
            trainings.setdefault(self._training_key(cell), []).append(cell)
        waiting = [group for group in trainings.values() if not all(map(self._result, group))]
        for number, group in enumerate(waiting, 1):
            first = group[0]
            title = f"{first.data}, {first.variant}, seed {first.settings.seed}"
            self.reporter.message(f"Run {number} of the {len(waiting)} that are left: {title}")
            with sole_use(self._folder(first)):
                if not all(map(self._result, group)):  # another process may have done it since
                    self._train_and_score(group)
        return [result for cell in cells if (result := self._result(cell))]

    def _folder(self, cell: Cell) -> Path:
        names = (
            re.sub(r"[^\w=-]+", "-", name.lower()) or "-" for name in (cell.data, cell.variant)
        )
        return self.out.joinpath("runs", *names, f"seed-{cell.settings.seed}")

    def _file(self, data: str, split: str) -> str:
        """A data file as ``--train`` would name it. Graphs take their data set's name."""
        described = self.grid.data[data]
        path = data_file(self.data_folder, getattr(described, split) or described.dev)
        return f"{data}={path}" if graph_kind(path) else path

    def _digest(self, data: str, split: str) -> str:
        file = self._file(data, split)
        if file not in self._digests:
            self._digests[file] = read_corpora(file, self.encoding)[0].digest()
        return self._digests[file]

    def _training_key(self, cell: Cell) -> str:
        settings = _deciding(cell.settings)
        if cell.settings.training.keep == "last":  # or else dev scores would tell decoders apart
            del settings["tree.decoder"]
        data = [self._digest(name, split) for name in cell.corpora for split in ("train", "dev")]
        return repr((settings, data))

    def _stamp(self, cell: Cell) -> str:
        grid, decoder = self.grid, cell.settings.tree.decoder
        scoring = (grid.no_punct, grid.label_accuracy, grid.data[cell.data].length_boundary)
        parts = (self._training_key(cell), decoder, self._digest(cell.data, "test"), scoring)
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    def _result(self, cell: Cell) -> Result | None:
        path = self._folder(cell) / "result.json"
        if not path.exists():
            return None
        result = read_versioned(path, Result)
        if result.stamp != self._stamp(cell):
            raise UsageError(
                f"{path.parent} had other settings or data. Remove it, or use another --out."
            )
        return result

    def _train_and_score(self, group: list[Cell]) -> None:
        first, model = group[0], self._folder(group[0]) / "model"
        files = ([self._file(name, split) for name in first.corpora] for split in ("train", "dev"))
        data = read_splits(next(files), next(files), self.encoding)
        run = train(data, model, first.settings, self.reporter, resume=True)
        for cell in group:
            folder = self._folder(cell)
            folder.mkdir(parents=True, exist_ok=True)
            (gold,) = read_corpora(self._file(cell.data, "test"), self.encoding)
            counts = self._counts(run.parser(cell.settings.tree.decoder), gold, cell)
            rows = {
                name: [astuple(score) for score in own.values()] for name, own in counts.items()
            }
            result = Result(FORMAT_VERSION, self._stamp(cell), _deciding(cell.settings), rows)
            write_text([msgspec.json.encode(result).decode()], folder / "result.json")
        if not self.keep_models:
            shutil.rmtree(model)

    def _counts(self, parser: Parser, gold: Corpus, cell: Cell) -> dict[str, Counts]:
        """Parse and score the gold data, and save the parse for ``compare`` and ``show``."""
        folder = self._folder(cell)
        if gold.graphs:
            graphs = predicted_graphs(parser, gold.name, gold.graphs)
            write_graphs(graphs, "mrp", str(folder / "parsed.mrp.gz"))
            return graph_counts(gold.graphs, graphs, mrp=False)
        parsed = predicted_trees(parser, gold.sentences)
        write_text((sentence.to_conllu() for sentence in parsed), folder / "parsed.conllu.gz")
        counts = tree_counts(gold.sentences, parsed, no_punct=self.grid.no_punct)
        if boundary := self.grid.data[cell.data].length_boundary:
            short = [len(sentence.words) < boundary for sentence in gold.sentences]
            counts |= {
                f"{name} n{sign}{boundary}": {
                    key: score if short[int(key)] == wanted else Score()
                    for key, score in own.items()
                }
                for sign, wanted in (("<", True), (">=", False))
                for name, own in counts.items()
            }
        if self.grid.label_accuracy:
            labelled = predicted_labels(parser, gold.sentences)
            counts["Labels"] = tree_counts(gold.sentences, labelled, no_punct=True)["LAS"]
        return counts


def _deciding(settings: Settings) -> dict[str, object]:
    """The settings that affect a result. Defaults stay out, so that a new one outdates no run."""
    defaults = flattened(Settings())
    return {
        key: value
        for key, value in flattened(settings).items()
        if key == "tree.decoder"
        or (value != defaults[key] and not key.startswith(("machine.", "card.")))
    }
