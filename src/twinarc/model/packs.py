"""Finding packs: Python packages that hold a model folder, and no code."""

from __future__ import annotations

import shlex
from importlib.util import find_spec
from pathlib import Path

from twinarc.errors import ModelError

ENTRY_POINT_GROUP = "twinarc.models"
PROJECT_FILE = "pyproject.toml"
PROJECT_PACKS = ("en-large", "multi")
_SOURCES = Path("packs")


def installed_packs() -> dict[str, str]:
    """Each installed pack's Python package, by the name of its model."""
    from importlib.metadata import entry_points  # slow to import

    return {entry.name: entry.module for entry in entry_points(group=ENTRY_POINT_GROUP)}


def pack_folder(package: str) -> Path:
    """Where a pack's package lies. Nothing is imported, so no code of the pack runs."""
    top, *inner = package.split(".")
    spec = find_spec(top)
    if spec is None or not spec.submodule_search_locations:
        raise ModelError(f"the pack's package {package} is missing. Install the pack again.")
    return Path(next(iter(spec.submodule_search_locations)), *inner)


def installable_packs() -> dict[str, str]:
    """The command that installs each pack under ``packs/`` in the working directory, by name."""
    folders = sorted(file.parent for file in _SOURCES.glob(f"*/{PROJECT_FILE}"))
    return {f.name: f"pip install {shlex.quote(f'./{f.as_posix()}')}" for f in folders}


def how_to_install(name: str) -> str:
    """For one of ``PROJECT_PACKS``, from any working directory."""
    return f"run `pip install ./{_SOURCES}/{name}` in twinarc's source folder"
