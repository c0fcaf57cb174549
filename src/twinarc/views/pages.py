"""Figures as SVG files, web pages and notebook cells."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from twinarc.document import Sentence
from twinarc.views.analyses import TREE
from twinarc.views.arc_drawing import draw_arcs
from twinarc.views.canvas import FAINT, INK, LABEL_SIZE, Canvas, Pen, element, text_width
from twinarc.views.diagram import THRESHOLD, Figure
from twinarc.views.figure_index import FigureIndex
from twinarc.views.figures import figure
from twinarc.views.text import escaped, shortened
from twinarc.views.unit_drawing import draw_units

NOTEBOOK_SENTENCES = 20
_STYLE = f"""
body {{ font: 15px/1.45 Helvetica, Arial, sans-serif; color: {INK}; background: #fff; margin: 2em }}
h1 {{ font-size: 1.4em }}
h2 {{ font-size: 1.15em; margin: 2em 0 .5em }}
figure {{ margin: 0; padding: 1em 0; border-top: 1px solid #d8dee4 }}
figcaption {{ color: {FAINT}; white-space: pre-wrap; overflow-wrap: anywhere }}
section {{ display: flex; flex-wrap: wrap; gap: 1em 3em; align-items: start; overflow-x: auto }}
h3 {{ font-size: 1em; margin: 1.2em 0 .2em }}
small {{ color: {FAINT} }}
nav ul {{ max-height: 40vh; overflow-y: auto; padding-left: 1.2em }}
nav, select {{ margin: .5em 0; font: inherit }}
table {{ border-collapse: collapse; font-variant-numeric: tabular-nums }}
th, td {{ padding: .15em .7em; text-align: right; border-bottom: 1px solid #d8dee4 }}
th:first-child, td:first-child {{ text-align: left }}
"""


def svg(
    sentence: Sentence,
    *,
    graph: str | None = None,
    threshold: float = THRESHOLD,
    against: Sentence | None = None,
) -> str:
    """Draw a sentence as standalone SVG, with no script, style or outside resource.

    ``graph`` is ``"ud"`` for the tree, ``"enhanced"`` for DEPS, or a name in ``sentence.graphs``;
    the default is the tree or, without one, the first graph. Arcs whose confidence is below
    ``threshold`` are marked ``?``. With ``against``, another analysis of the same text, what only
    that has is marked ``-``, and what only ``sentence`` has ``+``.
    """
    return figure_svg(
        figure([sentence], [against] if against else [], graph=graph, threshold=threshold)
    )


def figure_svg(drawn: Figure) -> str:
    return _canvas(drawn).to_svg(drawn.title)


def notebook_html(sentences: Sequence[Sentence]) -> str:
    """The first few sentences, each with every analysis that it has."""
    parts = []
    for sentence in sentences[:NOTEBOOK_SENTENCES]:
        has_tree = any(word.head is not None for word in sentence.words)
        for name in (
            [TREE, *sentence.graphs] if has_tree or not sentence.graphs else sentence.graphs
        ):
            # Notebooks shrink a picture to its box, which would make a long sentence illegible.
            drawing = f'<div style="width: max-content">{svg(sentence, graph=name)}</div>'
            parts.append(f'<div style="overflow-x: auto">{drawing}</div>')
    if len(sentences) > NOTEBOOK_SENTENCES:
        parts.append(f"<p>The first {NOTEBOOK_SENTENCES} of {len(sentences):,} sentences.</p>")
    return "\n".join(parts) or "<p>No sentences.</p>"


def figures_svg(figures: Iterable[Figure], title: str) -> Iterator[str]:
    """One picture, with the figures one under another."""
    sheet = Canvas()
    for each in figures:
        heading = Canvas()
        heading.text(0, 8, shortened(each.title, 100), FAINT, anchor="start")
        sheet.append(heading, 28)
        sheet.append(_canvas(each), 8)
    yield sheet.to_svg(title) + "\n"


def figures_html(figures: Iterable[Figure], title: str) -> Iterator[str]:
    """A page of figures. Several get an index, and differences a filter by relation."""
    index = FigureIndex()
    parts = [
        element(
            "figure",
            f"<figcaption>{escaped(each.title)}</figcaption>\n"
            f"<section><div>{figure_svg(each)}</div></section>",
            **index.add(each),
        )
        for each in figures
    ]
    return page(title, [*index.html(), *parts])


def page(title: str, parts: Iterable[str]) -> Iterator[str]:
    """A self-contained page around parts that are already markup."""
    yield (
        '<!doctype html>\n<html>\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width">\n'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        f"<title>{escaped(title)}</title>\n<style>{_STYLE}</style>\n</head>\n"
        f"<body>\n<h1>{escaped(title)}</h1>\n"
    )
    yield from (part + "\n" for part in parts)
    yield "</body>\n</html>\n"


def _canvas(drawn: Figure) -> Canvas:
    canvas, legend = Canvas(), Canvas()
    for diagram in drawn.diagrams:
        shown = diagram.mirrored() if diagram.right_to_left else diagram
        canvas.append(draw_arcs(shown) if shown.units is None else draw_units(shown), 16)
    x = 0.0
    for arc, meaning in drawn.legend():
        legend.path(Pen.of(arc), "M", x, 8, "h 22")
        legend.text(x + 28, 8, meaning, Pen.of(arc).colour, anchor="start")
        x += 44 + text_width(meaning, LABEL_SIZE)
    if x:
        canvas.append(legend, 10)
    return canvas
