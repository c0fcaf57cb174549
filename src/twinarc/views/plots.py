"""Small plots in SVG. Series differ in shape as well as colour."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import floor

from twinarc.views.canvas import FAINT, INK, LABEL_SIZE, Canvas, Pen, text_width
from twinarc.views.text import shortened

_PENS = (Pen("#0b62c4", 2), Pen("#a85400", 2, "6 3"))
_GRID = Pen("#d8dee4", 1)
_BAR_LENGTH, _BAR_STEP = 280, 27  # a bar stands level with its row of the table
_PLOT_HEIGHT, _PLOT_STEP, _AXIS = 180, 60, 34


def bar_plot(title: str, bars: Sequence[tuple[str, float, str]], most: float) -> str:
    """Each bar is a name, a value up to ``most``, and that value in words."""
    canvas = Canvas()
    canvas.text(0, 2, title, FAINT, anchor="start")
    names = [shortened(name, 40) for name, _, _ in bars]
    left = max((text_width(name, LABEL_SIZE) for name in names), default=0) + 8
    for row, (name, (_, value, shown)) in enumerate(zip(names, bars, strict=True)):
        y, length = 28 + row * _BAR_STEP, _BAR_LENGTH * value / most
        canvas.text(left - 8, y, name, anchor="end")
        canvas.shape("rect", x=left, y=y - 7, width=length, height=14, fill=_PENS[0].colour)
        canvas.text(left + length + 6, y, shown, anchor="start")
    return canvas.to_svg(title)


def line_plot(axis: str, bins: Sequence[str], series: Mapping[str, Sequence[float]]) -> str:
    """Two series of percentages over the bins."""
    canvas = Canvas()
    lowest = min((value for values in series.values() for value in values), default=0)
    step = 20 if lowest < 40 else 10 if lowest < 75 else 5
    low = min(floor(lowest / step) * step, 100 - step)
    xs = [_AXIS + _PLOT_STEP * (index + 0.5) for index in range(len(bins))]
    right, bottom = _AXIS + _PLOT_STEP * len(bins), 30 + _PLOT_HEIGHT

    def height(value: float) -> float:
        return bottom - _PLOT_HEIGHT * (value - low) / (100 - low)

    for tick in range(low, 101, step):
        canvas.path(_GRID, "M", _AXIS, height(tick), "H", right)
        canvas.text(_AXIS - 6, height(tick), str(tick), FAINT, anchor="end")
    for x, name in zip(xs, bins, strict=True):
        canvas.text(x, bottom + 14, name)
    canvas.text(_AXIS, bottom + 34, axis, FAINT, anchor="start")
    for index, (pen, (name, values)) in enumerate(zip(_PENS, series.items(), strict=True)):
        points = list(zip(xs, map(height, values), strict=True))
        canvas.path(pen, "M", *(value for point in points for value in point))
        for x, y in points:
            canvas.shape(
                "rect", x=x - 3, y=y - 3, width=6, height=6, rx=3 * (1 - index), fill=pen.colour
            )
        canvas.path(pen, "M", _AXIS + 140 * index, 8, "h 22")
        canvas.text(_AXIS + 140 * index + 28, 8, name, INK, anchor="start")
    canvas.width = max(canvas.width, right)
    return canvas.to_svg(f"{' and '.join(series)} by {axis}")
