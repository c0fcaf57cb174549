"""Checks on the files that a command names, made before any long work."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable

from twinarc.errors import InputError, UsageError
from twinarc.formats.files import STANDARD_STREAM, TextFile


def check_paths(inputs: Iterable[TextFile], out: str) -> None:
    for file in inputs:
        from_stdin = file.path == STANDARD_STREAM
        if not from_stdin and not os.path.exists(file.path):
            advice = "Name a file, or send text to standard input."
            raise InputError(f"no such file. {advice}", file.name)
        status = os.fstat(sys.stdin.fileno()) if from_stdin else os.stat(file.path)
        if os.path.isfile(out) and os.path.samestat(status, os.stat(out)):
            raise UsageError(f"{out} is also the input, which would be lost. Choose another -o.")
