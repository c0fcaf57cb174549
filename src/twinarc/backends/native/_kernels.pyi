# kernels/module.c. A function that returns nothing fills its last array. Each raises ValueError on
# arrays that do not fit each other.
from typing import TypeAlias, final, overload

from twinarc.arrays import Array

_Grid: TypeAlias = tuple[int, float, int]

@final
class Quantized:
    def __len__(self) -> int: ...

@final
class Weights:
    def __new__(
        cls,
        levels: Array,
        sums: Array,
        heavy: Array,
        scales: Array,
        bias: Array,
        inputs: int,
        outputs: int,
        /,
    ) -> Weights: ...

def kind(name: str, /) -> object | None: ...
def bytes_to_line(array: Array, /) -> int: ...
def pack(matrix: Array, levels: Array, sums: Array, heavy: Array, /) -> None: ...
def product(
    kind: object, x: Quantized, weights: Weights, activation: int, add: bool, out: Array, /
) -> None: ...
def quantized_product(
    kind: object, x: Quantized, weights: Weights, activation: int, grid: _Grid, /
) -> Quantized: ...
def add_bilinear(
    kind: object, x: Quantized, weights: Weights, factors: Array, total: Array, /
) -> None: ...
def quantize(kind: object, x: Array, grid: _Grid, /) -> Quantized: ...
def quantize_neighbours(
    kind: object, x: Array, before: Array, after: Array, dilation: int, grid: _Grid, /
) -> Quantized: ...
@overload
def layer_norm(kind: object, x: Array, gain: Array, bias: Array, epsilon: float, /) -> None: ...
@overload
def layer_norm(
    kind: object, x: Array, gain: Array, bias: Array, epsilon: float, grid: _Grid, /
) -> Quantized: ...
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
