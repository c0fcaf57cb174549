"""The README's plot of accuracy against speed. ``speed.py --plot`` draws it."""

from collections.abc import Mapping
from pathlib import Path

from twinarc.model.folder import ModelFolder
from twinarc.views.axis import Axis
from twinarc.views.canvas import FAINT, SIDE_COLOURS, Canvas, Pen

# LAS on EWT test from raw text, as their makers publish it. Only a bound is known for their speed.
PUBLISHED = {"Stanza": 86.8, "UDPipe 2": 89.9}
PUBLISHED_SPEED = 0.1
LEFT, TOP, WIDTH, HEIGHT = 30, 20, 540, 240


def plot(speeds: Mapping[str, float], processor: str, path: Path) -> None:
    """``speeds`` has each model's ratio to spaCy. Its LAS is the one on its card."""
    cards = {model: ModelFolder.open(model).spec.card for model in speeds}
    scores = {model: card.scores["test, raw text"]["LAS"] for model, card in cards.items()}
    x = Axis.around([PUBLISHED_SPEED, 1, *speeds.values()], LEFT, WIDTH)
    y = Axis.around([*PUBLISHED.values(), *scores.values()], bottom := TOP + HEIGHT, -HEIGHT)
    canvas = Canvas()
    x.draw(canvas, TOP, bottom)
    y.draw(canvas, LEFT, LEFT + WIDTH)
    canvas.text(0, 2, title := "LAS on EWT test, from raw text", anchor="start")
    canvas.text(LEFT + WIDTH / 2, bottom + 30, f"Speed against spaCy, on one core ({processor})")
    canvas.path(Pen(dashes="2 3"), "M", x(1), TOP, "V", bottom)
    canvas.text(x(1), TOP - 8, "spaCy's small model (it has no UD LAS)", FAINT)
    for model, speed in speeds.items():
        canvas.shape("circle", cx=x(speed), cy=y(scores[model]), r=5, fill=SIDE_COLOURS["+"])
        canvas.text(x(speed), y(scores[model]) - 14, f"twinarc {cards[model].name}")
    for name, score in PUBLISHED.items():
        canvas.path(Pen(FAINT), "M", x(PUBLISHED_SPEED) - 4, y(score), "l 9 -5 v 10 z")
        label = f"{name} (published; slower than drawn)"
        canvas.text(x(PUBLISHED_SPEED) + 10, y(score), label, FAINT, anchor="start")
    path.write_text(canvas.to_svg(f"{title}, against speed"), "utf-8")
