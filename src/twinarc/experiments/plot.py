"""A grid's figures as one picture: a panel for each data set and metric."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import matplotlib.figure

from twinarc.experiments.summary import Figure
from twinarc.formats.files import replacing


def plot(figures: Sequence[Figure], baseline: str, path: Path) -> None:
    panels: dict[str, dict[str, list[Figure]]] = {}
    for figure in figures:
        panels.setdefault(figure.data, {}).setdefault(figure.metric, []).append(figure)
    columns = max(map(len, panels.values()))
    height = 0.9 + 0.3 * len({figure.variant for figure in figures})
    # Names are the user's, so a dollar sign starts no formula.
    with matplotlib.rc_context({"text.parse_math": False, "svg.hashsalt": "twinarc"}):
        size = 1.5 + 3 * columns, height * len(panels)
        picture = matplotlib.figure.Figure(size, layout="constrained")
        grid = picture.subplots(len(panels), columns, squeeze=False, sharey=True)
        for row, (data, metrics) in zip(grid, panels.items(), strict=True):
            for axes, (metric, own) in zip(row, metrics.items(), strict=False):
                for place, figure in enumerate(own):
                    axes.errorbar(figure.mean, -place, xerr=figure.deviation, fmt="o", color="C0")
                    axes.plot(figure.scores, [-place] * len(figure.scores), "|", color="black")
                    if figure.variant == baseline:
                        axes.axvline(figure.mean, color="grey", linestyle=":")
                axes.set_yticks(range(0, -len(own), -1), [figure.variant for figure in own])
                axes.set(title=f"{data}: {metric}", ylim=(0.5 - len(own), 0.5))
            for unused in row[len(metrics) :]:
                unused.set_visible(False)
        with replacing(path) as temporary:
            picture.savefig(temporary, format="svg", metadata={"Date": None})
