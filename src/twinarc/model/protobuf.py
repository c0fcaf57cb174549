"""Reading the fields of a protobuf message in place.

The protobuf package would copy a network's weights twice, and takes longer to import than a
model takes to read.
"""

from __future__ import annotations

from collections import defaultdict
from typing import Any

_NUMBER, _BYTES = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}
_LONGEST_NUMBER = 10  # bytes


def read_fields(message: memoryview) -> defaultdict[int, list[Any]]:
    """Each field's values, by its number. A value is an integer or a view of its bytes.

    Raises ``ValueError`` if the message is damaged.
    """
    fields: defaultdict[int, list[Any]] = defaultdict(list)
    place, end = 0, len(message)
    while place < end:
        key, place = _read_number(message, place)
        wire_type = key & 7
        if wire_type == _NUMBER:
            number, place = _read_number(message, place)
            fields[key >> 3].append(number)
            continue
        if wire_type == _BYTES:
            size, place = _read_number(message, place)
        elif wire_type in _FIXED_SIZES:
            size = _FIXED_SIZES[wire_type]
        else:
            raise ValueError("a field is of no known type")
        if place + size > end:
            raise ValueError("a field is cut short")
        fields[key >> 3].append(message[place : place + size])
        place += size
    return fields


def _read_number(message: memoryview, start: int) -> tuple[int, int]:
    """A number of seven bits to the byte, and the place after it."""
    if start < len(message) and (first := message[start]) < 0x80:
        return first, start + 1
    number = 0
    for count, byte in enumerate(message[start : start + _LONGEST_NUMBER]):
        number |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return number, start + count + 1
    raise ValueError("a number is cut short")
