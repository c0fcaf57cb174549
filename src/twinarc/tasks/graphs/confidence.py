"""Calibrating the confidence of a graph's edges, from the networks' chances and the graph."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from math import log
from typing import Self

import numpy as np
from msgspec.structs import replace

from twinarc.arrays import Floats
from twinarc.frameworks import UNITS
from twinarc.graph import Edge, Graph
from twinarc.tasks.base import BaseTask, Options
from twinarc.tasks.calibration import Correction

_PLACES = 4
_LEAST = 10.0**-_PLACES


class CalibratedTask(BaseTask, frozen=True, dict=True, kw_only=True):
    """A graph task whose edges can say how likely they are to be right."""

    calibration: Correction = Correction()

    def extended(self, learned: Self) -> Self:
        """Further training changes the chances, so export fits the calibration afresh."""
        return replace(super().extended(learned), calibration=Correction())

    def settle_confidence(self, graph: Graph, options: Options) -> None:
        """Correct the networks' chances, which the edges hold, or remove them if unwanted."""
        if not (options.confidence and graph.edges):
            for edge in graph.edges:
                edge.confidence = None
            return
        for edge, chance in zip(graph.edges, self.calibration(*edge_evidence(graph)), strict=True):
            edge.confidence = round(float(chance), _PLACES)


def edge_evidence(graph: Graph) -> tuple[Floats, Floats]:
    """The chances, and ``[edge, feature]``. Saved models depend on these exact features."""
    chances = np.array([_chance(edge) for edge in graph.edges])
    whole = [1, log(len(graph.nodes)), 1 - chances.mean()]
    own = _unit_features(graph) if graph.kind is UNITS else _word_features(graph)
    rows = np.array([[*whole, *features] for features in own])
    return chances, np.column_stack([rows, np.log(chances / (1 - chances))])


def _chance(edge: Edge) -> float:
    assert edge.confidence is not None
    return min(max(edge.confidence, _LEAST), 1 - _LEAST)


def _word_features(graph: Graph) -> Iterator[list[float]]:
    """An edge's length, and the doubt at each of its ends, since errors come together."""
    touching = defaultdict(list)
    for edge in graph.edges:
        touching[edge.source].append(edge)
        touching[edge.target].append(edge)
    for edge in graph.edges:
        doubts = [
            max((1 - _chance(other) for other in touching[end] if other is not edge), default=0)
            for end in (edge.source, edge.target)
        ]
        yield [log(abs(edge.source - edge.target)), *doubts]


def _unit_features(graph: Graph) -> Iterator[list[float]]:
    """An edge is right only if its child has the right words, so the doubt within it counts."""
    children: dict[int, list[Edge]] = defaultdict(list)
    for edge in graph.edges:
        if not edge.remote:
            children[edge.source].append(edge)
    units = list(graph.tops)
    for unit in units:
        units += dict.fromkeys(edge.target for edge in children[unit])
    size, surprise, beside = dict[int, int](), dict[int, float](), dict[int, float]()
    for unit in reversed(units):
        below = {edge.target: edge for edge in children[unit]}
        size[unit] = 1 + sum(size[child] for child in below)
        surprise[unit] = sum(surprise[child] - log(_chance(edge)) for child, edge in below.items())
        beside[unit] = sum(1 - _chance(edge) for edge in below.values())
    for edge in graph.edges:
        child, doubt = edge.target, (1 - _chance(edge)) * (not edge.remote)
        shape = [log(size[child]), size[child] == 1, edge.remote, edge.label == "U"]
        yield [*shape, log(1 + surprise[child]), beside[child], beside[edge.source] - doubt]
