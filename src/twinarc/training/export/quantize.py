"""Rewriting an ONNX graph for int8, in a way that keeps a sentence independent of its batch.

ONNX Runtime's own dynamic quantisation takes one scale for a whole batch of activations.
Here each row has its own or, where the network clips them, the scale is fixed. Integer products
are exact, so no row can affect another.
"""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import onnx
from onnx import helper, numpy_helper

from twinarc.arrays import Array

# Without VNNI, x86 adds pairs of uint8 × int8 products in 16 bits, which 8-bit weights overflow.
_PRODUCT_LEVELS = 63
_TABLE_LEVELS = 127
_SMALLEST_TABLE = 4096  # numbers; anything smaller is not worth shrinking
_EVENLY_SPREAD = 0.1  # in the measure of _clustering
_RUNTIME_DOMAIN = "com.microsoft"


def quantize(model: onnx.ModelProto, *, dither: bool = False) -> None:
    """Replace products with constant matrices, and look-ups in large tables, in place.

    ``dither`` is for weights that were int8 before they were fine-tuned. Most have moved by less
    than half a level, so plain rounding would put them back where they began. Rounding at random
    keeps the change on average, and leaves a weight that has not moved as it was. It also doubles
    the squared error, so a matrix that has left its old levels behind is rounded plainly.
    """
    graph = model.graph
    weights = {t.name: t for t in graph.initializer if t.data_type == onnx.TensorProto.FLOAT}
    rewrite, links = _Rewrite(dither), _Links(graph)
    for node in graph.node:
        matrices = [weights[n] for n in node.input if n in weights and len(weights[n].dims) == 2]
        axis = next((a.i for a in node.attribute if a.name == "axis"), 0)
        if node.output[0] in rewrite.made:
            continue
        if node.op_type == "MatMul" and [m.name for m in matrices] == [node.input[1]]:
            if clipped := links.clipped(node.input[0]):
                rewrite.clipped_product(clipped, matrices[0], *links.bias(node.output[0]))
            else:
                rewrite.product(node.input[0], matrices[0], node.output[0])
        elif node.op_type == "Gather" and axis == 0 and matrices and _is_large(matrices[0]):
            rewrite.look_up(matrices[0], node.input[1], node.output[0])
        else:
            rewrite.nodes.append(node)

    nodes, used = [], {output.name for output in graph.output}
    for node in reversed(rewrite.nodes):
        if used.intersection(node.output):
            nodes.append(node)
            used.update(node.input)
    initializers = [t for t in (*graph.initializer, *rewrite.constants.values()) if t.name in used]
    model.graph.CopyFrom(
        helper.make_graph(nodes[::-1], graph.name, graph.input, graph.output, initializers)
    )
    model.opset_import.append(helper.make_opsetid(_RUNTIME_DOMAIN, 1))


def _is_large(table: onnx.TensorProto) -> bool:
    return bool(np.prod(table.dims) >= _SMALLEST_TABLE)


class _Clipped(NamedTuple):
    """An activation that is read only up to ``limit`` and, if ``rectified``, only above zero."""

    name: str
    limit: float
    rectified: bool


class _Links:
    """What comes before and after a product."""

    def __init__(self, graph: onnx.GraphProto) -> None:
        self._makers = {output: node for node in graph.node for output in node.output}
        self._vectors = {tensor.name for tensor in graph.initializer if len(tensor.dims) == 1}
        self._readers = defaultdict(list)
        for node in graph.node:
            for name in node.input:
                self._readers[name].append(node)

    def clipped(self, activation: str) -> _Clipped | None:
        if not (clip := self._maker(activation, "Clip")) or len(clip.input) < 3:
            return None
        bounds = [node for name in clip.input[1:] if (node := self._maker(name, "Constant"))]
        limits = [float(numpy_helper.to_array(node.attribute[0].t)) for node in bounds]
        if len(limits) < 2 or limits[0] != -limits[1]:
            return None
        relu = self._maker(clip.input[0], "Relu")
        return _Clipped((relu or clip).input[0], limits[1], rectified=relu is not None)

    def bias(self, product: str) -> tuple[str, str]:
        """The vector that is added to a product, and the sum. Without one, "" and the product."""
        match self._readers[product]:
            case [add] if add.op_type == "Add" and (own := self._vectors.intersection(add.input)):
                return own.pop(), add.output[0]
        return "", product

    def _maker(self, name: str, op: str) -> onnx.NodeProto | None:
        node = self._makers.get(name)
        return node if node and node.op_type == op else None


class _Rewrite:
    def __init__(self, dither: bool) -> None:
        self._random = np.random.default_rng(0) if dither else None
        self.nodes: list[onnx.NodeProto] = []
        self.constants: dict[str, onnx.TensorProto] = {}
        self.made: set[str] = set()
        self._rows: dict[str, tuple[str, str]] = {}

    def product(self, activation: str, matrix: onnx.TensorProto, output: str) -> None:
        rows, row_scales = self._quantized_rows(activation)
        one = self._constant("one", np.array(1, np.float32))
        middle = self._constant("zero_point", np.array(128, np.uint8))
        unscaled = self._integer_product([rows, one, middle], matrix, "", f"{output}/unscaled")
        self._node("Mul", [unscaled, row_scales], output)

    def clipped_product(
        self, x: _Clipped, matrix: onnx.TensorProto, bias: str, output: str
    ) -> None:
        """Two operations in place of ten. Saturation does the clipping, and ReLU's work too."""
        zero, levels = (0, 255) if x.rectified else (128, 127)
        scale = self._constant(f"{x.name}/step", np.array(x.limit / levels, np.float32))
        zero_point = self._constant(f"{x.name}/zero", np.array(zero, np.uint8))
        if (rows := f"{x.name}/clipped") not in self.made:
            self._node("QuantizeLinear", [x.name, scale, zero_point], rows)
        self._integer_product([rows, scale, zero_point], matrix, bias, output)

    def _integer_product(
        self, quantized: list[str], matrix: onnx.TensorProto, bias: str, output: str
    ) -> str:
        rows, scale, zero_point = quantized
        levels, scales = self._levels(numpy_helper.to_array(matrix), _PRODUCT_LEVELS, axis=0)
        weights = self._constant(f"{matrix.name}.int8", levels)
        weight_scales = self._constant(f"{matrix.name}.scale", scales[0])
        inputs = [rows, weights, scale, weight_scales, zero_point, *(["", bias] if bias else [])]
        return self._node("MatMulIntegerToFloat", inputs, output, _RUNTIME_DOMAIN)

    def look_up(self, table: onnx.TensorProto, indices: str, output: str) -> None:
        levels, scales = self._levels(numpy_helper.to_array(table), _TABLE_LEVELS, axis=1)
        rows, row_scales = (
            self._node("Gather", [self._constant(f"{table.name}.{k}", v), indices], f"{output}/{k}")
            for k, v in (("int8", levels), ("scale", scales))
        )
        floats = self._node("Cast", [rows], f"{output}/float", to=onnx.TensorProto.FLOAT)
        self._node("Mul", [floats, row_scales], output)

    def _quantized_rows(self, x: str) -> tuple[str, str]:
        """uint8 rows and their scales, shared by all the products that read ``x``."""
        if x not in self._rows:
            magnitudes = self._node("Abs", [x], f"{x}/abs")
            largest = self._node("ReduceMax", [magnitudes], f"{x}/largest", axes=[-1])
            tiny = self._constant("tiny", np.array(1e-20, np.float32))
            scales = self._node("Max", [largest, tiny], f"{x}/nonzero")
            step = self._constant("step", np.array(1 / 127, np.float32))
            scales = self._node("Mul", [scales, step], f"{x}/scale")
            inverse = self._node("Reciprocal", [scales], f"{x}/inverse")
            scaled = self._node("Mul", [x, inverse], f"{x}/scaled")
            rows = self._node("QuantizeLinear", [scaled, "one", "zero_point"], f"{x}/uint8")
            self._rows[x] = rows, scales
        return self._rows[x]

    def _node(
        self,
        op: str,
        inputs: list[str],
        output: str,
        domain: str = "",
        **attributes: int | list[int],
    ) -> str:
        node = helper.make_node(op, inputs, [output], domain=domain)
        node.attribute.extend(helper.make_attribute(*item) for item in attributes.items())
        self.nodes.append(node)
        self.made.add(output)
        return output

    def _constant(self, name: str, value: Array) -> str:
        self.constants[name] = numpy_helper.from_array(value, name)
        return name

    def _levels(self, matrix: Array, most: int, *, axis: int) -> tuple[Array, Array]:
        """int8 levels, and the scale that each column (axis 0) or row (axis 1) is multiplied by."""
        scales = (np.abs(matrix).max(axis=axis, keepdims=True) / most).clip(min=1e-20)
        levels = matrix / scales
        if self._random and _clustering(levels) > _EVENLY_SPREAD:
            levels = levels + self._random.uniform(-0.499, 0.499, matrix.shape)
        return np.rint(levels).astype(np.int8), scales.astype(np.float32)


def _clustering(levels: Array) -> float:
    """1 if all the numbers have the same fractional part, and 0 if those are spread evenly."""
    return float(abs(np.exp(2j * np.pi * levels).mean()))
