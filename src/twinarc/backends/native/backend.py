"""The backend that runs each network on the kernels if it can, and hands on the others."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias

import msgspec
import numpy as np

from twinarc.arrays import Array, Backend, Ints
from twinarc.backends.native.encoder import Architecture, Encoder
from twinarc.backends.native.graph import Graph
from twinarc.backends.native.heads import Classifiers, EdgeScorer, LabelBiaffine
from twinarc.backends.native.layers import Layers
from twinarc.backends.native.operations import Kernels
from twinarc.backends.native.runs import in_row_runs, in_sentence_runs
from twinarc.backends.native.segmenter import Convolutions
from twinarc.backends.native.stack import TreeArcs
from twinarc.errors import ModelError
from twinarc.model.folder import ENCODER_FILE, ModelFolder, damaged, read_model_file

Network: TypeAlias = Encoder | TreeArcs | EdgeScorer | Convolutions | LabelBiaffine | Classifiers

_SENTENCE_ROWS, _OTHER_ROWS = 256, 1200  # in a run
_FLOAT, _INT = np.dtype(np.float32), np.dtype(np.int64)
_CLASSIFIER_PREFIXES = {"tags": "columns.", "lemmas": "", "entities": "", "nodes": "outputs."}
_NOT_OURS = (ArithmeticError, LookupError, ModelError, StopIteration, TypeError, ValueError)


@dataclass(frozen=True)
class NativeBackend:
    """Runs each call on its caller's thread alone.

    ``fallback`` has the networks with float weights, or with other layers than the kernels'.
    """

    folder: ModelFolder
    networks: Mapping[str, Network]
    fallback: Backend

    @classmethod
    def open(
        cls,
        folder: ModelFolder,
        kernels: Kernels,
        open_fallback: Callable[[tuple[str, ...]], Backend],
    ) -> NativeBackend:
        """A file that cannot be read at all is left to the fallback, which says what is wrong."""
        found = {name: _open_network(folder, name, kernels) for name in folder.spec.networks}
        networks = {name: network for name, network in found.items() if network is not None}
        return cls(folder, networks, open_fallback(tuple(n for n in found if n not in networks)))

    @property
    def packs_rows(self) -> bool:
        """Whether no network goes to the fallback, which needs many sentences of each length."""
        return len(self.networks) == len(self.folder.spec.networks)

    def keeping(self, columns: Mapping[str, Mapping[str, Ints]]) -> NativeBackend | None:
        """One that computes only these columns, by network and output, if it has those heads."""
        heads = {}
        for name, own in columns.items():
            if not isinstance(head := self.networks.get(name), Classifiers | LabelBiaffine):
                return None
            try:
                heads[name] = head.keeping(own)
            except (LookupError, ValueError) as error:
                raise damaged(self.folder.network_file(name), error) from None
        return replace(self, networks={**self.networks, **heads})

    def run(
        self, network: str, inputs: Mapping[str, Array], offsets: Ints | None = None
    ) -> Mapping[str, Array]:
        forward = self.networks.get(network)
        if forward is None:
            return self.fallback.run(network, inputs, offsets)
        arrays = {name: _as_kernels_take(array) for name, array in inputs.items()}
        try:
            match forward:
                case Classifiers():  # its outputs are larger than anything on the way to them
                    return forward(arrays)
                case LabelBiaffine():
                    return in_row_runs(forward, arrays, _OTHER_ROWS)
                case Convolutions():
                    return in_row_runs(forward, arrays, _OTHER_ROWS, forward.reach)
            assert offsets is not None
            return in_sentence_runs(forward, arrays, _as_kernels_take(offsets), _SENTENCE_ROWS)
        except (LookupError, OverflowError, StopIteration, ValueError) as error:
            raise damaged(self.folder.network_file(network), error) from None


def _open_network(folder: ModelFolder, name: str, kernels: Kernels) -> Network | None:
    data = folder.checked(folder.network_file(name))
    try:
        layers = Layers(Graph(data), kernels)
        network = _assemble(folder, name.rpartition(".")[2], layers)
        layers.require_all_used()
    except _NOT_OURS:
        return None
    return network


def _assemble(folder: ModelFolder, role: str, layers: Layers) -> Network:
    match role:
        case "encoder":
            described = read_model_file(folder.path / ENCODER_FILE)
            return Encoder(layers, msgspec.json.decode(described, type=Architecture))
        case "arcs":
            return TreeArcs(layers)
        case "edges":
            return EdgeScorer(layers)
        case "segmenter" | "breaks":
            return Convolutions(layers)
        case "labels":
            return LabelBiaffine.of(layers)
    return Classifiers.of(layers, _CLASSIFIER_PREFIXES[role])


def _as_kernels_take(array: Array) -> Array:
    return np.ascontiguousarray(array, _FLOAT if array.dtype.kind == "f" else _INT)
