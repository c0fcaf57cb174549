"""The kernels as operations on arrays. Matrices are float32, and offsets and indices int64."""

from __future__ import annotations

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from twinarc.arrays import Array, Floats, Ints
from twinarc.backends.native import _kernels

BLOCK, _LINE, _GROUP = 16, 64, 4  # as in kernels.h
_FLOAT, _BYTE = np.dtype(np.float32), np.dtype(np.uint8)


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


class Quantized(NamedTuple):
    """x[row] ≈ scales[row] · (levels[row] − zero). The rows of ``levels`` end in padding."""

    levels: Array
    scales: Floats
    step: float
    zero: int


class Weights(NamedTuple):
    """A linear layer, laid out for the products."""

    levels: Array
    sums: Array
    scales: Floats
    bias: Floats
    inputs: int
    outputs: int

    def keeping(self, outputs: Ints) -> Weights:
        """The layer that has only these outputs, in this order."""
        blocks = self.levels.reshape(len(self.sums) // BLOCK, -1, BLOCK, _GROUP)
        levels = blocks[outputs // BLOCK, :, outputs % BLOCK].reshape(len(outputs), -1)
        matrix = np.ascontiguousarray(levels[:, : self.inputs].T)
        return pack(matrix, self.scales[outputs], self.bias[outputs])


def pack(levels: Array, scales: Floats, bias: Floats) -> Weights:
    """From int8 ``[input, output]``, within ±64, and each output's scale and bias."""
    inputs, outputs = levels.shape
    padded = _round_up(outputs, BLOCK)
    packed = _empty(padded, _round_up(inputs, _LINE), np.dtype(np.int8)).ravel()
    sums = np.empty(padded, np.int32)
    _kernels.pack(levels, packed, sums)
    return Weights(packed, sums, scales, bias, inputs, outputs)


class Kernels:
    """One kind of kernels. Raises ``LookupError`` if the processor lacks it."""

    def __init__(self, name: str) -> None:
        self.name, self._kind = name, _kernels.kind(name)
        if self._kind is None:
            raise LookupError(name)

    def quantize(self, x: Floats, grid: Grid) -> Quantized:
        out = _empty_quantized(len(x), grid)
        _kernels.quantize(self._kind, x, out)
        return out

    def quantize_neighbours(
        self, x: Floats, before: Ints, after: Ints, dilation: int, grid: Grid
    ) -> Quantized:
        """[xᵢ₋d; xᵢ; xᵢ₊d], with zeros beyond the ``before`` and ``after`` rows of i's passage."""
        out = _empty_quantized(len(x), grid)
        _kernels.quantize_neighbours(self._kind, x, before, after, dilation, out)
        return out

    def product(
        self,
        x: Quantized,
        weights: Weights,
        activation: Activation = Activation.IDENTITY,
        residual: Floats | None = None,
    ) -> Floats:
        """activation(x·W + b), which is added to ``residual`` in place if there is one."""
        out = _empty(len(x.scales), weights.outputs) if residual is None else residual
        _kernels.product(self._kind, x, weights, activation, residual, out)
        return out

    def quantized_product(
        self, x: Quantized, weights: Weights, activation: Activation, grid: Grid
    ) -> Quantized:
        """activation(x·W + b), for the next layer. With a fixed step it never exists as floats."""
        if not grid.step:
            return self.quantize(self.product(x, weights, activation), grid)
        out = _empty_quantized(len(x.scales), grid)
        _kernels.product(self._kind, x, weights, activation, None, out)
        return out

    def add_bilinear(self, x: Quantized, weights: Weights, factors: Floats, total: Floats) -> None:
        """totalᵢ += factorsᵢ·Mᵢ, where Mᵢ is xᵢ·W + b as ``[factor, total]``, in whole blocks."""
        _kernels.add_bilinear(self._kind, x, weights, factors, total)

    def normalize(self, x: Floats, gain: Floats, bias: Floats, epsilon: float) -> None:
        """Layer norm, in place."""
        _kernels.layer_norm(self._kind, x, gain, bias, epsilon, None)

    def normalize_and_quantize(
        self, x: Floats, gain: Floats, bias: Floats, epsilon: float, grid: Grid
    ) -> Quantized:
        out = _empty_quantized(len(x), grid)
        _kernels.layer_norm(self._kind, x, gain, bias, epsilon, out)
        return out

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


def _empty(rows: int, columns: int, dtype: np.dtype[Any] = _FLOAT) -> Array:
    """A matrix that starts on a cache line, since a vector that spans two loads half as fast."""
    memory = np.empty(rows * columns * dtype.itemsize + _LINE, _BYTE)
    return np.ndarray((rows, columns), dtype, memory, _kernels.bytes_to_line(memory))


def _empty_quantized(rows: int, grid: Grid) -> Quantized:
    levels = _empty(rows, _round_up(grid.width, _LINE), _BYTE)
    return Quantized(levels, np.empty(rows, _FLOAT), grid.step, grid.zero)
