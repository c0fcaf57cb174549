# kernels/module.c. Every function fills its last argument, and raises ValueError on arrays that
# do not fit each other.
from typing import TypeAlias

from twinarc.arrays import Array

_Quantized: TypeAlias = tuple[Array, Array, float, int]
_Weights: TypeAlias = tuple[Array, Array, Array, Array, int, int]

def kind(name: str, /) -> object | None: ...
def bytes_to_line(array: Array, /) -> int: ...
def pack(matrix: Array, levels: Array, sums: Array, /) -> None: ...
def product(
    kind: object,
    x: _Quantized,
    weights: _Weights,
    activation: int,
    residual: Array | None,
    out: Array | _Quantized,
    /,
) -> None: ...
def add_bilinear(
    kind: object, x: _Quantized, weights: _Weights, factors: Array, total: Array, /
) -> None: ...
def quantize(kind: object, x: Array, out: _Quantized, /) -> None: ...
def quantize_neighbours(
    kind: object, x: Array, before: Array, after: Array, dilation: int, out: _Quantized, /
) -> None: ...
def layer_norm(
    kind: object, x: Array, gain: Array, bias: Array, epsilon: float, out: _Quantized | None, /
) -> None: ...
def look_up(
    kind: object, table: Array, int8: bool, scales: Array, indices: Array, add: bool, out: Array, /
) -> None: ...
def add_scaled(kind: object, x: Array, factor: float, total: Array, /) -> None: ...
def attend(
    kind: object,
    queries: Array,
    keys: Array,
    values: Array,
    offsets: Array,
    heads: int,
    scale: float,
    out: Array,
    /,
) -> None: ...
def pair_products(
    kind: object, left: Array, right: Array, offsets: Array, scale: float, out: Array, /
) -> None: ...
def add_softmax(
    kind: object, logits: Array, offsets: Array, log_weight: float, total: Array, /
) -> None: ...
