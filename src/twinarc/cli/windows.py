"""What a Unix shell and a Unix pipe do for a command, and Windows leaves to it."""

from __future__ import annotations

import errno
import glob
import os
import sys
from typing import Any

_FREE_TEXT = ("text", "request")  # the parameters that are never a path


def expand_paths_on_windows(group: Any) -> None:
    """Make the commands expand ``~`` in paths, and wildcards where they take many files.

    Click's own expansion applies to every argument, so it would rewrite ``--text "Why?"``.
    """
    if sys.platform != "win32":
        return
    for command in group.commands.values():
        for parameter in command.params:
            if parameter.name not in _FREE_TEXT and parameter.callback is None:
                parameter.callback = _expand_value


def _expand_value(_context: object, parameter: Any, value: Any) -> Any:
    if not isinstance(value, tuple | list):
        return _expand_home(value)
    paths = map(_expand_home, value)
    if parameter.nargs != -1:
        return list(paths)
    return [match for path in paths for match in _matching_files(path)]


def _expand_home(value: Any) -> Any:
    is_path = isinstance(value, str | os.PathLike)
    return os.path.expanduser(value) if is_path and str(value)[:2] in ("~/", "~\\") else value


def _matching_files(pattern: str) -> list[str]:
    if os.path.exists(pattern):  # a name may hold brackets
        return [pattern]
    return sorted(glob.glob(pattern, recursive=True)) or [pattern]


def is_closed_pipe(error: OSError) -> bool:
    """Whether the reader of our output has gone. Windows reports that as an invalid argument."""
    if sys.platform == "win32" and error.errno == errno.EINVAL:
        return error.filename is None
    return error.errno == errno.EPIPE
