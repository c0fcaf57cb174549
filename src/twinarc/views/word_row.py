"""The row of words in an SVG drawing."""

from __future__ import annotations

from collections.abc import Sequence

from twinarc.views.canvas import (
    CORRECTED,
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
_BAR, _BAR_MARGIN = 15, 3  # an entity's height, and how far it reaches past its words
_TINTS = {"PER": "#ffe2cc", "ORG": "#d6e8ff", "LOC": "#d7f2d9"}
_OTHER_TINT = "#e8e1f7"


def place_widths(diagram: Diagram) -> list[float]:
    widths = [
        max(text_width(p.caption, WORD_SIZE), *(text_width(t, _TAG_SIZE) for t in (p.tag, p.note)))
        for p in diagram.places
    ]
    bars = [(bar.first, bar.last, bar.caption) for bar in diagram.entities]
    for first, last, caption in [*diagram.multiwords, *bars]:
        share = text_width(caption, LABEL_SIZE) / (last - first + 1)
        widths[first : last + 1] = [max(width, share) for width in widths[first : last + 1]]
    return widths


def draw_words(canvas: Canvas, diagram: Diagram, xs: Sequence[float], top: float) -> None:
    """Words centred on ``xs``, over their tags, entities and multiword tokens."""
    for x, place in zip(xs, diagram.places, strict=True):
        colour = SIDE_COLOURS[place.side] if place.word or place.side else FAINT
        canvas.text(
            x, top + 12, place.caption, colour, WORD_SIZE, word=place.id if place.word else None
        )
        canvas.text(x, top + 13 + _LINE, place.tag, FAINT, _TAG_SIZE)
        canvas.text(x, top + 13 + _LINE * (1 + bool(place.tag)), place.note, DOUBT, _TAG_SIZE)
    _draw_entities(canvas, diagram, xs)
    bottom = canvas.height
    spans = [range(token.first, token.last + 1) for token in diagram.multiwords]
    for (first, last, form), level in zip(diagram.multiwords, levels(spans), strict=True):
        y = bottom + 24 * (level - 1)
        canvas.path(Pen(FAINT), "M", xs[first] - 8, y, "v 4 H", xs[last] + 8, "v -4")
        canvas.text((xs[first] + xs[last]) / 2, y + 14, form, FAINT)


def _draw_entities(canvas: Canvas, diagram: Diagram, xs: Sequence[float]) -> None:
    """A bar under each entity's words, with its type. Those of two analyses may overlap."""
    bottom, widths = canvas.height + 2, place_widths(diagram)
    spans = [range(bar.first, bar.last + 1) for bar in diagram.entities]
    for bar, level in zip(diagram.entities, levels(spans), strict=True):
        left = xs[bar.first] - widths[bar.first] / 2 - _BAR_MARGIN
        right = xs[bar.last] + widths[bar.last] / 2 + _BAR_MARGIN
        y = bottom + (_BAR + 3) * (level - 1)
        colour = CORRECTED if bar.corrected else SIDE_COLOURS[bar.side]
        tint, edge = _TINTS.get(bar.label, _OTHER_TINT), colour if bar.side else None
        canvas.shape(
            "rect", x=left, y=y, width=right - left, height=_BAR, rx=4, fill=tint, stroke=edge
        )
        canvas.text((left + right) / 2, y + _BAR / 2, bar.caption, colour, _TAG_SIZE)
        canvas.height = max(canvas.height, y + _BAR + 2)
