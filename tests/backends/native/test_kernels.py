"""Each kernel against NumPy, on sizes that are no multiple of a tile or a vector."""

import math
from itertools import pairwise, product

import numpy as np
import pytest

from twinarc.backends.native import _kernels
from twinarc.backends.native.operations import Activation, Grid, Kernels, Weights

WIDTHS = (1, 7, 8, 16, 24, 33, 100)
OFFSETS = np.cumsum([0, 1, 2, 5, 0, 8, 9, 16, 17, 37])
ACTIVATIONS = {
    Activation.IDENTITY: lambda x: x,
    Activation.RELU: lambda x: x.clip(min=0),
    Activation.LEAKY_RELU: lambda x: np.where(x > 0, x, x / 10),
    Activation.GELU: lambda x: x * (1 + np.vectorize(math.erf, [float])(x / 2**0.5)) / 2,
}


def normal(*shape, seed=0, scale=1):
    return (scale * np.random.default_rng([seed, *shape]).normal(size=shape)).astype(np.float32)


def levels_of(*shape, most=63):
    return np.random.default_rng(shape).integers(-most, most + 1, shape).astype(np.int8)


def restored(quantized, width):
    """The numbers that the bytes stand for, by a product with the identity."""
    ones = np.ones(width, np.float32)
    identity = Weights(np.eye(width, dtype=np.int8), ones, 0 * ones)
    return Kernels("avx2").product(quantized, identity).astype(float)


def assert_rounds(quantized, x, grid):
    """Each number is on the step nearest to x, once that is clipped to what a byte can hold."""
    steps = np.full(len(x), grid.step) if grid.step else np.abs(x).max(axis=1).clip(1e-20) / 127
    levels = restored(quantized, grid.width) / steps[:, None]
    np.testing.assert_allclose(levels, levels.round(), atol=0.01)
    clipped = (x / steps[:, None]).clip(-grid.zero, 255 - grid.zero)
    np.testing.assert_allclose(levels, clipped, atol=0.502)


class Guarded:
    """A matrix inside a larger one, since no sanitiser sees a masked store that goes too far."""

    def __init__(self, values):
        self._whole = np.pad(values, ((1, 1), (3, 17)), constant_values=7)
        self.inner = self._whole[1:-1, 3:-17]

    def checked(self):
        values = self.inner.copy()
        self.inner[:] = 7
        assert (self._whole == 7).all()
        return values


def softmax(x):
    weights = np.exp(x - x.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


@pytest.mark.parametrize(
    ("rows", "inputs", "outputs"),
    [(0, 5, 3), (1, 1, 1), (5, 3, 17), (11, 65, 33), (19, 130, 63), (55, 70, 131), (401, 9, 48)],
)
def test_a_product_of_integers_is_exact(kernels, rows, inputs, outputs):
    x, levels = levels_of(rows, inputs, most=127), levels_of(inputs, outputs)
    weights = Weights(levels, np.ones(outputs, np.float32), np.zeros(outputs, np.float32))
    quantized = kernels.quantize(x.astype(np.float32), Grid(inputs, step=1))

    assert np.array_equal(kernels.product(quantized, weights), x.astype(int) @ levels)


@pytest.mark.parametrize("level", [-64, 64])
def test_the_largest_sums_do_not_overflow(kernels, level):
    ones = np.ones(17, np.float32)
    weights = Weights(np.full((1024, 17), level, np.int8), ones, 0 * ones)
    rows = kernels.quantize(np.full((17, 1024), 1e30, np.float32), Grid(1024, step=1, zero=0))

    assert (kernels.product(rows, weights) == 255 * level * 1024).all()


def test_sums_near_the_limit_of_16_bits_are_exact(kernels):
    """In the first two groups of each block, one output's weights are just light or just heavy."""
    levels, ones = np.zeros((16, 8, 16), np.int8), np.ones(128, np.float32)
    for block, (pair, sign, excess) in enumerate(product((0, 2), (1, -1), (0, 1))):
        levels[np.add(pair, [0, 1, 4, 5]), block, 2 * block] = sign * np.array(
            [32 + excess, 32, 32, 32]
        )
    rows = kernels.quantize(np.full((5, 16), 255, np.float32), Grid(16, step=1, zero=0))

    found = kernels.product(rows, Weights(levels.reshape(16, -1), ones, 0 * ones))

    assert (found == 255 * levels.sum(axis=0).ravel()).all()


@pytest.mark.parametrize("activation", Activation)
def test_what_follows_a_product(kernels, activation):
    levels, scales, bias = levels_of(37, 75), normal(75, scale=0.02), normal(75, seed=1)
    rows, weights = kernels.quantize(normal(41, 37), Grid(37)), Weights(levels, scales, bias)
    expected = ACTIVATIONS[activation](restored(rows, 37) @ levels * scales + bias)
    residual = Guarded(normal(41, 75))

    kernels.product(rows, weights, activation, residual.inner)

    np.testing.assert_allclose(kernels.product(rows, weights, activation), expected, atol=1e-5)
    np.testing.assert_allclose(residual.checked(), expected + normal(41, 75), atol=1e-5)
    for grid in (Grid(75), Grid(75, 0.02), Grid(75, 0.01, zero=0)):
        assert_rounds(kernels.quantized_product(rows, weights, activation, grid), expected, grid)


def test_a_layer_can_keep_some_of_its_outputs(kernels):
    weights = Weights(levels_of(70, 50), normal(50), normal(50, seed=1))
    rows, kept = kernels.quantize(normal(4, 70), Grid(70)), np.array([49, 0, 17, 16])

    found = kernels.product(rows, weights.keeping(kept))

    assert np.array_equal(found, kernels.product(rows, weights)[:, kept])


@pytest.mark.parametrize("width", WIDTHS)
def test_quantising(kernels, width):
    x = normal(19, width + 2)[:, 1:-1]
    x[3] = 0
    for grid in (Grid(width), Grid(width, 0.01), Grid(width, 0.005, zero=0)):
        assert_rounds(kernels.quantize(x, grid), x, grid)


@pytest.mark.parametrize("width", WIDTHS)
def test_a_convolution_reads_no_further_than_its_passage_or_its_array(kernels, width):
    before = np.concatenate([np.arange(5, 9), np.arange(1), np.arange(14)])
    after = np.concatenate([np.arange(4)[::-1], np.arange(1), np.arange(3, 17)[::-1]])
    x, grid = normal(19, width), Grid(3 * width)
    for dilation in (1, 3, 40):
        padded = np.pad(x, ((dilation, dilation), (0, 0)))
        left = padded[: -2 * dilation] * (before >= dilation)[:, None]
        right = padded[2 * dilation :] * (after >= dilation)[:, None]
        found = kernels.quantize_neighbours(x, before, after, dilation, grid)
        assert_rounds(found, np.hstack([left, x, right]), grid)


@pytest.mark.parametrize("width", WIDTHS)
def test_layer_norm(kernels, width):
    x, gain, bias = normal(11, width) + 3, normal(width, seed=1), normal(width, seed=2)
    centred = x - x.mean(axis=1, keepdims=True, dtype=float)
    expected = centred / np.sqrt(centred.var(axis=1, keepdims=True) + 0.01) * gain + bias
    alone, with_bytes = Guarded(x), Guarded(x)

    kernels.normalize(alone.inner, gain, bias, 0.01)
    rows = kernels.normalize_and_quantize(with_bytes.inner, gain, bias, 0.01, Grid(width))

    np.testing.assert_allclose(alone.checked(), expected, atol=1e-5)
    np.testing.assert_allclose(with_bytes.checked(), expected, atol=1e-5)
    assert_rounds(rows, expected, Grid(width))


@pytest.mark.parametrize("width", WIDTHS)
def test_look_up(kernels, width):
    indices, scales = np.array([[0, 8, 3], [8, 8, 1]]), normal(9)
    for table in (levels_of(9, width, most=127), normal(9, width)):
        expected = (table * scales[:, None])[indices].reshape(2, -1)
        total = Guarded(np.ones_like(expected))
        kernels.look_up(table, scales, indices, total.inner)
        assert np.array_equal(kernels.look_up(table, scales, indices), expected)
        assert np.array_equal(total.checked(), expected + 1)


@pytest.mark.parametrize("width", WIDTHS)
def test_a_scaled_sum(kernels, width):
    x, total = normal(3, width, seed=1), Guarded(normal(3, width))

    kernels.add_scaled(x, 0.3, total.inner)

    np.testing.assert_allclose(total.checked(), normal(3, width) + 0.3 * x, atol=1e-6)


@pytest.mark.parametrize(("width", "labels"), [(1, 16), (5, 48), (7, 80)])
def test_a_bilinear_product(kernels, width, labels):
    levels, scales = levels_of(9, width * labels), normal(width * labels, scale=0.02)
    rows, factors = kernels.quantize(normal(35, 9), Grid(9)), normal(35, width)
    total = Guarded(normal(35, labels))

    kernels.add_bilinear(rows, Weights(levels, scales, scales), factors, total.inner)

    matrices = ((restored(rows, 9) @ levels + 1) * scales).reshape(35, width, labels)
    expected = normal(35, labels) + np.einsum("rw,rwl->rl", factors, matrices)
    np.testing.assert_allclose(total.checked(), expected, atol=2e-5)


@pytest.mark.parametrize(("heads", "width", "value_width"), [(1, 1, 1), (3, 12, 7), (2, 33, 50)])
def test_attention(kernels, heads, width, value_width):
    queries, keys = (normal(OFFSETS[-1], heads, width, seed=seed, scale=3) for seed in (1, 2))
    values = normal(OFFSETS[-1], heads, value_width)
    flat = [each.reshape(len(each), -1) for each in (queries, keys, values)]

    found = kernels.attend(*flat, OFFSETS, heads, 0.3).reshape(values.shape)

    for own in (slice(a, b) for a, b in pairwise(OFFSETS) if a < b):
        weights = softmax(0.3 * np.einsum("ihw,jhw->hij", queries[own], keys[own], dtype=float))
        expected = np.einsum("hij,jhw->ihw", weights, values[own])
        np.testing.assert_allclose(found[own], expected, atol=3e-5)


@pytest.mark.parametrize("width", WIDTHS)
def test_pair_products(kernels, width):
    left, right = normal(OFFSETS[-1], width), normal(OFFSETS[-1], width, seed=1)
    expected = [(0.5 * left[a:b] @ right[a:b].T).ravel() for a, b in pairwise(OFFSETS)]

    found = kernels.pair_products(left, right, OFFSETS, 0.5)

    np.testing.assert_allclose(found, np.concatenate(expected), atol=2e-5)


@pytest.mark.parametrize("spread", [1, 60])
def test_a_mixture_of_softmaxes_keeps_even_the_smallest_chances(kernels, spread):
    sizes = [size for size in np.diff(OFFSETS) if size]
    layers = [[normal(n, n, seed=seed, scale=spread) for n in sizes] for seed in (1, 2)]
    total = np.full(np.dot(sizes, sizes), -np.inf, np.float32)

    for layer, weight in zip(layers, (0.3, 0.7), strict=True):
        kernels.add_softmax(np.concatenate(layer, axis=None), OFFSETS, math.log(weight), total)

    first, second = ([softmax(own.astype(float)) for own in layer] for layer in layers)
    expected = np.log(0.3 * np.concatenate(first, None) + 0.7 * np.concatenate(second, None))
    np.testing.assert_allclose(total, expected, atol=1e-5, rtol=1e-6)


def test_a_row_gets_the_same_bits_wherever_it_stands(kernels):
    x, weights = normal(53, 40), Weights(levels_of(40, 21), normal(21), normal(21))

    def forward(rows):
        own = kernels.product(kernels.quantize(rows, Grid(40)), weights, Activation.GELU)
        kernels.normalize(own, normal(21), normal(21), 1e-5)
        return own

    assert np.array_equal(forward(x), np.vstack([forward(row[None]) for row in x]))


def test_numbers_that_are_not_finite_spoil_only_their_own_rows(kernels):
    x = normal(4, 20)
    x[0, 3], x[1, 19] = np.nan, np.inf
    weights = Weights(levels_of(20, 20), normal(20), normal(20))

    y = kernels.product(kernels.quantize(x, Grid(20)), weights)

    assert np.isfinite(kernels.attend(y, y, y, np.array([0, 2, 4]), 2, 1)[2:]).all()


X, THREE, FOUR = normal(4, 6), normal(3), np.arange(4)
LAYER = Weights(levels_of(6, 3), THREE, THREE)


def rows_of(kernels, width=6):
    return kernels.quantize(normal(4, width), Grid(width))


def attention_with(*offsets):
    return lambda k: k.attend(X, X, X, np.array(offsets, np.int64), 2, 1)


def weights_with(levels=1024, sums=16, heavy=8, bias=3, inputs=6, outputs=3):
    arrays = np.zeros(levels, np.int8), np.zeros(sums, np.int32), np.zeros(heavy, np.uint8)
    return lambda _: _kernels.Weights(*arrays, THREE, normal(bias), inputs, outputs)


REFUSED = {
    "wrong type": lambda k: k.quantize(X.astype(float), Grid(6)),
    "wrong number of axes": lambda k: k.quantize(THREE, Grid(3)),
    "row has gaps": lambda k: k.quantize(X[:, ::2], Grid(3)),
    "rows overlap": lambda k: k.quantize(X[::-1], Grid(6)),
    "no columns": lambda k: k.quantize(X[:, :0], Grid(1)),
    "another width: product": lambda k: k.product(rows_of(k, 7), LAYER),
    "another width: grid": lambda k: k.quantize(X, Grid(5)),
    "wrong length: levels": weights_with(levels=1023),
    "wrong length: sums": weights_with(sums=3),
    "wrong length: heavy": weights_with(heavy=7),
    "wrong length: bias": weights_with(bias=2),
    "wrong length: outputs": weights_with(outputs=4),
    "out of range: negative": weights_with(inputs=-1),
    "out of range: huge": weights_with(outputs=2**62),
    "wrong shape: residual": lambda k: k.product(rows_of(k), LAYER, residual=normal(3, 3)),
    "no such activation": lambda k: k.product(rows_of(k), LAYER, 4),
    "more than 7 bits: high": lambda _: Weights(np.full((2, 3), 65, np.int8), THREE, THREE),
    "more than 7 bits: low": lambda _: Weights(np.full((2, 3), -65, np.int8), THREE, THREE),
    "wrong length: gain": lambda k: k.normalize(X.copy(), THREE, normal(6), 1),
    "read-only": lambda k: k.add_scaled(X, 1, np.broadcast_to(X, X.shape)),
    "beyond its table: high": lambda k: k.look_up(X, normal(4), np.array([[4]])),
    "beyond its table: negative": lambda k: k.look_up(X, normal(4), np.array([[-1]])),
    "wrong length: table's scales": lambda k: k.look_up(X, THREE, np.array([[3]])),
    "dilation": lambda k: k.quantize_neighbours(X, FOUR, FOUR, -1, Grid(18)),
    "wrong length: after": lambda k: k.quantize_neighbours(X, FOUR, FOUR[:3], 1, Grid(18)),
    "whole blocks": lambda k: k.add_bilinear(rows_of(k), LAYER, X[:, :1], normal(4, 3)),
    "wrong shape: factors": lambda k: k.add_bilinear(rows_of(k), LAYER, X[:, :1], normal(4, 16)),
    "no offsets": attention_with(),
    "do not span: long": attention_with(0, 5),
    "do not span: negative": attention_with(-1, 4),
    "out of order: back": attention_with(0, 3, 2, 4),
    "out of order: huge": attention_with(0, 2**62, 4),
    "heads do not divide": lambda k: k.attend(X, X, X, np.array([0, 4]), 0, 1),
    "wrong shape: values": lambda k: k.attend(X, X, X[:3], np.array([0, 4]), 1, 1),
    "wrong shape: right": lambda k: k.pair_products(X, X[:, :5], np.array([0, 4]), 1),
    "wrong length: pairs": lambda k: k.add_softmax(THREE, np.array([0, 2]), 0, normal(4)),
}


@pytest.mark.parametrize("problem", REFUSED)
def test_arrays_that_do_not_fit_are_refused(problem):
    with pytest.raises(ValueError, match=problem.partition(":")[0]):
        REFUSED[problem](Kernels("avx2"))


def test_only_a_kind_that_the_processor_has_can_be_called():
    assert _kernels.kind("neon") is None
    with pytest.raises(ValueError, match="PyCapsule"):
        _kernels.add_scaled(None, X, 1, X.copy())
