"""Finding tensors that an ONNX file keeps in another file, without the onnx package."""

from __future__ import annotations

from twinarc.model.protobuf import read_fields

# From onnx.proto: in each message, the numbers of the fields that may lead to a tensor.
_FIELDS = {
    "model": {7: "graph", 25: "function"},
    "function": {7: "node", 11: "attribute"},
    "graph": {1: "node", 5: "tensor", 15: "sparse"},
    "node": {5: "attribute"},
    "attribute": {5: "tensor", 6: "graph", 10: "tensor", 11: "graph", 22: "sparse", 23: "sparse"},
    "sparse": {1: "tensor", 2: "tensor"},
}
_EXTERNAL_DATA = 13  # a tensor's field, which must give the other file under the key "location"


def has_external_weights(data: bytes) -> bool:
    """Whether a serialised model holds such a tensor. Raises ``ValueError`` if it is damaged."""
    return b"location" in data and _has_external(memoryview(data), "model")  # few need the walk


def _has_external(data: memoryview, message: str) -> bool:
    fields = read_fields(data)
    if message == "tensor":
        return _EXTERNAL_DATA in fields
    return any(
        _has_external(value, inner)
        for number, inner in _FIELDS[message].items()
        for value in fields[number]
        if isinstance(value, memoryview)
    )
