"""A sentence's figure, alone or with its differences from another analysis."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from twinarc.document import Sentence
from twinarc.errors import UsageError
from twinarc.scoring.alignment import Layout, align
from twinarc.views.analyses import chosen_analysis, diagram_of
from twinarc.views.diagram import (
    THRESHOLD,
    UNNAMED,
    Arc,
    Diagram,
    EntityBar,
    Figure,
    Names,
    Place,
    Side,
)


def figure(
    sentences: Sequence[Sentence],
    against: Sequence[Sentence] = (),
    *,
    graph: str | None = None,
    threshold: float = THRESHOLD,
    heading: str = "",
    names: Names = UNNAMED,
) -> Figure:
    """Both sides hold the same text, which is several sentences only where they cut it apart."""
    name = chosen_analysis(sentences[0], graph)
    title = f"{heading}  {' '.join(sentence.text for sentence in sentences)}".lstrip()
    new = diagram_of(sentences, name, threshold)
    if not against:
        return Figure(title, [new])
    old = diagram_of(against, chosen_analysis(against[0], graph), threshold)
    if (old.units is None) != (new.units is None):
        raise UsageError("a graph of units cannot be compared with arcs between words.")
    if new.units is None:
        return Figure(title, [_merged(old, new)], names)
    align(Layout(against), Layout(sentences))  # which refuses another text
    both = [_marked(old, new, "-"), _marked(new, old, "+")]
    return Figure(title, both if any(each.differs for each in both) else [new], names)


def _marked(diagram: Diagram, other: Diagram, side: Side) -> Diagram:
    shared = {None, *(arc.identity for arc in other.arcs)}
    arcs = [arc if arc.identity in shared else replace(arc, side=side) for arc in diagram.arcs]
    return replace(diagram, arcs=arcs)


def _merged(old: Diagram, new: Diagram) -> Diagram:
    """One diagram, in which a word that only one side has gets a place of its own."""
    merged = Diagram()
    moved: tuple[dict[int, int], dict[int, int]] = {}, {}
    for pair in _paired_places(old, new):
        for index, own in zip(pair, moved, strict=True):
            if index is not None:
                own[index] = len(merged.places)
        first, second = pair
        if first is not None and second is not None:
            place = _shared_place(old.places[first], new.places[second])
            merged.retagged |= place.tag not in (old.places[first].tag, new.places[second].tag)
            merged.places.append(place)
        elif first is not None:
            merged.places.append(replace(old.places[first], side="-"))
        elif second is not None:
            merged.places.append(replace(new.places[second], side="+"))

    theirs, ours = _moved_arcs(old, moved[0]), _moved_arcs(new, moved[1])
    merged.arcs += [replace(arc, side="-") for key, arc in theirs.items() if key not in ours]
    for key, arc in ours.items():
        doubt = theirs[key].doubt if key in theirs and arc.doubt is None else arc.doubt
        merged.arcs.append(replace(arc, doubt=doubt, side="" if key in theirs else "+"))
    tokens = {
        token._replace(first=own[token.first], last=own[token.last])
        for diagram, own in zip((old, new), moved, strict=True)
        for token in diagram.multiwords
    }
    merged.multiwords = sorted(tokens)
    old_bars, new_bars = _moved_bars(old, moved[0]), _moved_bars(new, moved[1])
    if not (_knows_entities(old) and _knows_entities(new)):
        old_bars = new_bars
    merged.entities = [bar._replace(side="-") for bar in old_bars if bar not in new_bars]
    merged.entities += [bar if bar in old_bars else bar._replace(side="+") for bar in new_bars]
    return merged


def _knows_entities(diagram: Diagram) -> bool:
    """An analysis that says nothing of entities does not differ in them."""
    return bool(diagram.entities) or any(each.entities_sought for each in diagram.sentences)


def _moved_bars(diagram: Diagram, moved: dict[int, int]) -> list[EntityBar]:
    return [bar._replace(first=moved[bar.first], last=moved[bar.last]) for bar in diagram.entities]


def _shared_place(old: Place, new: Place) -> Place:
    differ = old.tag and new.tag and old.tag != new.tag
    return replace(new, tag=f"-{old.tag} +{new.tag}" if differ else new.tag or old.tag)


def _moved_arcs(diagram: Diagram, moved: dict[int, int]) -> dict[object, Arc]:
    arcs = (
        replace(
            arc, head=None if arc.head is None else moved[arc.head], dependent=moved[arc.dependent]
        )
        for arc in diagram.arcs
    )
    # MRP's releases differ in the case of labels, and its scorer ignores that.
    return {(arc.head, arc.dependent, arc.label.lower()): arc for arc in arcs}


def _paired_places(old: Diagram, new: Diagram) -> Iterator[tuple[int | None, int | None]]:
    """Every place of both, in order, with its counterpart if it has one."""
    olds, news = ([i for i, p in enumerate(d.places) if p.word] for d in (old, new))
    words = align(Layout(old.sentences), Layout(new.sentences))
    pairs = [(olds[first], news[second]) for second, first in words.items()]
    i = j = 0
    for first, second in [*pairs, (len(old.places), len(new.places))]:
        # Empty nodes have no text to align, so they pair where they follow the same word.
        while i < first and j < second and not (old.places[i].word or new.places[j].word):
            yield i, j
            i, j = i + 1, j + 1
        yield from ((index, None) for index in range(i, first))
        yield from ((None, index) for index in range(j, second))
        if first < len(old.places):
            yield first, second
        i, j = first + 1, second + 1
