"""Metrics for trees and for graphs."""

from twinarc.scoring.conll18 import ENHANCED_METRICS, METRICS, evaluate
from twinarc.scoring.graphs import GRAPH_METRICS, evaluate_graphs
from twinarc.scoring.score import Score

__all__ = ["ENHANCED_METRICS", "GRAPH_METRICS", "METRICS", "Score", "evaluate", "evaluate_graphs"]
