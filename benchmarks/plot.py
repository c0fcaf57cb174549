"""The README's plot of accuracy against speed. ``speed.py --plot`` draws it."""

from collections.abc import Mapping
from pathlib import Path

import matplotlib.figure

from twinarc.model.folder import ModelFolder

# LAS on EWT test from raw text, as their makers publish it. Only a bound is known for their speed.
PUBLISHED = {"Stanza": 86.8, "UDPipe 2": 89.9}
PUBLISHED_SPEED = 0.1


def plot(speeds: Mapping[str, float], processor: str, path: Path) -> None:
    """``speeds`` has each model's ratio to spaCy. Its LAS is the one on its card."""
    cards = {model: ModelFolder.open(model).spec.card for model in speeds}
    scores = {model: card.scores["test, raw text"]["LAS"] for model, card in cards.items()}
    figure = matplotlib.figure.Figure((6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.plot(speeds.values(), scores.values(), "o", markersize=9, label="measured")
    bounds = [PUBLISHED_SPEED] * len(PUBLISHED)
    label = "published LAS; slower than drawn"
    axes.plot(bounds, PUBLISHED.values(), "<", markersize=9, color="grey", mfc="none", label=label)
    points = [(f"twinarc {cards[model].name}", speeds[model], scores[model]) for model in speeds]
    for name, speed, score in [*points, *zip(PUBLISHED, bounds, PUBLISHED.values(), strict=True)]:
        axes.annotate(name, (speed, score), (0, 9), textcoords="offset points", ha="center")
    axes.axvline(1, color="black", linestyle=":", label="spaCy's small model (it has no UD LAS)")
    axes.margins(0.14, 0.35)
    axes.set_xlabel(f"Speed against spaCy, on one core ({processor})")
    axes.set_ylabel("LAS on EWT test, from raw text")
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=3, fontsize="small", frameon=False)
    with matplotlib.rc_context({"svg.hashsalt": "twinarc", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
