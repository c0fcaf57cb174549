"""The ``twinarc`` command."""

from twinarc.cli.main import app, main

__all__ = ["app", "main"]
