"""The prepositions that words select, counted in DM graphs.

DM makes a node of a preposition that modifies, and none of one that only marks an argument. There
the head points straight at the noun, and its frame names the preposition, as in ``v_on:e-i-p``.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import TypeAlias

from psd_lexicon import PREPOSITIONS

from twinarc.graph import Graph

Valency: TypeAlias = frozenset[tuple[str, str, str]]  # UPOS, lemma and preposition
_PARTICLES = ("up", "down", "out", "off", "along", "over")  # frames name these in the same way
_UPOS = {"v": "VERB", "n": "NOUN", "a": "ADJ"}


def count_valency(graphs: Iterable[Graph]) -> Valency:
    """The prepositions that mark a word's argument more often than they modify it."""
    lead = Counter[tuple[str, str, str]]()
    for graph in graphs:
        nodes = {node.id: node for node in graph.nodes}
        for edge in graph.edges:
            source, target = nodes[edge.source], nodes[edge.target]
            kind, sense = _frame(source.properties)
            if kind == "p" and edge.label == "ARG1":
                if upos := _UPOS.get(_frame(target.properties)[0]):
                    lead[upos, target.label or "", source.label or ""] -= 1
            elif kind in _UPOS and sense in PREPOSITIONS and edge.label in ("ARG1", "ARG2", "ARG3"):
                between = graph.input[source.anchors[0][1] : target.anchors[0][0]].split()
                if sense in between and sense not in _PARTICLES:
                    lead[_UPOS[kind], source.label or "", sense] += 1
    return frozenset(key for key, count in lead.items() if count > 0)


def _frame(properties: dict[str, object]) -> tuple[str, str]:
    """The class and the sense of a frame such as ``v_on:e-i-p``."""
    kind, _, sense = str(properties.get("frame", "")).partition(":")[0].partition("_")
    return kind, sense.partition("-")[0]
