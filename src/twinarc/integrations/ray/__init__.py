"""Parsing on a Ray cluster."""

from twinarc.integrations.ray.column import ParseColumn
from twinarc.integrations.ray.local import start_local

__all__ = ["ParseColumn", "start_local"]
