"""The index and the filter on a page of figures. They need no script, which the page forbids."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from twinarc.views.canvas import element
from twinarc.views.diagram import Figure
from twinarc.views.text import escaped, shortened


class FigureIndex:
    """Collects the figures' titles, and the kinds of difference that each has."""

    def __init__(self) -> None:
        self._items: list[str] = []
        self._counts = Counter[str]()
        self._classes: dict[str, str] = {}  # a label need not be a valid name in CSS

    def add(self, drawn: Figure) -> dict[str, str]:
        """Returns the attributes that the figure's element must have."""
        kinds = sorted(set(_differences(drawn)))
        self._counts.update(kinds)
        names = (self._classes.setdefault(kind, f"k{len(self._classes)}") for kind in kinds)
        id, classes = f"f{len(self._items) + 1}", {"class": " ".join(["entry", *names])}
        heading, _, text = drawn.title.partition("  ")  # a long id must leave room for the text
        name = f"{shortened(heading, 20)} {shortened(text, 70)}"
        link = element("a", escaped(name), href=f"#{id}")
        note = element("small", escaped(", ".join(kinds))) if kinds else ""
        self._items.append(element("li", f"{link} {note}", **classes))
        return {"id": id, **classes}

    def html(self) -> Iterator[str]:
        if len(self._items) < 2:
            return
        if self._counts:
            yield from self._filter()
        summary = element("summary", f"Index of {len(self._items):,} sentences")
        items = element("ul", "\n".join(self._items))
        yield element("nav", element("details", summary + items, open=""))

    def _filter(self) -> Iterator[str]:
        options = [element("option", "anything")] + [
            element("option", escaped(f"{kind} ({count:,})"), value=self._classes[kind])
            for kind, count in self._counts.most_common()
        ]
        yield element(
            "label", "Show sentences that differ in " + element("select", "".join(options))
        )
        rules = (
            f"body:has([value={name}]:checked) .entry:not(.{name}) {{ display: none }}"
            for name in self._classes.values()
        )
        yield element("style", "\n".join(rules))


def _differences(drawn: Figure) -> Iterator[str]:
    for diagram in drawn.diagrams:
        yield from (arc.label for arc in diagram.arcs if arc.side and arc.label)
        if diagram.retagged:
            yield "POS tags"
        if any(bar.side for bar in diagram.entities):
            yield "entities"
        if any(place.side for place in diagram.places):
            yield "words"
