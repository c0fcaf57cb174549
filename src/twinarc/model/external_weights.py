"""Finding tensors that an ONNX file keeps in another file, without the onnx package."""

from __future__ import annotations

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


def has_external_weights(data: bytes, message: str = "model") -> bool:
    """Whether a serialised message holds such a tensor. Raises ``ValueError`` if it is damaged."""
    if b"location" not in data:  # so that nearly every model is spared the import and the walk
        return False
    from google.protobuf import empty_pb2, unknown_fields  # type: ignore[import-untyped]
    from google.protobuf.message import DecodeError  # type: ignore[import-untyped]

    try:
        fields = unknown_fields.UnknownFieldSet(empty_pb2.Empty.FromString(data))
    except DecodeError as error:
        raise ValueError(error) from None
    if message == "tensor":
        return any(field.field_number == _EXTERNAL_DATA for field in fields)
    return any(
        has_external_weights(field.data, inner)
        for field in fields
        if (inner := _FIELDS[message].get(field.field_number)) and isinstance(field.data, bytes)
    )
