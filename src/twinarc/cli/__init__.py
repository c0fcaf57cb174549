"""The ``twinarc`` command."""

import typer

from twinarc.cli.main import application, main, run

__all__ = ["app", "main", "run"]

app: typer.Typer


def __getattr__(name: str) -> typer.Typer:
    """``app`` has every command, so it is built only for a caller that asks for it."""
    if name != "app":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = built = application()
    return built
