"""The ``twinarc`` command."""

from twinarc.cli.main import app, main, run

__all__ = ["app", "main", "run"]
