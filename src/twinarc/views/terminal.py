"""Figures as lines of text. Words run downwards, so a sentence of any length or script fits."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.style import Style

from twinarc.views.diagram import Arc, Diagram, EntityBar, Figure, Place, by_head
from twinarc.views.levels import bottom_up, levels
from twinarc.views.text import isolated, printable, shortened

_WIDEST_COLUMN = 24  # a longer cell, such as a URL, pushes only its own line
_UNIT_TEXT = 48
_DEEPEST_INDENT = 40


class _Line(NamedTuple):
    """Its text is printable already."""

    text: str
    arc: Arc | None = None


def figures_text(figures: Iterable[Figure], *, colour: bool = False) -> Iterator[str]:
    """Colour only repeats what the marks say."""
    for number, figure in enumerate(figures):
        title = "  ".join(map(isolated, figure.title.split("  ", 1)))  # a heading, and the text
        lines = [_Line(""), _Line(title)] if number else [_Line(title)]
        for index, diagram in enumerate(figure.diagrams):
            lines += [_Line("")] * bool(index)
            lines += _word_lines(diagram) if diagram.units is None else _unit_lines(diagram)
        lines += (_Line(isolated(meaning), arc) for arc, meaning in figure.legend())
        for text, arc in lines:
            style = Style(color=_colour(arc) if colour and arc else None)
            yield style.render(text.rstrip()) + "\n"


def _colour(arc: Arc) -> str | None:
    if arc.side:
        return "red" if arc.side == "-" else "cyan"
    return "yellow" if arc.doubt is not None else "magenta" if arc.extra else None


def _word_lines(diagram: Diagram) -> Iterator[_Line]:
    """A line for each arc into a word, or for the word alone if it has none."""
    incoming: list[list[Arc | None]] = [[] for _ in diagram.places]
    for each in diagram.arcs:
        incoming[each.dependent].append(each)
    rows = [(place, arc) for place, arcs in enumerate(incoming) for arc in arcs or [None]]
    first_row = {place: row for row, (place, _) in reversed(list(enumerate(rows)))}
    tokens = {token.first: token for token in diagram.multiwords}

    places = [place for place, _ in rows]
    ours = _brackets((bar for bar in diagram.entities if bar.side != "-"), places)
    theirs = _brackets((bar for bar in diagram.entities if bar.side == "-"), places)

    cells = []
    for row, (index, arc) in enumerate(rows):
        place, own = diagram.places[index], first_row[index] == row
        head = "" if arc is None or arc.head is None else _name(diagram.places[arc.head])
        token = ""
        if own and index in tokens:
            ids = printable(f"{place.id}-{diagram.places[tokens[index].last].id}")
            token = f"[{ids} {isolated(tokens[index].form)}]"
        word = [place.id, place.caption, place.tag] if own else ["", "", ""]
        shown = map(isolated, [*word, arc.caption if arc else place.note])
        cells.append([*shown, head, theirs[row], ours[row], token])
    lanes = _lanes([arc for _, arc in rows], first_row)
    for (_, arc), lane, text in zip(rows, lanes, _aligned(cells), strict=True):
        yield _Line(f"{lane} {text}", arc)


def _brackets(bars: Iterable[EntityBar], places: list[int]) -> list[str]:
    """A bracket beside each entity's rows, with its type. ``places`` has each row's place."""
    cells = [""] * len(places)
    for bar in bars:
        start, stop = bisect_left(places, bar.first), bisect_right(places, bar.last)
        cells[start:stop] = ["┐", *"│" * (stop - start - 2), "┘"] if stop - start > 1 else ["]"]
        cells[start] += f" {isolated(bar.caption)}"
    return cells


def _name(place: Place) -> str:
    return f"← {printable(place.id)} {isolated(shortened(place.form, 16))}"


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [min(max(map(cell_len, c)), _WIDEST_COLUMN) for c in zip(*rows, strict=True)]
    for number, *cells in rows:
        padded = (c + " " * (w - cell_len(c)) for c, w in zip(cells, widths[1:], strict=True) if w)
        yield f"{number.rjust(widths[0])} {'  '.join(padded)}"


def _lanes(arcs: Sequence[Arc | None], first_row: dict[int, int]) -> list[str]:
    """Each head has a vertical line, with ● on its own row and ► on its dependents'."""
    outgoing = by_head(arc for arc in arcs if arc)
    targets: dict[int, set[int]] = {head: set() for head in bottom_up(outgoing)}
    for row, arc in enumerate(arcs):
        if arc and arc.head is not None:
            targets[arc.head].add(row)
    reached = [{first_row[head], *rows} for head, rows in targets.items()]
    spans = [range(min(rows), max(rows) + 1) for rows in reached]
    depths = levels(spans)
    width = 2 * max(depths, default=0) + 1
    grid = [[" "] * width for _ in arcs]
    joined = [width] * len(arcs)  # where each row's horizontal line starts
    for (head, rows), span, depth in zip(targets.items(), spans, depths, strict=True):
        x = width - 1 - 2 * depth
        for row in span:
            grid[row][x] = "│"
        for row in rows:
            grid[row][x : x + 2] = "╭►" if row == span[0] else "╰►" if row == span[-1] else "├►"
        grid[first_row[head]][x] = "●"
        for row in (first_row[head], *rows):
            joined[row] = min(joined[row], x + 1)
    crossed = str.maketrans(" │╭├╰", "─┼┬┼┴")
    return [
        "".join(row[:start]) + "".join(row[start:]).translate(crossed)
        for row, start in zip(grid, joined, strict=True)
    ]


def _unit_lines(diagram: Diagram) -> Iterator[_Line]:
    """An outline, in which a remote edge only names its unit."""
    units = diagram.units or range(0)
    outgoing, primary = by_head(diagram.arcs), by_head(a for a in diagram.arcs if not a.extra)
    under = {place: {place} for place in range(len(diagram.places))}
    for unit in bottom_up(primary):
        under[unit] = {place for arc in primary[unit] for place in under.get(arc.dependent, ())}

    def words(node: int) -> str:
        own = sorted(under.get(node, ()))
        gaps = ("… " * (i > own[0] and i - 1 not in under[node]) for i in own)
        forms = (gap + diagram.places[i].form for gap, i in zip(gaps, own, strict=True))
        return " ".join(forms)

    def children(node: int) -> list[Arc]:
        arcs = [arc for arc in outgoing.get(node, ()) if arc.label or arc.identity]
        return sorted(arcs, key=lambda a: (a.extra, min(under.get(a.dependent) or [0])))

    attached = {arc.dependent for arcs in primary.values() for arc in arcs}
    seen: set[int] = set()
    # After the tops come the units of any cycle, which no top reaches.
    for top in [*sorted(units, key=attached.__contains__), *sorted(under.keys() - attached)]:
        waiting = [] if top in seen else [(Arc(None, top, "●"), "", "")]
        while waiting:
            arc, branch, indent = waiting.pop()
            node, text = arc.dependent, words(arc.dependent)
            inner = [] if arc.extra or node in seen else children(node)
            seen.update([] if arc.extra else [node])
            short = isolated(shortened(text, _UNIT_TEXT))
            shown = f"[{short}]" if inner or arc.extra else isolated(text)
            yield _Line(f"{branch}{isolated(arc.caption)}  {shown}", arc)
            indent = indent[: 3 * _DEEPEST_INDENT]
            for number, child in enumerate(reversed(inner)):
                corner, rest = ("├", "│  ") if number else ("╰", "   ")
                line = "┄ " if child.extra else "─ "
                waiting.append((child, indent + corner + line, indent + rest))
