"""The files that a command names: listing folders, and checks made before any long work."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from twinarc.errors import InputError, UsageError
from twinarc.formats.datasets import choose_data_files
from twinarc.formats.files import STANDARD_STREAM, TextFile, refuse_address
from twinarc.formats.graph_files import holds_passages

_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx")


def expand_folders(files: Iterable[TextFile], kind: str | None = None) -> list[TextFile]:
    """Replace each folder with the files in it and below it. A folder of UCCA stays whole."""
    found = []
    for file in files:
        is_folder = file.path != STANDARD_STREAM and os.path.isdir(file.path)
        if not is_folder or kind == "ucca-xml" or (kind is None and holds_passages(file.path)):
            found.append(file)
        elif paths := list(_visible_files(Path(file.path))):
            names = [path.relative_to(file.path).as_posix() for path in paths]
            for name, partition in choose_data_files(names, kind, file.name).items():
                path = Path(file.path, name)
                found.append(TextFile(path, file.encoding, file.lenient, True, partition))
        else:
            raise InputError("a folder with no files in it.", file.name)
    return found


def _visible_files(folder: Path) -> Iterator[Path]:
    """In order of name. Links to folders are not followed, since they may form a loop."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")) or path.name.lower() in _SYSTEM_FILES:
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _visible_files(path)
        elif path.is_file() or not path.exists():  # a broken link is reported when it is read
            yield path


def check_paths(inputs: Iterable[TextFile], out: str) -> None:
    """Refuse an input that is missing, and an output that would replace an input."""
    refuse_address(out)
    for file in inputs:
        refuse_address(file.path)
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
