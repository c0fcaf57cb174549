"""A plot's numeric axis, with round ticks."""

from __future__ import annotations

from collections.abc import Collection
from math import ceil, floor, log10
from typing import NamedTuple

from twinarc.views.canvas import FAINT, Canvas, Pen

_GRID = Pen("#d8dee4", 1)


class Axis(NamedTuple):
    """Maps values to places, from ``start`` over ``length``, which is negative for upwards."""

    ticks: list[float]
    start: float
    length: float

    @classmethod
    def around(cls, values: Collection[float], start: float, length: float) -> Axis:
        low, high = min(values), max(values)
        least = max(high - low, 0.01) / 5
        step = next(s for n in (1, 2, 5, 10) if (s := n * 10.0 ** floor(log10(least))) >= least)
        steps = range(ceil(low / step) - 1, floor(high / step) + 2)
        return cls([number * step for number in steps], start, length)

    def __call__(self, value: float) -> float:
        return self.start + self.length * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])

    def draw(self, canvas: Canvas, near: float, far: float) -> None:
        """Draw a numbered grid line for each tick, from ``near`` to ``far`` across the axis."""
        for tick in self.ticks:
            if self.length > 0:
                canvas.path(_GRID, "M", self(tick), near, "V", far)
                canvas.text(self(tick), far + 10, f"{tick:g}", FAINT)
            else:
                canvas.path(_GRID, "M", near, self(tick), "H", far)
                canvas.text(near - 6, self(tick), f"{tick:g}", FAINT, anchor="end")
