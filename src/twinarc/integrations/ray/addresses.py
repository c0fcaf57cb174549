"""Telling a cluster's address from the name of a file that is missing."""

from __future__ import annotations

import os
import re

from twinarc.errors import InputError, UsageError
from twinarc.formats.files import TextFile, extension
from twinarc.formats.inputs import file_kind

_SCHEME = "tcp://"
_RAY_PORT = "6379"
_HOST_AND_PORT = re.compile(r"(?P<host>[\w.-]+|\[[\da-fA-F:]+\]):(?P<port>[0-9]{1,5})")
_PLAINLY_A_HOST = re.compile(r"localhost|\[.*\]|[0-9]{1,3}(\.[0-9]{1,3}){3}")


def cluster_address(argument: str) -> str | None:
    """The address, as Ray takes it, that an argument stands for, or ``None`` for a file's name.

    ``NAME:NUMBER`` may be either, and looking a file's name up as a host would send it away.
    """
    if argument == "auto":
        return argument
    if argument.startswith("ray://"):
        raise UsageError("--ray does not work over ray://. Run on a node, with HOST:PORT.")
    if not (match := _HOST_AND_PORT.fullmatch(argument.removeprefix(_SCHEME))):
        return None
    if argument.startswith(_SCHEME) or _PLAINLY_A_HOST.fullmatch(match["host"]):
        return match[0]
    if match["port"] == _RAY_PORT and not _is_file_name(match["host"]):
        return match[0]
    raise InputError(f"no such file. If it is a cluster, write {_SCHEME}{argument}.", argument)


def _is_file_name(name: str) -> bool:
    is_readable = extension(name) == ".txt" or file_kind(TextFile(name), None) != "text"
    return is_readable or os.path.exists(name)
