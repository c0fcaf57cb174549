"""Graph nodes as sets of characters, by which two graphs of one text are compared.

A set is a bit mask over the characters that are not whitespace, so spacing never matters.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import accumulate

from twinarc.graph import Graph, Span

_TRIMMED = frozenset(".?!;,:“\"”‘'’()[]{}")


class Anchors:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._ranks = list(accumulate((not c.isspace() for c in graph.input), initial=0))

    def whole(self, spans: Iterable[Span]) -> int:
        mask = 0
        for start, end in spans:
            mask |= (1 << self._ranks[end]) - (1 << self._ranks[start])
        return mask

    def without_marks(self, spans: Iterable[Span]) -> int:
        """The anchors' characters, less the punctuation at their ends, where tokenisers differ."""
        return self.whole(map(self._trim, spans))

    def _trim(self, span: Span) -> Span:
        (start, end), text = span, self._graph.input
        while start < end and (text[start] in _TRIMMED or text[start].isspace()):
            start += 1
        while start < end and (text[end - 1] in _TRIMMED or text[end - 1].isspace()):
            end -= 1
        return start, end


def yields(graph: Graph, own: Mapping[int, int]) -> dict[int, int]:
    """Each node's mask with those of all nodes under it by primary edges. Cycles do no harm."""
    parents = defaultdict(list)
    for edge in graph.edges:
        if not edge.remote:
            parents[edge.target].append(edge.source)
    masks, waiting = dict(own), list(own)
    while waiting:
        child = waiting.pop()
        for parent in parents[child]:
            if masks[child] & ~masks[parent]:
                masks[parent] |= masks[child]
                waiting.append(parent)
    return masks
