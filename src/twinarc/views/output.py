"""Writing figures to a terminal or a file, as text, SVG or a web page."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, TypeAlias

from twinarc.errors import UsageError
from twinarc.formats.files import STANDARD_STREAM, extension, write_text
from twinarc.views.diagram import Figure
from twinarc.views.pages import figures_html, figures_svg

Medium: TypeAlias = Literal["text", "svg", "html"]

_MEDIA: dict[str, Medium] = {
    "": "text", ".txt": "text", ".svg": "svg", ".html": "html", ".htm": "html",
}  # fmt: skip


def medium_of(out: str) -> Medium:
    if extension(out) not in _MEDIA:
        raise UsageError(f"cannot tell what to write to {out}. Name it *.svg, *.html or *.txt.")
    return _MEDIA[extension(out)]


def write_figures(figures: Iterable[Figure], title: str, medium: Medium, out: str) -> None:
    if medium != "text":
        write_text((figures_svg if medium == "svg" else figures_html)(figures, title), out)
        return
    from rich.console import Console

    from twinarc.views.terminal import figures_text

    console = Console()
    colour = out == STANDARD_STREAM and bool(console.color_system) and not console.no_color
    write_text(figures_text(figures, colour=colour), out)
