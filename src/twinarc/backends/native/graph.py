"""An ONNX file's weights under their torch names, and what its graph says of each layer."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from twinarc.arrays import Array
from twinarc.model.protobuf import read_fields

# The numbers of the fields in onnx.proto.
_GRAPH, _METADATA = 7, 14  # of a model
_NODE, _INITIALIZER, _GRAPH_OUTPUT = 1, 5, 12  # of a graph
_INPUT, _OUTPUT, _OPERATOR, _ATTRIBUTE = 1, 2, 4, 5  # of a node
_NAME, _FLOAT, _TENSOR = 1, 2, 5  # of an attribute; an output's name is its first field too
_DIMENSION, _TYPE, _TENSOR_NAME, _RAW_DATA = 1, 2, 8, 9  # of a tensor
_KEY, _VALUE = 1, 2  # of an entry in the metadata
_TYPES = {1: "<f4", 2: "u1", 3: "i1", 7: "<i8"}


class Node(NamedTuple):
    operator: str
    inputs: list[str]
    attributes: list[memoryview]

    def number(self, name: str) -> float:
        """The value of an attribute that is a float."""
        fields = {_text(own[_NAME][0]): own for own in map(read_fields, self.attributes)}
        return float(np.frombuffer(fields[name][_FLOAT][0], "<f4")[0])


class Graph:
    """A network as ``training.export`` writes it. Its arrays are views of the file's bytes.

    Whatever is missing or malformed raises ``LookupError``, ``TypeError`` or ``ValueError``.
    """

    def __init__(self, data: bytes) -> None:
        model = read_fields(memoryview(data))
        (graph,) = map(read_fields, model[_GRAPH])
        self.outputs = [_text(read_fields(output)[_NAME][0]) for output in graph[_GRAPH_OUTPUT]]
        self.tensors = dict(map(_tensor, graph[_INITIALIZER]))
        # Equal weights are stored once, and the metadata names each missing one's twin.
        entries = map(read_fields, model[_METADATA])
        self._twins = {_text(entry[_KEY][0]): _text(entry[_VALUE][0]) for entry in entries}
        self._makers: dict[str, Node] = {}
        for fields in map(read_fields, graph[_NODE]):
            inputs = [*map(_text, fields[_INPUT])]
            node = Node(_text(fields[_OPERATOR][0]), inputs, fields[_ATTRIBUTE])
            self._makers[_text(fields[_OUTPUT][0])] = node

    def stored_name(self, parameter: str) -> str:
        return self._twins.get(parameter, parameter)

    def nodes(self, operator: str, reading: str | None = None) -> list[Node]:
        """The nodes of one operator, in order. ``reading`` names an input that they must have."""
        found = [node for node in self._makers.values() if node.operator == operator]
        return [node for node in found if reading is None or reading in node.inputs]

    def maker(self, value: str) -> Node | None:
        return self._makers.get(value)

    def constant(self, value: str) -> float:
        """A single number, from an initializer or a ``Constant``, which may have been cast."""
        if value in self.tensors:
            return float(self.tensors[value].item())
        node = self._makers[value]
        if node.operator == "Cast":
            node = self._makers[node.inputs[0]]
        if node.operator != "Constant":
            raise ValueError(f"{value} is not a constant")
        return float(_tensor(read_fields(node.attributes[0])[_TENSOR][0])[1].item())


def _text(field: memoryview) -> str:
    return str(field, "utf-8")


def _tensor(message: memoryview) -> tuple[str, Array]:
    fields = read_fields(message)
    values = np.frombuffer(fields[_RAW_DATA][0], _TYPES[fields[_TYPE][0]])
    return "".join(map(_text, fields[_TENSOR_NAME])), values.reshape(fields[_DIMENSION])
