"""Arcs between words in SVG. Those that only the first of two analyses has hang below."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from twinarc.views.canvas import LABEL_SIZE, Canvas, Pen, text_width
from twinarc.views.diagram import Arc, Diagram
from twinarc.views.levels import levels
from twinarc.views.word_row import GAP, draw_words, place_widths

_STEP = 22  # between levels
_PORT = 8  # between the ends of arcs on one word
_CORNER = 6


class _Bank:
    """The arcs on one side of the words, with a level for each and a port for each end."""

    def __init__(self, arcs: Sequence[Arc]) -> None:
        self.arcs = sorted(arcs, key=lambda arc: (arc.head is None, len(_gaps(arc))))
        self.levels = levels([_gaps(arc) for arc in self.arcs if arc.head is not None])
        # Roots share the top level, and rise further only where one word has two.
        top, roots = max(self.levels, default=0), Counter[int]()
        for arc in self.arcs[len(self.levels) :]:
            roots[arc.dependent] += 1
            self.levels.append(top + roots[arc.dependent])

        # From the left: arcs that go left, lowest first, then those that go right, highest first.
        ends = defaultdict(list)
        for number, (arc, level) in enumerate(zip(self.arcs, self.levels, strict=True)):
            head = arc.dependent if arc.head is None else arc.head
            for end, (own, other) in enumerate([(head, arc.dependent), (arc.dependent, head)]):
                if end or arc.head is not None:
                    way = (other > own) - (other < own)
                    ends[own].append((way, -way * level, number, end))
        self.widths = {place: _PORT * len(own) for place, own in ends.items()}
        self.ports = {
            (number, end): _PORT * (rank - (len(own) - 1) / 2)
            for own in ends.values()
            for rank, (*_, number, end) in enumerate(sorted(own))
        }

    @property
    def height(self) -> float:
        return max(self.levels, default=0) * _STEP + 7 if self.arcs else 0

    def draw(self, canvas: Canvas, xs: Sequence[float], base: float, way: int) -> None:
        """``way`` is -1 to rise from ``base``, and 1 to hang from it."""
        legs = [
            (xs[place] + self.ports[number, end], self.levels[number])
            for number, arc in enumerate(self.arcs)
            for end, place in enumerate((arc.head, arc.dependent))
            if place is not None
        ]
        for number, (arc, level) in enumerate(zip(self.arcs, self.levels, strict=True)):
            pen, y = Pen.of(arc), base + way * level * _STEP
            end = xs[arc.dependent] + self.ports[number, 1]
            canvas.arrowhead(end, base, pen.colour, up=way > 0)
            if arc.head is None:
                canvas.path(pen, "M", end, y, "V", base + way * 6)
                canvas.label(end, y, arc)
                continue
            start = xs[arc.head] + self.ports[number, 0]
            bend, turn = y - way * _CORNER, max(-_CORNER, min(_CORNER, (end - start) / 2))
            rise = ("M", start, base, "V", bend, "Q", start, y, start + turn, y)
            canvas.path(pen, *rise, "H", end - turn, "Q", end, y, end, bend, "V", base + way * 6)
            left, right = sorted((start, end))
            crossing = sorted(x for x, height in legs if left < x < right and height > level)
            spot = _clear_spot([left, *crossing, right], _room(arc))
            canvas.label(spot, y + way * 8 * (arc.head == arc.dependent), arc)


def _gaps(arc: Arc) -> range:
    """What an arc passes over, where word i is 2i and the gap after it 2i+1."""
    left, right = sorted((arc.dependent if arc.head is None else arc.head, arc.dependent))
    return (
        range(2 * left + 1, 2 * right)
        if left < right
        else range(max(2 * left - 1, 0), 2 * left + 2)
    )


def _room(arc: Arc) -> float:
    return text_width(arc.caption, LABEL_SIZE)


def _clear_spot(legs: Sequence[float], room: float) -> float:
    """The middle of the widest stretch that no other arc crosses, if a label fits there."""
    left, right = max(pairwise(legs), key=lambda pair: pair[1] - pair[0])
    return (left + right) / 2 if right - left >= room else (legs[0] + legs[-1]) / 2


def _centres(diagram: Diagram, banks: Sequence[_Bank]) -> list[float]:
    """Words stand as close as they can while every label fits inside its arc."""
    widths = place_widths(diagram)
    reach = defaultdict(list)
    for bank in banks:
        for place, ports in bank.widths.items():
            widths[place] = max(widths[place], ports)
        for number, arc in enumerate(bank.arcs):
            if arc.head is None or arc.head == arc.dependent:
                widths[arc.dependent] = max(widths[arc.dependent], _room(arc))
                continue
            (left, i), (right, j) = sorted([(arc.head, 0), (arc.dependent, 1)])
            inset = bank.ports[number, i] - bank.ports[number, j]
            reach[right].append((left, _room(arc) + 2 * _CORNER + 2 + inset))
    xs: list[float] = []
    edge = 0.0
    for place, width in enumerate(widths):
        xs.append(max([edge + width / 2, *(xs[left] + room for left, room in reach[place])]))
        edge = xs[-1] + width / 2 + GAP
    return xs


def draw_arcs(diagram: Diagram) -> Canvas:
    above = _Bank([arc for arc in diagram.arcs if arc.side != "-"])
    below = _Bank([arc for arc in diagram.arcs if arc.side == "-"])
    canvas, xs = Canvas(), _centres(diagram, [above, below])
    above.draw(canvas, xs, above.height, -1)
    draw_words(canvas, diagram, xs, above.height)
    below.draw(canvas, xs, canvas.height + 2, 1)
    return canvas
