"""A stage's checkpoints, as safetensors files that are replaced whole."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import msgspec
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from twinarc.errors import ModelError
from twinarc.formats.replacement import replacing


class Epoch(msgspec.Struct, frozen=True):
    number: int
    loss: float
    scores: dict[str, float]

    @property
    def merit(self) -> float:
        """The score that chooses the best epoch: the mean of each corpus's mean score."""
        by_corpus = defaultdict(list)  # a key starts with its corpus, as in "dm LF"
        for key, score in self.scores.items():
            by_corpus[key.rpartition(" ")[0]].append(score)
        return fmean(map(fmean, by_corpus.values())) if by_corpus else 0.0


class Progress(msgspec.Struct):
    """How far a stage has come. With the seed, this fixes every later batch and dropout mask."""

    epoch: int = 0
    batch: int = 0
    step: int = 0
    loss_sum: float = 0.0
    seconds: float = 0.0
    history: list[Epoch] = []
    kept: Epoch | None = None
    finished: bool = False


@dataclass(frozen=True)
class Checkpoints:
    """A stage's two files: the weights to export, and the state to resume from."""

    folder: Path
    stage: str

    @property
    def weights(self) -> Path:
        return self.folder / f"{self.stage}.safetensors"

    @property
    def state(self) -> Path:
        return self.folder / f"{self.stage}.state.safetensors"

    def progress(self) -> Progress:
        if not self.state.exists():
            return Progress()
        with _reading(self.state), safe_open(self.state, "pt") as file:
            return msgspec.json.decode(file.metadata()["progress"], type=Progress)

    def save_weights(self, module: nn.Module) -> None:
        _save(self.weights, _trained(module), {})

    def save_unchanged(self, module: nn.Module) -> None:
        """End a stage that the run does not train."""
        self.save_weights(module)
        _save(self.state, {}, {"progress": msgspec.json.encode(Progress(finished=True)).decode()})

    def load_weights(self, module: nn.Module) -> None:
        with _reading(self.weights):
            _restore(module, load_file(self.weights))

    def save_state(
        self, module: nn.Module, optimizer: torch.optim.Optimizer, progress: Progress
    ) -> None:
        tensors: dict[str, Tensor] = {}
        if not progress.finished:
            for name, parameter in _trained(module).items():
                tensors[name] = parameter
                for key, value in optimizer.state.get(parameter, {}).items():
                    tensors[f"{name}/{key}"] = value
        _save(self.state, tensors, {"progress": msgspec.json.encode(progress).decode()})

    def load_state(self, module: nn.Module, optimizer: torch.optim.Optimizer) -> None:
        with _reading(self.state):
            tensors = load_file(self.state)
            _restore(module, tensors)
            parameters = _trained(module)
            for path, value in tensors.items():
                name, _, key = path.partition("/")
                if key:
                    parameter = parameters[name]
                    optimizer.state[parameter][key] = value.to(parameter.device, copy=True)


def load_tensors(path: Path) -> dict[str, Tensor]:
    with _reading(path):
        return load_file(path)


def _trained(module: nn.Module) -> dict[str, Tensor]:
    """The weights that train. Frozen ones come back with the pretrained encoder."""
    return {name: p for name, p in module.named_parameters() if p.requires_grad}


def _restore(module: nn.Module, tensors: Mapping[str, Tensor]) -> None:
    module.load_state_dict({name: tensors[name] for name in _trained(module)}, strict=False)


def _save(path: Path, tensors: Mapping[str, Tensor], metadata: dict[str, str]) -> None:
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    with replacing(path) as temporary:
        try:
            save_file(plain, temporary, metadata or None)
        except SafetensorError as error:
            raise ModelError(f"{path}: cannot write the checkpoint: {error}") from None


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, SafetensorError, msgspec.DecodeError, KeyError, RuntimeError) as error:
        raise ModelError(
            f"{path}: the checkpoint is damaged, or is not this run's ({error}). "
            "Restore it, or train into a new folder."
        ) from None
