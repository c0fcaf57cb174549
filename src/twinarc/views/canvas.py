"""SVG shapes. Only presentation attributes are used, so a strict CSP lets them through."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass, field
from typing import NamedTuple

from twinarc.views.diagram import Arc, Side
from twinarc.views.text import escaped, printable

INK, FAINT, PAPER, DOUBT, EXTRA = "#24292f", "#656d76", "#ffffff", "#a85400", "#6f42c1"
CORRECTED = "#1a7f37"
SIDE_COLOURS: dict[Side, str] = {"": INK, "-": "#c0262d", "+": "#0b62c4"}
WORD_SIZE, LABEL_SIZE = 15, 12
MARGIN = 12


class Pen(NamedTuple):
    colour: str = INK
    width: float = 1.1
    dashes: str | None = None

    @classmethod
    def of(cls, arc: Arc) -> Pen:
        if arc.corrected:
            return cls(CORRECTED, 1.9)
        doubtful = arc.doubt is not None
        pen = cls(DOUBT, 1.9, "2 3") if doubtful else cls(EXTRA, 1.1, "6 3") if arc.extra else cls()
        return cls(SIDE_COLOURS[arc.side], 1.9, pen.dashes) if arc.side else pen


def text_width(text: str, size: float) -> float:
    """A generous estimate, since the font is the viewer's."""
    return size * sum(map(_ems, printable(text)))


def _ems(character: str) -> float:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    if unicodedata.east_asian_width(character) in "WF":
        return 1.3 if ord(character) >= 0x1F000 else 1.05
    if character in "MWmw@%…—" or character >= "\u0900":
        return 0.95
    return 0.35 if character in " .,:;'!|ijl" else 0.75 if character.isupper() else 0.62


def element(name: str, content: str = "", /, **attributes: float | str | None) -> str:
    """``content`` is markup. In an attribute's name, ``_`` stands for ``-``."""
    given = "".join(
        f' {key.replace("_", "-")}="{escaped(v) if isinstance(v, str) else round(v, 1)}"'
        for key, v in attributes.items()
        if v is not None
    )
    return f"<{name}{given}>{content}</{name}>" if content else f"<{name}{given}/>"


@dataclass
class Canvas:
    """Grows to hold what is drawn. Text lies over every line."""

    width: float = 0
    height: float = 0
    _shapes: list[str] = field(default_factory=list)
    _texts: list[str] = field(default_factory=list)

    def shape(self, name: str, /, **attributes: float | str | None) -> None:
        self._shapes.append(element(name, **attributes))

    def path(self, pen: Pen, *steps: str | float) -> None:
        d = " ".join(step if isinstance(step, str) else str(round(step, 1)) for step in steps)
        self.shape(
            "path",
            d=d,
            fill="none",
            stroke=pen.colour,
            stroke_width=pen.width,
            stroke_dasharray=pen.dashes,
        )

    def arrowhead(self, x: float, y: float, colour: str, *, up: bool = False) -> None:
        self.shape("path", d=f"M {x:.1f} {y:.1f} l -3.5 {7 if up else -7} h 7 z", fill=colour)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        colour: str = INK,
        size: int = LABEL_SIZE,
        anchor: str = "middle",
        word: str | None = None,
    ) -> None:
        """``y`` is the middle of the line. ``word`` is an id, by which a page can find a word."""
        if text:
            at: dict[str, float | str] = {"x": x, "y": y + size * 0.34, "text_anchor": anchor}
            at |= {"fill": colour, "font_size": size}
            self._texts.append(element("text", escaped(text), **at, data_word=word))
            share = {"start": 1, "middle": 0.5, "end": 0}[anchor]
            self.width = max(self.width, x + share * text_width(text, size))
            self.height = max(self.height, y + size * 0.7)

    def label(self, x: float, y: float, arc: Arc) -> None:
        """An arc's caption, on a patch that hides the lines behind it."""
        if width := text_width(arc.caption, LABEL_SIZE):
            patch = element("rect", x=x - width / 2, y=y - 7, width=width, height=14, fill=PAPER)
            self._texts.append(patch)
            self.text(x, y, arc.caption, Pen.of(arc).colour)

    def append(self, other: Canvas, gap: float = 0) -> None:
        """Put another canvas under all that is here."""
        top = self.height + gap if self.height else 0
        self._shapes.append(element("g", other._markup(), transform=f"translate(0 {top:.0f})"))
        self.width, self.height = max(self.width, other.width), top + other.height

    def to_svg(self, title: str) -> str:
        width, height = (round(size) + 2 * MARGIN for size in (self.width, self.height))
        paper = element("rect", x=-MARGIN, y=-MARGIN, width=width, height=height, fill=PAPER)
        return element(
            "svg",
            f"{element('title', escaped(title))}\n{paper}\n{self._markup()}\n",
            xmlns="http://www.w3.org/2000/svg",
            width=width,
            height=height,
            viewBox=f"{-MARGIN} {-MARGIN} {width} {height}",
            role="img",
            direction="ltr",
            font_family="Helvetica, Arial, sans-serif",
        )

    def _markup(self) -> str:
        return "\n".join([*self._shapes, *self._texts])
