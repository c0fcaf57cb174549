"""A training run: the record in ``DIR/training`` from which it resumes and is exported."""

from __future__ import annotations

import shutil
from dataclasses import dataclass
from pathlib import Path

import msgspec

from twinarc.errors import ModelError
from twinarc.formats.files import replacing
from twinarc.nn.network import Network
from twinarc.nn.parts import Part
from twinarc.nn.segmenter import SegmenterNetwork
from twinarc.runtime.folder import RUN_FOLDER, TOKENIZER_FILE, read_model_file, read_versioned
from twinarc.runtime.pieces import PieceSpec, Splitter
from twinarc.runtime.spec import DataSet, Task
from twinarc.tasks.segmentation.task import SegmentationTask
from twinarc.training.checkpoint import Checkpoints
from twinarc.training.network_stage import build_network
from twinarc.training.pretrained import load_transformer
from twinarc.training.segmenter_stage import build_segmenter
from twinarc.training.settings import Settings

_RECORD_FILE = "run.json"
SEGMENTER, NETWORK = "segmenter", "network"


class Source(msgspec.Struct, frozen=True):
    """A treebank file that the run read."""

    path: str
    encoding: str
    digest: str
    summary: DataSet


class Record(msgspec.Struct, frozen=True):
    format_version: int
    settings: Settings
    train: Source
    dev: Source
    pieces: PieceSpec | None
    tasks: dict[str, Task]
    segmentation: SegmentationTask | None


@dataclass(frozen=True)
class Run:
    out: Path
    record: Record

    @staticmethod
    def exists(out: Path) -> bool:
        return (out / RUN_FOLDER / _RECORD_FILE).exists()

    @classmethod
    def open(cls, out: Path) -> Run:
        if not cls.exists(out):
            raise ModelError(
                f"{out}: no training run here, as there is no {RUN_FOLDER}/{_RECORD_FILE}. "
                "Name the folder that `twinarc train` had as --out."
            )
        return cls(out, read_versioned(out / RUN_FOLDER / _RECORD_FILE, Record))

    @classmethod
    def create(cls, out: Path, record: Record, tokenizer_json: str | None) -> Run:
        """Start afresh, discarding the checkpoints of any earlier run in the folder."""
        run = cls(out, record)
        if cls.exists(out):
            shutil.rmtree(run.folder)
        run.folder.mkdir(parents=True, exist_ok=True)
        if tokenizer_json is not None:
            (run.folder / TOKENIZER_FILE).write_text(tokenizer_json, "utf-8")
        run.save()
        return run

    @property
    def folder(self) -> Path:
        return self.out / RUN_FOLDER

    def save(self) -> None:
        with replacing(self.folder / _RECORD_FILE) as temporary:
            temporary.write_bytes(msgspec.json.encode(self.record))

    def checkpoints(self, stage: str) -> Checkpoints:
        return Checkpoints(self.folder, stage)

    def seconds(self) -> float:
        """Time spent training, over all resumptions."""
        return sum(self.checkpoints(stage).progress().seconds for stage in (SEGMENTER, NETWORK))

    def splitter(self) -> Splitter | None:
        if self.record.pieces is None:
            return None
        return Splitter(read_model_file(self.folder / TOKENIZER_FILE).decode(), self.record.pieces)

    def new_network(self) -> Network:
        settings = self.record.settings
        return build_network(load_transformer(settings.encoder.name), self.record.tasks, settings)

    def trained_parts(self) -> dict[str, Part]:
        """The networks with their kept weights, ready to run or export."""
        modules: dict[str, Network | SegmenterNetwork] = {}
        if self.record.segmentation:
            modules[SEGMENTER] = build_segmenter(self.record.segmentation, self.record.settings)
        if self.record.tasks:
            modules[NETWORK] = self.new_network()
        parts: dict[str, Part] = {}
        for stage, module in modules.items():
            if not self.checkpoints(stage).weights.exists():
                raise ModelError(
                    f"{self.out}: the {stage} has not finished an epoch yet. Continue with "
                    "`twinarc train --resume`."
                )
            self.checkpoints(stage).load_weights(module)
            parts |= module.eval().parts()
        return parts
