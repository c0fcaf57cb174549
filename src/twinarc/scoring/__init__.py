"""Metrics."""

from twinarc.scoring.conll18 import METRICS, Score, evaluate

__all__ = ["METRICS", "Score", "evaluate"]
