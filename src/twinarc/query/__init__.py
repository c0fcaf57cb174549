"""Search in trees and graphs, with requests in the syntax of Grew."""

from twinarc.query.query import Match, Query
from twinarc.query.sources import search

__all__ = ["Match", "Query", "search"]
