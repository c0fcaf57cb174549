"""Stacking lines so that none lies on another."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from twinarc.views.diagram import Arc


def levels(spans: Sequence[range]) -> list[int]:
    """From 1: each span is dropped, in turn, on the earlier ones that it overlaps."""
    skyline = [0] * max((span.stop for span in spans), default=0)
    found = []
    for span in spans:
        found.append(max(skyline[span.start : span.stop], default=0) + 1)
        skyline[span.start : span.stop] = [found[-1]] * len(span)
    return found


def bottom_up(outgoing: Mapping[int, Iterable[Arc]]) -> list[int]:
    """The heads, each after its dependents, except where a cycle forbids it."""
    order, seen = [], set()
    waiting = [(head, False) for head in sorted(outgoing, reverse=True)]
    while waiting:
        head, finished = waiting.pop()
        if finished:
            order.append(head)
        elif head in outgoing and head not in seen:
            seen.add(head)
            waiting += [(head, True), *((arc.dependent, False) for arc in outgoing[head])]
    return order
