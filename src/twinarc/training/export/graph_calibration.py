"""Fitting the calibration of a graph's edges to dev data, on the networks that will ship."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from twinarc.evaluation.assessment import predicted_graphs
from twinarc.graph import Graph
from twinarc.parser import Parser
from twinarc.scoring.graphs import right_edges
from twinarc.tasks.calibration import Correction
from twinarc.tasks.graphs.confidence import edge_evidence
from twinarc.tasks.table import GraphTask

_MOST_GRAPHS = 2000  # plenty for a dozen numbers


def calibrated_graphs(parser: Parser, name: str, dev: Sequence[Graph]) -> GraphTask:
    """The parser's task, which is not yet calibrated, corrected by which edges were right."""
    task, sample = parser.spec.graph_tasks[name], dev[:: 1 + len(dev) // _MOST_GRAPHS]
    found = predicted_graphs(parser, name, sample, confidence=True)
    outcomes = [
        (*edge_evidence(graph), right_edges(gold, graph))
        for gold, graph in zip(sample, found, strict=True)
        if graph.edges
    ]
    if not outcomes:
        return task
    columns = map(np.concatenate, zip(*outcomes, strict=True))
    return replace(task, calibration=Correction.fit(*columns))
