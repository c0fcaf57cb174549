"""The row of words in an SVG drawing."""

from __future__ import annotations

from collections.abc import Sequence

from twinarc.views.canvas import (
    DOUBT,
    FAINT,
    LABEL_SIZE,
    SIDE_COLOURS,
    WORD_SIZE,
    Canvas,
    Pen,
    text_width,
)
from twinarc.views.diagram import Diagram
from twinarc.views.levels import levels

GAP = 14
_LINE = 16
_TAG_SIZE = 10


def place_widths(diagram: Diagram) -> list[float]:
    widths = [
        max(text_width(p.caption, WORD_SIZE), *(text_width(t, _TAG_SIZE) for t in (p.tag, p.note)))
        for p in diagram.places
    ]
    for first, last, form in diagram.multiwords:
        share = text_width(form, LABEL_SIZE) / (last - first + 1)
        widths[first : last + 1] = [max(width, share) for width in widths[first : last + 1]]
    return widths


def draw_words(canvas: Canvas, diagram: Diagram, xs: Sequence[float], top: float) -> None:
    """Words centred on ``xs``, over their tags and a bracket for each multiword token."""
    for x, place in zip(xs, diagram.places, strict=True):
        colour = SIDE_COLOURS[place.side] if place.word or place.side else FAINT
        canvas.text(
            x, top + 12, place.caption, colour, WORD_SIZE, word=place.id if place.word else None
        )
        canvas.text(x, top + 13 + _LINE, place.tag, FAINT, _TAG_SIZE)
        canvas.text(x, top + 13 + _LINE * (1 + bool(place.tag)), place.note, DOUBT, _TAG_SIZE)
    bottom = canvas.height
    spans = [range(token.first, token.last + 1) for token in diagram.multiwords]
    for (first, last, form), level in zip(diagram.multiwords, levels(spans), strict=True):
        y = bottom + 24 * (level - 1)
        canvas.path(Pen(FAINT), "M", xs[first] - 8, y, "v 4 H", xs[last] + 8, "v -4")
        canvas.text((xs[first] + xs[last]) / 2, y + 14, form, FAINT)
