"""A training run: the record in ``DIR/training`` from which it resumes and is exported."""

from __future__ import annotations

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import torch

from twinarc.decode import Decoder
from twinarc.engine.engine import Engine
from twinarc.engine.loading import load_supplier
from twinarc.errors import ModelError
from twinarc.formats.replacement import replacing
from twinarc.model.folder import (
    ENCODER_FILE,
    RUN_FOLDER,
    SPEC_FILE,
    TOKENIZER_FILE,
    ModelFolder,
    load_splitter,
    read_versioned,
)
from twinarc.model.hub import HUB_ID, HUB_PREFIX
from twinarc.model.pieces import PieceSpec, Splitter
from twinarc.model.spec import FORMAT_VERSION, Card, Data, ModelSpec, Task
from twinarc.model.treebanks import Treebank
from twinarc.model.word_features import ReaderSpec
from twinarc.nn.building import build_network, build_segmenter
from twinarc.nn.network import Network
from twinarc.nn.parts import Part, TorchBackend
from twinarc.nn.pretrained import blank_transformer, load_transformer
from twinarc.nn.recovery import inherit, rebuilt_network
from twinarc.nn.segmenter import SegmenterNetwork
from twinarc.parser import Parser
from twinarc.settings.training import Settings, flattened, updated
from twinarc.tasks.segmentation.task import SegmentationTask
from twinarc.training.checkpoint import Checkpoints, load_tensors
from twinarc.training.data.corpus import Portion
from twinarc.training.hardware.machine import prepare_machine
from twinarc.training.transfer.fine_tuning import keeps_segmenter
from twinarc.training.transfer.new_labels import Donors, copy_donors
from twinarc.training.transfer.new_pieces import append_embeddings

_RECORD_FILE = "run.json"
_CHANGED_FILE = "not-exported"  # there from a change to the run until its model is written
_REPLACED_FOLDER = "replaced"  # the run before an --overwrite, until the new one is exported
_IGNORE_FILE = ".gitignore"  # git and the Hugging Face Hub both obey it
_PRIVATE_PATHS = (
    *("lemmas.lexicon", "reader.vectors", "supplier"),
    *("segmenter.patterns", "segmenter.word_list", "segmenter.sentences"),
)
VECTORS_FILE = "vectors.safetensors"
RESHAPED_FILE = "reshaped.safetensors"
RESTORED_FILE = "restored-pieces.safetensors"
BASE_FOLDER = "base"
SEGMENTER, NETWORK = "segmenter", "network"


class Source(msgspec.Struct, frozen=True):
    """A file that the run read."""

    path: str
    encoding: str
    digest: str
    part: Portion = ""


class Record(msgspec.Struct, frozen=True):
    """The contents of ``run.json``. ``train``, ``dev`` and ``data`` are keyed by corpus.

    ``origin`` describes the model that the run fine-tunes, and ``labelled_text`` the text that a
    teacher labelled for it, if any. ``kept_pieces`` has the piece ids that export keeps, unless it
    keeps them all.
    """

    format_version: int
    settings: Settings
    train: dict[str, Source]
    dev: dict[str, Source]
    data: dict[str, Data]
    pieces: PieceSpec | None
    reader: ReaderSpec | None
    tasks: dict[str, Task]
    segmentation: SegmentationTask | None
    supplier: str  # empty if none is needed
    origin: str = ""
    labelled_text: str = msgspec.field(default="", name="lessons")
    labelled_digest: str = msgspec.field(default="", name="lessons_digest")
    donors: Donors = {}
    kept_pieces: list[int] | None = None
    treebanks: dict[str, Treebank] = {}
    treebank_vectors: int = 0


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
        return cls(out, _with_hub_prefix(read_versioned(out / RUN_FOLDER / _RECORD_FILE, Record)))

    @classmethod
    def create(cls, out: Path, record: Record, files: Mapping[str, bytes]) -> Run:
        """Start afresh. The folder's earlier model and run last until this one is exported."""
        run = cls(out, record)
        run._set_aside_earlier_run()
        run.folder.mkdir(parents=True, exist_ok=True)
        for name, data in files.items():
            (run.folder / name).parent.mkdir(exist_ok=True)
            (run.folder / name).write_bytes(data)
        run.save()
        return run

    def _set_aside_earlier_run(self) -> None:
        """Move a run's own files, and none of the user's, to where ``export`` can still read them.

        A run that waits there already belongs to the model in the folder, and so is the one kept.
        """
        names = [_RECORD_FILE, TOKENIZER_FILE, ENCODER_FILE, BASE_FOLDER]
        names += [VECTORS_FILE, RESHAPED_FILE, RESTORED_FILE]
        for stage in map(self.checkpoints, (SEGMENTER, NETWORK)):
            names += [stage.weights.name, stage.state.name]
        paths = [self.folder / name for name in names if (self.folder / name).exists()]
        aside = self.folder / _REPLACED_FOLDER
        if Run.exists(self.out) and not Run.exists(aside):
            (aside / RUN_FOLDER).mkdir(parents=True, exist_ok=True)
            for path in paths:
                path.replace(aside / RUN_FOLDER / path.name)
        else:
            for path in filter(Path.is_file, paths):
                path.unlink()

    @property
    def folder(self) -> Path:
        return self.out / RUN_FOLDER

    def save(self) -> None:
        self.hide_from_uploads()
        self.mark_changed()
        with replacing(self.folder / _RECORD_FILE) as temporary:
            temporary.write_bytes(msgspec.json.encode(self.record))

    def checkpoints(self, stage: str) -> Checkpoints:
        return Checkpoints(self.folder, stage)

    def seconds(self) -> float:
        """Time spent training, over all resumptions."""
        return sum(self.checkpoints(stage).progress().seconds for stage in (SEGMENTER, NETWORK))

    def is_finished(self) -> bool:
        stages = {SEGMENTER: self.record.segmentation, NETWORK: self.record.tasks}
        return all(self.checkpoints(s).progress().finished for s in stages if stages[s])

    def is_exported(self) -> bool:
        """Whether the run is finished, and its folder holds the model as it now stands."""
        current = (self.out / SPEC_FILE).exists() and not (self.folder / _CHANGED_FILE).exists()
        return current and self.is_finished()

    def mark_changed(self) -> None:
        (self.folder / _CHANGED_FILE).touch()

    def mark_exported(self) -> None:
        (self.folder / _CHANGED_FILE).unlink(missing_ok=True)
        if Run.exists(aside := self.folder / _REPLACED_FOLDER):
            shutil.rmtree(aside)

    def hide_from_uploads(self) -> None:
        """Keep the run, which may hold the user's text, out of a commit or upload of ``out``."""
        file, rule = self.out / _IGNORE_FILE, f"/{RUN_FOLDER}/".encode()
        rules = file.read_bytes().splitlines() if file.exists() else []
        if rule not in rules:
            file.write_bytes(b"\n".join([*rules, rule, b""]))

    def splitter(self) -> Splitter | None:
        return load_splitter(self.folder, self.record.pieces)

    def base(self) -> ModelFolder | None:
        """The run's own copy of the model that it fine-tunes."""
        return ModelFolder.open(self.folder / BASE_FOLDER) if self.record.origin else None

    def restored_vectors(self) -> torch.Tensor | None:
        """Those of the pieces that the run adds to its base's vocabulary."""
        path = self.folder / RESTORED_FILE
        return load_tensors(path)["vectors"] if path.exists() else None

    def tunes_int8(self) -> bool:
        """Whether the run fine-tunes int8 weights, whose small changes rounding would undo."""
        base = None if self.record.settings.training.reshape else self.base()
        return base is not None and base.spec.card.weights == "int8"

    def new_network(self) -> Network:
        record, settings, treebanks = (
            self.record,
            self.record.settings,
            self.record.treebank_vectors,
        )
        torch.manual_seed(settings.seed)  # a checkpoint may lack some of the transformer's weights
        if base := self.base():
            if settings.training.reshape:
                transformer = blank_transformer(self.folder / ENCODER_FILE)
                network = build_network(transformer, record.tasks, None, None, settings, treebanks)
                network.load_state_dict(load_tensors(self.folder / RESHAPED_FILE))
            else:
                network = rebuilt_network(base, record.tasks, settings, treebanks)
            if network.encoder and (restored := self.restored_vectors()) is not None:
                append_embeddings(network.encoder.transformer, restored)
            copy_donors(network, record.donors)
            return network
        transformer = load_transformer(settings.encoder) if settings.encoder.name else None
        vectors = None
        if settings.reader.vectors:
            vectors = load_tensors(self.folder / VECTORS_FILE)["vectors"]
        return build_network(transformer, record.tasks, record.reader, vectors, settings, treebanks)

    def new_segmenter(self, task: SegmentationTask) -> SegmenterNetwork:
        segmenter = build_segmenter(task, self.record.settings, self.record.treebank_vectors)
        if (base := self.base()) and keeps_segmenter(base, self.record.settings):
            inherit(segmenter.parts(), base)
        return segmenter

    def trained_parts(self) -> dict[str, Part]:
        """The networks with their kept weights, ready to run or export."""
        modules: dict[str, Network | SegmenterNetwork] = {}
        if self.record.segmentation:
            modules[SEGMENTER] = self.new_segmenter(self.record.segmentation)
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
            for head in module.task_heads.values() if isinstance(module, Network) else ():
                head.finish()
            parts |= module.eval().parts()
        return parts

    def parser(self, decoder: Decoder) -> Parser:
        """A parser that runs the kept weights in torch, as they are before export."""
        parts, device = self.trained_parts(), prepare_machine(self.record.settings.machine).device
        for part in parts.values():
            part.module.to(device)
        spec = self.model_spec(parts)
        supplier = load_supplier(spec.supplier) if spec.supplier else None
        spec = spec.decoding_with(decoder) if spec.tree else spec
        return Parser(Engine(spec, self.splitter(), TorchBackend(parts), supplier), threads=1)

    def model_spec(self, parts: Mapping[str, Part], *, weights: str = "float32") -> ModelSpec:
        """Describe a model of these parts, with no scores yet."""
        record, stated = self.record, self.record.settings.card
        parameters = {p for part in parts.values() for p in part.module.parameters()}
        languages = sorted({treebank.language for treebank in record.treebanks.values()})
        card = Card(
            name=stated.name or self.out.resolve().name,
            language=", ".join(filter(None, languages)) or stated.language,
            licence=stated.licence,
            treebank=stated.treebank,
            credits=stated.credits,
            encoder=record.settings.encoder.name if record.pieces else "",
            data=record.data,
            parameters=sum(parameter.numel() for parameter in parameters),
            weights=weights,
            origin=record.origin,
            lessons=record.labelled_text,
            settings={
                key: _card_setting(key, value)
                for key, value in flattened(record.settings).items()
                if not key.startswith(("machine.", "card."))
            },
        )
        return ModelSpec(
            FORMAT_VERSION,
            card,
            tuple(parts),
            record.pieces,
            record.reader,
            record.tasks,
            record.segmentation if SEGMENTER in parts else None,
            record.supplier,
            treebanks=record.treebanks,
            treebank_vectors=record.treebank_vectors,
        )


def _card_setting(key: str, value: Any) -> Any:
    """A card is shared, so a path on it loses its folders."""
    is_path = key in _PRIVATE_PATHS and not value.startswith(HUB_PREFIX)
    return Path(value).name if is_path else value


def _with_hub_prefix(record: Record) -> Record:
    """Add ``hf:`` to a supplier that a stored run names without it, but found on the Hub."""
    named = HUB_ID.fullmatch(record.settings.supplier)
    if not named or f"models--{named['id'].replace('/', '--')}" not in Path(record.supplier).parts:
        return record
    settings = updated(record.settings, {"supplier": HUB_PREFIX + named[0]})
    return msgspec.structs.replace(record, settings=settings)
