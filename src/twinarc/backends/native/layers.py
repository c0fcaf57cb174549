"""The layers that the networks are made of, and taking them from a graph by their torch names."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from twinarc.arrays import Array, Floats, Ints
from twinarc.backends.native.graph import Graph
from twinarc.backends.native.operations import (
    Activation,
    Grid,
    Kernels,
    Quantized,
    Weights,
    aligned_bytes,
    packed_size,
)
from twinarc.model.treebanks import TREEBANK_STRIDE

_PRODUCT = "MatMulIntegerToFloat"


@dataclass(frozen=True)
class Linear:
    """activation(x·W + b), for one layer or for several that read the same x, side by side."""

    kernels: Kernels
    weights: Weights
    grid: Grid
    activation: Activation
    parts: Sequence[tuple[slice, slice]]  # where each layer has its results

    def quantize(self, x: Floats) -> Quantized:
        return self.kernels.quantize(x, self.grid)

    def __call__(self, x: Floats | Quantized, add_to: Floats | None = None) -> Floats:
        """With ``add_to``, the result is added to that in place."""
        rows = x if isinstance(x, Quantized) else self.kernels.quantize(x, self.grid)
        return self.kernels.product(rows, self.weights, self.activation, add_to)

    def each(self, x: Floats | Quantized) -> list[Floats]:
        """Each layer's own result."""
        return list(map(self(x).__getitem__, self.parts))

    def input_for(self, reader: Linear, x: Quantized) -> Quantized:
        return self.kernels.quantized_product(x, self.weights, self.activation, reader.grid)

    def add_bilinear(self, x: Floats, factors: Floats, total: Floats) -> None:
        self.kernels.add_bilinear(self.quantize(x), self.weights, factors, total)

    def keeping(self, outputs: Ints) -> Linear:
        return replace(self, weights=self.weights.keeping(outputs), parts=[np.s_[:, :]])


@dataclass(frozen=True)
class LayerNorm:
    """It works in place."""

    kernels: Kernels
    gain: Floats
    bias: Floats
    epsilon: float

    def __call__(self, x: Floats) -> Floats:
        self.kernels.normalize(x, self.gain, self.bias, self.epsilon)
        return x

    def input_for(self, reader: Linear, x: Floats) -> Quantized:
        return self.kernels.normalize_and_quantize(
            x, self.gain, self.bias, self.epsilon, reader.grid
        )


@dataclass(frozen=True)
class Embedding:
    """Indices ``[row]``, or ``[row, n]`` for n vectors side by side."""

    kernels: Kernels
    table: Array
    scales: Floats

    def __call__(self, indices: Ints, add_to: Floats | None = None) -> Floats:
        columns = indices[:, None] if indices.ndim == 1 else indices
        return self.kernels.look_up(self.table, self.scales, columns, add_to)


def add_treebank_vectors(treebanks: Embedding | None, numbers: Ints, x: Floats) -> Ints:
    """Add to x the vectors of the treebanks that the numbers carry, and return the rest of each."""
    if treebanks is None:
        return numbers
    treebank, rest = np.divmod(numbers, TREEBANK_STRIDE)
    treebanks(treebank, add_to=x)
    return rest


class Layers:
    """Makes a graph's layers. None of them keeps the file's bytes in memory.

    It raises what ``Graph`` does, also for a layer that the kernels cannot run.
    """

    def __init__(self, graph: Graph, kernels: Kernels) -> None:
        self.graph, self.kernels = graph, kernels
        self._unused = {name for name, tensor in graph.tensors.items() if tensor.ndim}
        # In one array the weights get huge pages, which a short call reads much faster.
        matrices = (tensor for name, tensor in graph.tensors.items() if name.endswith(".T.int8"))
        self._free = aligned_bytes(sum(map(packed_size, matrices)))

    def has(self, parameter: str) -> bool:
        name = self.graph.stored_name(parameter)
        return any(name + form in self.graph.tensors for form in ("", ".int8", ".T", ".T.int8"))

    def count(self, parameter: str) -> int:
        """How many layers a list has. ``parameter`` has ``{}`` for a layer's number."""
        count = 0
        while self.has(parameter.format(count)):
            count += 1
        return count

    def floats(self, parameter: str) -> Floats:
        return self._take(self.graph.stored_name(parameter), np.float32).copy()

    def linear(self, *names: str, activation: Activation = Activation.IDENTITY) -> Linear:
        """The layers of these names as one."""
        matrices = [self.graph.stored_name(f"{name}.weight") + ".T" for name in names]
        levels = [self._take(f"{matrix}.int8", np.int8) for matrix in matrices]
        scales = [self._take(f"{matrix}.scale", np.float32) for matrix in matrices]
        biases = [
            self.floats(f"{name}.bias") if self.has(f"{name}.bias") else np.zeros_like(own)
            for name, own in zip(names, scales, strict=True)
        ]
        (grid,) = {
            Grid(len(levels[0]), *self._rounding(product.inputs))
            for matrix in matrices
            for product in self.graph.nodes(_PRODUCT, reading=f"{matrix}.int8")
        }
        matrix = levels[0] if len(levels) == 1 else np.concatenate(levels, axis=1)
        all_scales, bias = np.concatenate(scales), np.concatenate(biases)
        stops = np.cumsum([len(own) for own in scales]).tolist()
        parts = [np.s_[:, start:stop] for start, stop in pairwise([0, *stops])]
        return Linear(
            self.kernels, Weights(matrix, all_scales, bias, self._allocate), grid, activation, parts
        )

    def mlp(self, *names: str) -> Linear:
        return self.linear(*(f"{name}.linear" for name in names), activation=Activation.LEAKY_RELU)

    def layer_norm(self, name: str) -> LayerNorm:
        gain = self.graph.stored_name(f"{name}.weight")
        (epsilon,) = {n.number("epsilon") for n in self.graph.nodes("LayerNormalization", gain)}
        return LayerNorm(self.kernels, self.floats(gain), self.floats(f"{name}.bias"), epsilon)

    def embedding(self, name: str, gain: float = 1) -> Embedding:
        table = self.graph.stored_name(f"{name}.weight")
        if table in self.graph.tensors:  # a small table is not quantised
            rows = self.floats(table)
            return Embedding(self.kernels, rows, np.full(len(rows), gain, np.float32))
        scales = self._take(f"{table}.scale", np.float32).ravel() * np.float32(gain)
        return Embedding(self.kernels, self._take(f"{table}.int8", np.int8).copy(), scales)

    def optional_embedding(self, name: str, gain: float = 1) -> Embedding | None:
        return self.embedding(name, gain) if self.has(f"{name}.weight") else None

    def require_all_used(self) -> None:
        """Weights that are left over belong to some layer that the forward pass lacks."""
        if self._unused:
            raise ValueError(f"no kernel reads {min(self._unused)}")

    def _allocate(self, size: int) -> Array:
        if size > len(self._free):  # twins are stored once, and laid out for each
            return aligned_bytes(size)
        taken, self._free = self._free[:size], self._free[size:]
        return taken

    def _take(self, name: str, dtype: type[np.generic]) -> Array:
        tensor = self.graph.tensors[name]
        if tensor.dtype != dtype:
            raise TypeError(f"{name} is {tensor.dtype}")
        self._unused.discard(name)
        return tensor

    def _rounding(self, product_inputs: Sequence[str]) -> tuple[float, int]:
        """The step and zero of a product's rows. Rows with steps of their own come scaled to 1."""
        _, _, step, _, zero = product_inputs[:5]
        return 0 if step == "one" else self.graph.constant(step), int(self.graph.constant(zero))
