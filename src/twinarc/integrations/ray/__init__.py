"""Parsing on a Ray cluster."""

from twinarc.integrations.ray.column import ParseColumn, start_local

__all__ = ["ParseColumn", "start_local"]
