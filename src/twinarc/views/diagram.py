"""What a drawing shows, whatever its medium: places, and the arcs between them."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, TypeAlias

from twinarc.document import Sentence, Word

Side: TypeAlias = Literal["", "-", "+"]  # as in a diff: in both, only the first, only the second
Names: TypeAlias = tuple[str, str]

THRESHOLD = 0.8
UNNAMED: Names = ("the other analysis", "this analysis")
_DIRECTIONS = {"L": 1, "R": -1, "AL": -1}


@dataclass(frozen=True, slots=True)
class Place:
    """A word or, without ``word``, an empty node or implicit unit."""

    id: str
    form: str
    tag: str = ""
    note: str = ""
    side: Side = ""
    word: Word | None = None

    @property
    def caption(self) -> str:
        return f"{self.side} {self.form}".lstrip()


@dataclass(frozen=True, slots=True)
class Arc:
    """From ``head``, which is ``None`` for the root, to ``dependent``.

    ``doubt`` is a confidence below the threshold. ``extra`` marks remote edges, and enhanced ones
    that the tree lacks. Two analyses share an edge between units if its ``identity`` is in both.
    """

    head: int | None
    dependent: int
    label: str
    doubt: float | None = None
    extra: bool = False
    side: Side = ""
    identity: Hashable = None
    corrected: bool = False

    @property
    def caption(self) -> str:
        """The label with every mark, so that none rests on colour."""
        doubt = "" if self.doubt is None else f" ?{self.doubt:.2f}"
        return f"{self.side} {self.label}{'*' * self.extra}{doubt}{' ✓' * self.corrected}".lstrip()


class Multiword(NamedTuple):
    first: int
    last: int
    form: str


class EntityBar(NamedTuple):
    """An entity, from the place of its first word to that of its last."""

    first: int
    last: int
    label: str
    side: Side = ""
    corrected: bool = False

    @property
    def caption(self) -> str:
        return f"{self.side} {self.label}{' ✓' * self.corrected}".lstrip()


@dataclass(slots=True)
class Diagram:
    """Arcs name places by index. UCCA's ``units`` are numbered on from the last place."""

    places: list[Place] = field(default_factory=list)
    arcs: list[Arc] = field(default_factory=list)
    multiwords: list[Multiword] = field(default_factory=list)
    units: range | None = None
    sentences: list[Sentence] = field(default_factory=list)
    retagged: bool = False
    entities: list[EntityBar] = field(default_factory=list)

    @property
    def differs(self) -> bool:
        marked: list[Arc | Place | EntityBar] = [*self.arcs, *self.places, *self.entities]
        return self.retagged or any(each.side for each in marked)

    @property
    def right_to_left(self) -> bool:
        """Whether more of the words are in scripts such as Arabic and Hebrew than in others."""
        return sum(_direction(place.form) for place in self.places if place.word) < 0

    def mirrored(self) -> Diagram:
        """The same diagram with its places in the opposite order."""
        last = len(self.places) - 1

        def moved(index: int) -> int:
            return last - index if index <= last else index

        arcs = [
            replace(a, head=None if a.head is None else moved(a.head), dependent=moved(a.dependent))
            for a in self.arcs
        ]
        tokens = [Multiword(moved(t.last), moved(t.first), t.form) for t in self.multiwords]
        bars = [bar._replace(first=moved(bar.last), last=moved(bar.first)) for bar in self.entities]
        return replace(self, places=self.places[::-1], arcs=arcs, multiwords=tokens, entities=bars)


def _direction(form: str) -> int:
    """By the first letter: 1 for left to right, -1 for right to left, and 0 without one."""
    found = (_DIRECTIONS.get(unicodedata.bidirectional(character)) for character in form)
    return next(filter(None, found), 0)


@dataclass(frozen=True, slots=True)
class Figure:
    """One sentence: a diagram or, where two analyses cannot share one, a diagram of each."""

    title: str
    diagrams: list[Diagram]
    names: Names = UNNAMED

    @property
    def differs(self) -> bool:
        return any(diagram.differs for diagram in self.diagrams)

    def legend(self) -> Iterator[tuple[Arc, str]]:
        """Each mark that occurs: an arc that has it, and its meaning."""
        if self.differs:
            yield Arc(None, 0, "", side="-"), f"- only in {self.names[0]}"
            yield Arc(None, 0, "", side="+"), f"+ only in {self.names[1]}"
        arcs = [arc for diagram in self.diagrams for arc in diagram.arcs]
        if any(arc.doubt is not None for arc in arcs):
            yield Arc(None, 0, "", doubt=0), "? doubtful, with its confidence"
        if any(arc.corrected for arc in arcs):
            yield Arc(None, 0, "", corrected=True), "✓ corrected"
        if any(arc.extra for arc in arcs):
            meaning = "not in the tree" if self.diagrams[0].units is None else "remote"
            yield Arc(None, 0, "", extra=True), f"* {meaning}"


def by_head(arcs: Iterable[Arc]) -> dict[int, list[Arc]]:
    found = defaultdict(list)
    for arc in arcs:
        if arc.head is not None:
            found[arc.head].append(arc)
    return dict(found)
