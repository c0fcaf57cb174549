"""A torch part as an ONNX graph whose weights keep torch's names."""

from __future__ import annotations

import tempfile
import warnings
from pathlib import Path

import onnx
import torch
from onnx import helper, numpy_helper

from twinarc.nn.parts import Part

_OPSET = 17
_IR_VERSION = 8  # the oldest that holds this opset, so that old runtimes open the file


def to_onnx(part: Part) -> onnx.ModelProto:
    axes = dict(enumerate(("batch", "length")[: part.free_axes]))
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        # The tracer warns of every Python condition, and that torch has a newer exporter.
        warnings.simplefilter("ignore")
        path = Path(folder) / "part.onnx"
        torch.onnx.export(
            part.module,
            tuple(part.inputs.values()),
            str(path),
            input_names=list(part.inputs),
            output_names=list(part.outputs),
            dynamic_axes=dict.fromkeys(part.inputs, axes),
            opset_version=_OPSET,
            do_constant_folding=False,  # folding would rename the weights
            dynamo=False,
        )
        model = onnx.load(path)
    helper.set_model_props(model, _plain_products(model.graph))
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    for node in model.graph.node:
        node.ClearField("doc_string")  # stack traces, with this machine's paths
    model.ir_version = _IR_VERSION
    return model


def _plain_products(graph: onnx.GraphProto) -> dict[str, str]:
    """Write every linear layer as ``MatMul`` with a constant ``NAME.T``, then ``Add``.

    Equal weights are stored once. Returns the names that were left out, each with its twin's.
    """
    weights = {tensor.name: tensor for tensor in graph.initializer}
    aliases: dict[str, str] = {}
    twins: dict[str, str] = {}

    def transposed(name: str) -> str:
        if f"{name}.T" not in weights:
            array = numpy_helper.to_array(weights[name]).T
            weights[f"{name}.T"] = numpy_helper.from_array(array, f"{name}.T")
        return f"{name}.T"

    nodes = []
    for node in graph.node:
        node.input[:] = [aliases.get(name, name) for name in node.input]
        matrices = [n for n in node.input if n in weights and len(weights[n].dims) == 2]
        attributes = {a.name: helper.get_attribute_value(a) for a in node.attribute}
        if node.op_type == "Identity" and node.input[0] in weights:
            aliases[node.output[0]] = twins[node.output[0]] = node.input[0]
        elif node.op_type == "Transpose" and matrices and attributes.get("perm") != [0, 1]:
            aliases[node.output[0]] = transposed(node.input[0])
        elif node.op_type == "Gemm" and matrices == [node.input[1]] and _is_linear(attributes):
            matrix = transposed(matrices[0]) if attributes.get("transB") else matrices[0]
            product = f"{node.output[0]}/product"
            nodes.append(helper.make_node("MatMul", [node.input[0], matrix], [product]))
            rest = [product, *node.input[2:]]
            nodes.append(helper.make_node("Add" if rest[1:] else "Identity", rest, node.output))
        else:
            nodes.append(node)

    used = {name for node in nodes for name in node.input}
    initializers = [tensor for name, tensor in weights.items() if name in used]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, initializers))
    return twins


def _is_linear(gemm: dict[str, object]) -> bool:
    return (gemm.get("alpha", 1), gemm.get("beta", 1), gemm.get("transA", 0)) == (1, 1, 0)
