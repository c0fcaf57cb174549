"""Plain tables, which read the same in a terminal, a pipe and a log."""

from __future__ import annotations

from collections.abc import Sequence


def table(rows: Sequence[Sequence[str]]) -> str:
    """The first column on the left, and the rest, which are numbers, on the right."""
    from rich.cells import cell_len, set_cell_size

    from twinarc.views import printable

    names = [printable(row[0]) for row in rows]
    first = max(map(cell_len, names))
    _, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "  ".join([set_cell_size(name, first), *map(str.rjust, row[1:], widths)]).rstrip()
        for name, row in zip(names, rows, strict=True)
    )
