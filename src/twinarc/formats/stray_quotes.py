"""Telling a CSV cell of several lines from rows that two stray quotes have joined.

Both are valid CSV. But the lines of joined rows each have the header's number of cells, with no
space after a delimiter, and with ids, dates or ratings of the same shape.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal

_THOUSANDS = re.compile(r"\d{1,3}(,\d{3})+\b")


def joined_rows(
    lines: Sequence[str], delimiter: str, width: int, text_column: int, *, spaced: bool
) -> Literal["no", "perhaps", "yes"]:
    """Whether the lines of one row are really a row each."""
    rows = [line.rstrip("\r\n") for line in lines if line.strip()]
    if len(rows) < 2 or "".join(rows).count('"') != 2:  # a program would have doubled any others
        return "no"
    if width == 1:
        return "perhaps" if re.search(r'\d"$', rows[-1]) else "no"  # inches
    boundary = re.compile(re.escape(delimiter) + ("" if spaced else "(?! )"))
    shapes = set()
    for row in rows:
        cells = boundary.split(row)
        if len(cells) != width or (delimiter == "," and _THOUSANDS.match(row)):
            return "no"
        shapes.add(tuple(_shape(cell) for i, cell in enumerate(cells) if i != text_column))
    if len(shapes) > 1:
        return "perhaps" if len(rows) > 2 else "no"
    return "yes" if any("9" in shape for shape in shapes.pop()) else "perhaps"


def _shape(cell: str) -> str:
    """The cell with 9 for each run of characters that has a digit, and a for any other run."""
    return re.sub(r"\w+", lambda run: "9" if re.search(r"\d", run[0]) else "a", cell.strip())
