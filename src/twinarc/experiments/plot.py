"""A grid's figures as one SVG picture: a panel for each data set and metric."""

from __future__ import annotations

from collections.abc import Sequence

from twinarc.experiments.summary import Figure
from twinarc.views.axis import Axis
from twinarc.views.canvas import FAINT, LABEL_SIZE, SIDE_COLOURS, Canvas, Pen, text_width

_WIDTH, _ROW = 360, 22


def plot(figures: Sequence[Figure], baseline: str) -> str:
    """Each variant has a bar for its mean ± one deviation, and a stroke for each seed."""
    picture, colour = Canvas(), SIDE_COLOURS["+"]
    left = max(text_width(figure.variant, LABEL_SIZE) for figure in figures) + 8
    for data, metric in dict.fromkeys((figure.data, figure.metric) for figure in figures):
        own = [figure for figure in figures if (figure.data, figure.metric) == (data, metric)]
        bars = [(f.mean - (f.deviation or 0), f.mean + (f.deviation or 0)) for f in own]
        values = [*(end for bar in bars for end in bar), *(s for f in own for s in f.scores)]
        x, panel, bottom = Axis.around(values, left, _WIDTH), Canvas(), _ROW * (len(own) + 1)
        panel.text(left, 0, f"{data}: {metric}", anchor="start")
        x.draw(panel, _ROW / 2, bottom)
        for row, (figure, (low, high)) in enumerate(zip(own, bars, strict=True), 1):
            panel.text(left - 8, y := row * _ROW, figure.variant, anchor="end")
            panel.path(Pen(colour, 2), "M", x(low), y, "H", x(high))
            panel.shape("circle", cx=x(figure.mean), cy=y, r=4, fill=colour)
            for score in figure.scores:
                panel.path(Pen(), "M", x(score), y - 6, "v 12")
            if figure.variant == baseline:
                panel.path(Pen(FAINT, 1, "2 3"), "M", x(figure.mean), _ROW / 2, "V", bottom)
        picture.append(panel, gap=_ROW)
    return picture.to_svg("Each variant's scores")
