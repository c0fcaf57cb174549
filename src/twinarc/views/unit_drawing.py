"""UCCA in SVG: a bar over each unit's children, and dashed curves for remote edges."""

from __future__ import annotations

from itertools import accumulate

from twinarc.views.canvas import INK, LABEL_SIZE, Canvas, Pen, text_width
from twinarc.views.diagram import Arc, Diagram, by_head
from twinarc.views.levels import bottom_up, levels
from twinarc.views.word_row import GAP, draw_words, place_widths

_STEP = 48  # between levels
_LABEL_DROP = 17
_HEADROOM = 14

Point = tuple[float, float]


def draw_units(diagram: Diagram) -> Canvas:
    children = by_head(arc for arc in diagram.arcs if not arc.extra)
    points = _points(diagram, children)
    canvas = Canvas()
    taken = list(points.values())
    for unit, arcs in children.items():
        x, y = points[unit]
        xs = [x, *(points[arc.dependent][0] for arc in arcs)]
        canvas.path(Pen(), "M", min(xs), y, "H", max(xs))
        for arc in arcs:
            child_x, child_y = points[arc.dependent]
            canvas.path(Pen.of(arc), "M", child_x, y, "V", child_y)
            canvas.label(child_x, y + _LABEL_DROP, arc)
            taken += [(child_x, y + _LABEL_DROP), (child_x, y)]
    for arc in diagram.arcs:
        if arc.extra and arc.head is not None:
            _draw_remote(canvas, arc, points[arc.head], points[arc.dependent], taken)
    for unit in diagram.units or ():
        canvas.shape("circle", cx=points[unit][0], cy=points[unit][1], r=3.5, fill=INK)
    row = [points[place] for place in range(len(diagram.places))]
    draw_words(canvas, diagram, [x for x, _ in row], row[0][1])
    return canvas


def _points(diagram: Diagram, children: dict[int, list[Arc]]) -> dict[int, Point]:
    """The top of each word, and each unit's dot."""
    room = max((text_width(arc.caption, LABEL_SIZE) for arc in diagram.arcs), default=0)
    widths = [max(width, room) for width in place_widths(diagram)]
    edges = accumulate(width + GAP for width in widths)
    xs = [edge - GAP - width / 2 for edge, width in zip(edges, widths, strict=True)]

    # A unit stands over its middle child, so every line falls in some word's column.
    column = {place: place for place in range(len(xs))}
    units = bottom_up({unit: children.get(unit, []) for unit in diagram.units or ()})
    spans = []
    for unit in units:
        own = sorted(column.get(arc.dependent, 0) for arc in children.get(unit, ())) or [0]
        column[unit] = own[len(own) // 2]
        spans.append(range(own[0], own[-1] + 1))
    level = dict(zip(units, levels(spans), strict=True))
    top = max(level.values(), default=0)
    return {
        node: (xs[place], _HEADROOM + (top - level.get(node, 0)) * _STEP)
        for node, place in column.items()
    }


def _draw_remote(canvas: Canvas, arc: Arc, start: Point, end: Point, taken: list[Point]) -> None:
    """The label goes wherever on the curve it is farthest from the ``taken`` points."""
    (x0, y0), (x3, y3) = start, end
    way = 1 if x3 > x0 else -1
    x3, y3 = x3 - way * 8, y3 - 8
    controls = [(x0, y0), (x0 + way * 30, y0 - 22), (x3, max(min(y0, y3) - 26, -8)), (x3, y3)]
    pen = Pen.of(arc)
    canvas.path(pen, "M", x0, y0, "C", *(value for point in controls[1:] for value in point))
    canvas.arrowhead(x3, y3 + 7, pen.colour)

    def along(t: float) -> Point:
        weights = [(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3]
        x, y = (sum(w * p[i] for w, p in zip(weights, controls, strict=True)) for i in (0, 1))
        return x, y

    spots = [along(step / 20) for step in range(3, 17)]
    taken.append(max(spots, key=lambda s: min(abs(s[0] - x) + abs(s[1] - y) for x, y in taken)))
    canvas.label(*taken[-1], arc)
