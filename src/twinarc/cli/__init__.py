"""The ``twinarc`` command."""

from twinarc.cli.main import main, run

__all__ = ["main", "run"]
