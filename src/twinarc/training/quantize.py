"""Rewriting an ONNX graph for int8, in a way that keeps a sentence independent of its batch.

ONNX Runtime's own dynamic quantisation takes one scale for a whole batch of activations.
Here each row has its own, and integer products are exact, so no row can affect another.
"""

from __future__ import annotations

import numpy as np
import onnx
from onnx import helper, numpy_helper

from twinarc.arrays import Array

# Without VNNI, x86 adds pairs of uint8 × int8 products in 16 bits, which 8-bit weights overflow.
_PRODUCT_LEVELS = 63
_TABLE_LEVELS = 127
_SMALLEST_TABLE = 4096  # numbers; anything smaller is not worth shrinking
_RUNTIME_DOMAIN = "com.microsoft"


def quantize(model: onnx.ModelProto, *, dither: bool = False) -> None:
    """Replace products with constant matrices, and look-ups in large tables, in place.

    ``dither`` is for weights that were int8 before they were fine-tuned. Most have moved by less
    than half a level, so plain rounding would put them back where they began. Rounding at random
    keeps the change on average, and leaves a weight that has not moved as it was.
    """
    graph = model.graph
    weights = {t.name: t for t in graph.initializer if t.data_type == onnx.TensorProto.FLOAT}
    rewrite = _Rewrite(dither)
    for node in graph.node:
        matrices = [weights[n] for n in node.input if n in weights and len(weights[n].dims) == 2]
        axis = next((a.i for a in node.attribute if a.name == "axis"), 0)
        if node.op_type == "MatMul" and [m.name for m in matrices] == [node.input[1]]:
            rewrite.product(node.input[0], matrices[0], node.output[0])
        elif node.op_type == "Gather" and axis == 0 and matrices and _is_large(matrices[0]):
            rewrite.look_up(matrices[0], node.input[1], node.output[0])
        else:
            rewrite.nodes.append(node)

    used = {name for node in rewrite.nodes for name in node.input}
    initializers = [t for t in (*graph.initializer, *rewrite.constants.values()) if t.name in used]
    model.graph.CopyFrom(
        helper.make_graph(rewrite.nodes, graph.name, graph.input, graph.output, initializers)
    )
    model.opset_import.append(helper.make_opsetid(_RUNTIME_DOMAIN, 1))


def _is_large(table: onnx.TensorProto) -> bool:
    return bool(np.prod(table.dims) >= _SMALLEST_TABLE)


class _Rewrite:
    def __init__(self, dither: bool) -> None:
        self._random = np.random.default_rng(0) if dither else None
        self.nodes: list[onnx.NodeProto] = []
        self.constants: dict[str, onnx.TensorProto] = {}
        self._rows: dict[str, tuple[str, str]] = {}

    def product(self, activation: str, matrix: onnx.TensorProto, output: str) -> None:
        rows, row_scales = self._quantized_rows(activation)
        levels, scales = self._levels(numpy_helper.to_array(matrix), _PRODUCT_LEVELS, axis=0)
        inputs = [
            rows,
            self._constant(f"{matrix.name}.int8", levels),
            self._constant("one", np.array(1, np.float32)),
            self._constant(f"{matrix.name}.scale", scales[0]),
            self._constant("zero_point", np.array(128, np.uint8)),
        ]
        unscaled = self._node("MatMulIntegerToFloat", inputs, f"{output}/unscaled", _RUNTIME_DOMAIN)
        self._node("Mul", [unscaled, row_scales], output)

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
        return output

    def _constant(self, name: str, value: Array) -> str:
        self.constants[name] = numpy_helper.from_array(value, name)
        return name

    def _levels(self, matrix: Array, most: int, *, axis: int) -> tuple[Array, Array]:
        """int8 levels, and the scale that each column (axis 0) or row (axis 1) is multiplied by."""
        scales = (np.abs(matrix).max(axis=axis, keepdims=True) / most).clip(min=1e-20)
        noise = self._random.uniform(-0.499, 0.499, matrix.shape) if self._random else 0
        return np.rint(matrix / scales + noise).astype(np.int8), scales.astype(np.float32)
