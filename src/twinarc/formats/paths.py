"""Checks on the files that a command names, made before any long work."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Iterable
from pathlib import Path

from twinarc.errors import InputError, UsageError
from twinarc.formats.files import STANDARD_STREAM, TextFile


def check_paths(inputs: Iterable[TextFile], out: str) -> None:
    for file in inputs:
        from_stdin = file.path == STANDARD_STREAM
        if not from_stdin and not os.path.exists(file.path):
            advice = "Name a file, or send text to standard input."
            raise InputError(f"no such file. {advice}", file.name)
        status = os.fstat(sys.stdin.fileno()) if from_stdin else os.stat(file.path)
        if _is_file(out, status):
            name = "standard output" if out == STANDARD_STREAM else out
            raise UsageError(f"{name} is also the input, which would be lost. Choose another -o.")
        inside = Path(out).resolve().is_relative_to(Path(file.path).resolve())
        if inside and os.path.isdir(file.path) and os.path.isfile(out):
            raise UsageError(f"{out} is in the input folder, and would be lost. Choose another -o.")


def _is_file(out: str, status: os.stat_result) -> bool:
    if not stat.S_ISREG(status.st_mode):  # a terminal is rightly both
        return False
    if out == STANDARD_STREAM:
        return os.path.samestat(status, os.fstat(1))
    return os.path.exists(out) and os.path.samestat(status, os.stat(out))
