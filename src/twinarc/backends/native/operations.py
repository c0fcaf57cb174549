"""The kernels as operations on arrays. Matrices are float32, and offsets and indices int64."""

from __future__ import annotations

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple, TypeAlias

import numpy as np

from twinarc.arrays import Array, Floats, Ints
from twinarc.backends.native import _kernels

BLOCK, _LINE, _GROUP = 16, 64, 4  # as in kernels.h
_FLOAT = np.dtype(np.float32)
_FEW_ROWS = 64  # for which aligning an array costs more than it saves

Quantized: TypeAlias = _kernels.Quantized  # rows of bytes, with a scale for each


class Activation(IntEnum):
    IDENTITY = 0
    RELU = 1
    LEAKY_RELU = 2  # with a slope of 0.1
    GELU = 3


class Grid(NamedTuple):
    """How a layer rounds its ``width`` inputs to bytes. With no ``step``, each row has its own."""

    width: int
    step: float = 0.0
    zero: int = 128


class Weights:
    """A linear layer, laid out for the products.

    It is made from int8 ``[input, output]``, within ±64, and each output's scale and bias.
    ``allocate`` gives so many bytes, from the start of a cache line.
    """

    def __init__(
        self,
        levels: Array,
        scales: Floats,
        bias: Floats,
        allocate: Callable[[int], Array] | None = None,
    ) -> None:
        self.inputs, self.outputs = levels.shape
        self._levels = (allocate or aligned_bytes)(packed_size(levels)).view(np.int8)
        self._scales, self._bias = scales, bias
        sums = np.empty(_round_up(self.outputs, BLOCK), np.int32)
        heavy = np.empty(len(self._levels) // (BLOCK * 2 * _GROUP), np.uint8)
        _kernels.pack(levels, self._levels, sums, heavy)
        self.checked = _kernels.Weights(self._levels, sums, heavy, scales, bias, *levels.shape)

    def keeping(self, outputs: Ints) -> Weights:
        """The layer that has only these outputs, in this order."""
        blocks = self._levels.reshape(-1, _round_up(self.inputs, _LINE) // _GROUP, BLOCK, _GROUP)
        levels = blocks[outputs // BLOCK, :, outputs % BLOCK].reshape(len(outputs), -1)
        matrix = np.ascontiguousarray(levels[:, : self.inputs].T)
        return Weights(matrix, self._scales[outputs], self._bias[outputs])


def packed_size(levels: Array) -> int:
    inputs, outputs = levels.shape
    return _round_up(inputs, _LINE) * _round_up(outputs, BLOCK)


def aligned_bytes(size: int) -> Array:
    """Bytes that start on a cache line, since a vector that spans two loads half as fast."""
    memory = np.empty(size + _LINE, np.uint8)
    start = _kernels.bytes_to_line(memory)
    return memory[start : start + size]


class Kernels:
    """One kind of kernels. Raises ``LookupError`` if the processor lacks it."""

    def __init__(self, name: str) -> None:
        self.name, self._kind = name, _kernels.kind(name)
        if self._kind is None:
            raise LookupError(name)

    def quantize(self, x: Floats, grid: Grid) -> Quantized:
        return _kernels.quantize(self._kind, x, grid)

    def quantize_neighbours(
        self, x: Floats, before: Ints, after: Ints, dilation: int, grid: Grid
    ) -> Quantized:
        """[xᵢ₋d; xᵢ; xᵢ₊d], with zeros beyond the ``before`` and ``after`` rows of i's passage."""
        return _kernels.quantize_neighbours(self._kind, x, before, after, dilation, grid)

    def product(
        self,
        x: Quantized,
        weights: Weights,
        activation: Activation = Activation.IDENTITY,
        residual: Floats | None = None,
    ) -> Floats:
        """activation(x·W + b), which is added to ``residual`` in place if there is one."""
        out = _empty(len(x), weights.outputs) if residual is None else residual
        _kernels.product(self._kind, x, weights.checked, activation, residual is not None, out)
        return out

    def quantized_product(
        self, x: Quantized, weights: Weights, activation: Activation, grid: Grid
    ) -> Quantized:
        """activation(x·W + b), for the next layer. With a fixed step it never exists as floats."""
        if not grid.step:
            return self.quantize(self.product(x, weights, activation), grid)
        return _kernels.quantized_product(self._kind, x, weights.checked, activation, grid)

    def add_bilinear(self, x: Quantized, weights: Weights, factors: Floats, total: Floats) -> None:
        """totalᵢ += factorsᵢ·Mᵢ, where Mᵢ is xᵢ·W + b as ``[factor, total]``, in whole blocks."""
        _kernels.add_bilinear(self._kind, x, weights.checked, factors, total)

    def normalize(self, x: Floats, gain: Floats, bias: Floats, epsilon: float) -> None:
        """Layer norm, in place."""
        _kernels.layer_norm(self._kind, x, gain, bias, epsilon)

    def normalize_and_quantize(
        self, x: Floats, gain: Floats, bias: Floats, epsilon: float, grid: Grid
    ) -> Quantized:
        return _kernels.layer_norm(self._kind, x, gain, bias, epsilon, grid)

    def look_up(
        self, table: Array, scales: Floats, indices: Ints, total: Floats | None = None
    ) -> Floats:
        """For indices ``[row, n]``, n scaled rows of an int8 or float table, side by side.

        They are added to ``total`` in place if there is one.
        """
        out = _empty(len(indices), indices.shape[1] * table.shape[1]) if total is None else total
        int8, add = table.itemsize == 1, total is not None
        _kernels.look_up(self._kind, table, int8, scales, indices, add, out)
        return out

    def add_scaled(self, x: Floats, factor: float, total: Floats) -> None:
        _kernels.add_scaled(self._kind, x, factor, total)

    def attend(
        self, queries: Floats, keys: Floats, values: Floats, offsets: Ints, heads: int, scale: float
    ) -> Floats:
        """softmax(scale · Q·Kᵀ)·V, for each sentence and head."""
        out = _empty(*values.shape)
        _kernels.attend(self._kind, queries, keys, values, offsets, heads, scale, out)
        return out

    def pair_products(self, left: Floats, right: Floats, offsets: Ints, scale: float) -> Floats:
        """scale · L·Rᵀ for each sentence, as one flat square matrix after another."""
        sizes = offsets[1:] - offsets[:-1]
        out = np.empty(sizes.dot(sizes), np.float32)
        _kernels.pair_products(self._kind, left, right, offsets, scale, out)
        return out

    def add_softmax(self, logits: Floats, offsets: Ints, log_weight: float, total: Floats) -> None:
        """total = log(exp(total) + weight · softmax(logits)), along the rows of such matrices."""
        _kernels.add_softmax(self._kind, logits, offsets, log_weight, total)


def _round_up(size: int, step: int) -> int:
    return (size + step - 1) // step * step


def _empty(rows: int, columns: int) -> Floats:
    if rows <= _FEW_ROWS:
        return np.empty((rows, columns), _FLOAT)
    return np.ndarray((rows, columns), _FLOAT, aligned_bytes(rows * columns * _FLOAT.itemsize))
