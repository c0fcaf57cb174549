"""Finding and opening model folders."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec

from twinarc.errors import ModelError
from twinarc.formats.files import StrPath
from twinarc.model.external_weights import has_external_weights
from twinarc.model.hub import HUB_ID, HUB_PREFIX, HubModel
from twinarc.model.migrate import migrate
from twinarc.model.packs import (
    PROJECT_PACKS,
    how_to_install,
    installable_packs,
    installed_packs,
    pack_folder,
)
from twinarc.model.pieces import PieceSpec, Splitter
from twinarc.model.spec import FORMAT_VERSION, ModelSpec

DEFAULT_MODEL = "en"
SPEC_FILE = "model.json"
TOKENIZER_FILE = "tokenizer.json"
ENCODER_FILE = "encoder.json"  # the transformer's architecture, for fine-tuning and GPUs
RUN_FOLDER = "training"
SUPPLIER_FOLDER = "supplier"
CARD_FILE = "MODEL_CARD.md"
README_FILE = "README.md"  # the Hub shows this one as a model's card
_NOTICE_FILES = (CARD_FILE, README_FILE, "LICENSE", "LICENSE.md", "LICENSE.txt")
_NETWORK_NAME = re.compile(r"[\w-]+(\.[a-z]+)*")
_BUNDLED = Path(__file__).parent.parent / "models"

Contents = TypeVar("Contents")


class _Versioned(msgspec.Struct):
    format_version: Annotated[int, msgspec.Meta(ge=1)]


def bundled_models() -> list[str]:
    return sorted(path.parent.name for path in _BUNDLED.glob(f"*/{SPEC_FILE}"))


def damaged(path: Path, reason: object) -> ModelError:
    first_line = str(reason).strip().partition("\n")[0]
    return ModelError(f"{path}: damaged, or not twinarc's ({first_line}). Copy or export it again.")


def read_model_file(path: Path) -> bytes:
    _refuse_outside(path)
    try:
        return path.read_bytes()
    except OSError as error:
        message = f"{path}: cannot read it: {error.strerror}. Copy or export the model again."
        raise ModelError(message) from None


def _refuse_outside(path: Path) -> None:
    """Refuse a link out of the model's folder, except in the Hub's cache, which is all links."""
    folder, target = (Path(os.path.realpath(each)) for each in (path.parent, path))
    caches = (each.parents[1] for each in folder.parents[:2] if each.name == "snapshots")
    in_cache = "blobs" in target.parts and any(map(target.is_relative_to, caches))
    if not (target.is_relative_to(folder) or in_cache):
        raise ModelError(f"{path}: a link out of the model's folder. Copy the model with `cp -rL`.")
    if target.exists() and not target.is_file():
        raise damaged(path, "it is not a plain file")


def read_versioned(path: Path, kind: type[Contents]) -> Contents:
    """Decode a JSON file that has a ``format_version``."""
    try:
        data = read_model_file(path).decode("utf-8-sig")
        version = msgspec.json.decode(data, type=_Versioned).format_version
        if version > FORMAT_VERSION:
            raise ModelError(
                f"{path}: format version {version} is newer than this twinarc, which reads "
                f"up to {FORMAT_VERSION}. Upgrade twinarc."
            )
        return msgspec.json.decode(migrate(data), type=kind)
    except UnicodeError:
        raise damaged(path, "it is not UTF-8") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise damaged(path, error) from None


def load_splitter(folder: Path, spec: PieceSpec | None) -> Splitter | None:
    if spec is None:
        return None
    data = read_model_file(folder / TOKENIZER_FILE)
    try:
        return Splitter(data.decode(), spec)
    except Exception as error:  # tokenizers raises nothing more specific
        raise damaged(folder / TOKENIZER_FILE, error) from None


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    spec: ModelSpec

    @classmethod
    def open(cls, model: StrPath) -> ModelFolder:
        """Open a bundled model, a folder, a pack or a Hub model. ``./`` in front means a folder."""
        if remote := HubModel.named(model):
            folder = cls._fetched(remote)
            remote.keep_for_offline_use(folder.path)
            return folder
        path = _located(model)
        if not os.path.exists(path / SPEC_FILE):
            raise ModelError(_not_a_model(path, os.fspath(model)))
        spec = read_versioned(path / SPEC_FILE, ModelSpec)
        if not all(map(_NETWORK_NAME.fullmatch, spec.networks)):
            raise damaged(path / SPEC_FILE, "a network's name is not a plain word")
        if spec.supplier not in ("", SUPPLIER_FOLDER, *bundled_models()):
            raise damaged(path / SPEC_FILE, f"its supplier {spec.supplier!r} is not bundled")
        if spec.supplier == SUPPLIER_FOLDER and (path / SUPPLIER_FOLDER).is_symlink():
            raise damaged(path / SUPPLIER_FOLDER, "it is a link")
        if spec.tasks and not (spec.pieces or spec.reader):
            raise damaged(path / SPEC_FILE, "its tasks have no encoder")
        return cls(path, spec)

    @classmethod
    def located(cls, model: StrPath) -> Path:
        """Where a model is. A local one is not read."""
        path = _located(model)
        return path if os.path.exists(path / SPEC_FILE) else cls.open(model).path

    @classmethod
    def _fetched(cls, remote: HubModel, prefix: str = "") -> ModelFolder:
        folder = cls.open(remote.fetch(prefix + SPEC_FILE).parent)
        for file in folder.files():
            remote.fetch(prefix + file.name)
        if folder.spec.supplier == SUPPLIER_FOLDER and not prefix:
            cls._fetched(remote, f"{SUPPLIER_FOLDER}/")
        return folder

    def supplier(self) -> StrPath | None:
        inside = self.spec.supplier == SUPPLIER_FOLDER
        return self.path / SUPPLIER_FOLDER if inside else self.spec.supplier or None

    def network_file(self, name: str) -> Path:
        return self.path / f"{name}.onnx"

    def files(self) -> list[Path]:
        """The model's files, without its card and its training run."""
        encoder = [self.path / TOKENIZER_FILE, self.path / ENCODER_FILE] if self.spec.pieces else []
        return [self.path / SPEC_FILE, *encoder, *map(self.network_file, self.spec.networks)]

    def checked(self, file: Path) -> bytes:
        """Read a file and verify it. One flipped bit in the weights would otherwise be missed."""
        data = read_model_file(file)
        if self.spec.checksums.get(file.name) not in (None, zlib.crc32(data)):
            raise damaged(file, f"its checksum is not the one in {SPEC_FILE}")
        try:
            if file.suffix == ".onnx" and has_external_weights(data):
                raise damaged(file, "it keeps weights in another file")
        except (ValueError, RecursionError) as error:
            raise damaged(file, error) from None
        return data

    def checksums(self) -> dict[str, int]:
        """Each file's CRC-32, but not of those whose line breaks a checkout may change."""
        whole = (file for file in self.files() if file.name not in (SPEC_FILE, ENCODER_FILE))
        return {file.name: zlib.crc32(file.read_bytes()) for file in whole}

    def copy_to(self, target: Path) -> None:
        """Copy the files that parsing needs, the card and the licence, and nothing else."""
        if target.exists() and target.samefile(self.path):
            return
        target.mkdir(parents=True, exist_ok=True)
        if self.spec.supplier == SUPPLIER_FOLDER:
            self.open(self.path / SUPPLIER_FOLDER).copy_to(target / SUPPLIER_FOLDER)
        notices = filter(Path.exists, map(self.path.joinpath, _NOTICE_FILES))
        for file in (*notices, *reversed(self.files())):  # model.json last
            (target / file.name).write_bytes(self.checked(file))

    def splitter(self) -> Splitter | None:
        if self.spec.pieces:
            self.checked(self.path / TOKENIZER_FILE)
        return load_splitter(self.path, self.spec.pieces)

    def labels(self) -> dict[str, Sequence[str]]:
        found: dict[str, Sequence[str]] = {}
        for task in self.spec.tasks.values():
            found |= task.labels()
        if self.spec.treebanks:
            found["treebanks"] = list(self.spec.treebanks)
        elif self.spec.segmentation:
            found["multiword tokens"] = list(self.spec.segmentation.lexicon)
        return found


def _located(model: StrPath) -> Path:
    """A folder goes before a pack, so that installing one changes no command that worked."""
    path = _BUNDLED / model if model in bundled_models() else Path(os.path.expanduser(model))
    if isinstance(model, str) and not any(
        os.path.exists(path / n) for n in (SPEC_FILE, RUN_FOLDER)
    ):
        package = installed_packs().get(model)
        return pack_folder(package) if package else path
    return path


def _not_a_model(path: Path, name: str) -> str:
    if os.path.isdir(path / RUN_FOLDER):
        return (
            f"{name}: training has not finished. Continue it with `twinarc train --resume`, or "
            "use the weights so far with `twinarc export`."
        )
    if command := installable_packs().get(name):
        return f"{name}: this pack is not installed. Run: {command}"
    if name in PROJECT_PACKS and name not in installed_packs():
        return f"{name}: this pack is not installed. To get it, {how_to_install(name)}."
    found, packs = os.path.exists(path), ", ".join(sorted(installed_packs()))
    problem = f"not a model folder, as it has no {SPEC_FILE}" if found else "no such model"
    on_hub = HUB_PREFIX + (name if HUB_ID.fullmatch(name) and not found else "owner/name")
    return (
        f"{name}: {problem}. Name a folder that `twinarc train` wrote, {on_hub} on the "
        f"Hugging Face Hub, or a bundled model: {', '.join(bundled_models())}. "
        + (f"The installed packs are: {packs}." if packs else "A pack needs `pip install` first.")
    )
