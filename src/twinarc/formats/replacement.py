"""Writing a file under a temporary name, so that it appears whole or not at all.

A writer holds a lock on its temporary file. The system frees the lock however the process ends, so
a later writer can tell which files were left by jobs that were killed, and remove them.
"""

from __future__ import annotations

import os
import platform
import re
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from twinarc.errors import InputError

_PARTIAL = re.compile(r"\.(?P<name>.+)\.twinarc-(?P<host>[0-9a-f]{8})-[0-9a-f]{8}\.partial", re.S)
_NAME_CHARACTERS = 50  # of the output's name, so that the temporary one is never too long
_ENDINGS = re.compile(r"(\.\w+)?(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)
_LARGE_FOLDER = 1_000  # entries; listing it again for each of many outputs would be quadratic
_swept_large_folders: set[Path] = set()
_unfinished: set[Path] = set()  # named here before they are created


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield the name of an empty temporary file that becomes ``path`` if the block succeeds.

    If ``path`` cannot be replaced, the finished file is kept beside it, and the error names it.
    """
    name, path = os.fspath(path), path.resolve()
    _remove_abandoned_files(path)
    with ExitStack() as removal, ExitStack() as lock:
        try:
            temporary = _create_locked_file(path, lock, removal)
        except OSError as error:
            raise InputError(f"cannot write it: {error.strerror}", name) from None
        yield temporary
        if sys.platform == "win32":  # which renames no file that is open
            lock.close()
        _copy_access(path, temporary)
        try:
            temporary.replace(path)
        except OSError as error:
            _unfinished.discard(temporary)
            message = (
                f"cannot replace it ({error.strerror or error}). Is it open in another program? "
                f"The finished result is in {_keep_beside(path, temporary)}"
            )
            raise InputError(message, name) from None


def remove_unfinished_files() -> None:
    """Remove this process's temporary files, before a signal ends it.

    A signal's exception may come between any two steps, so no ``with`` block is sure to see it.
    """
    for temporary in list(_unfinished):
        _remove_if_unfinished(temporary)


def _remove_if_unfinished(temporary: Path) -> None:
    if temporary in _unfinished:
        with suppress(OSError):  # renamed, or never created
            temporary.unlink()
        _unfinished.discard(temporary)


def _create_locked_file(path: Path, lock: ExitStack, removal: ExitStack) -> Path:
    """Create the temporary file. It is private until it gets the access of the one it replaces."""
    mode = 0o600 if path.exists() else 0o666
    while True:
        tag = f"twinarc-{_host()}-{os.urandom(4).hex()}"
        temporary = path.with_name(f".{path.name[:_NAME_CHARACTERS]}.{tag}.partial")
        _unfinished.add(temporary)
        removal.callback(_remove_if_unfinished, temporary)
        descriptor = os.open(temporary, os.O_RDWR | os.O_CREAT | os.O_EXCL, mode)
        lock.callback(os.close, descriptor)
        if sys.platform != "win32":  # where an open file cannot be removed anyway
            import fcntl

            with suppress(OSError):  # a file system with no locks, on which nothing is removed
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        if temporary.exists():  # another job may have removed it just before it was locked
            return temporary


def _remove_abandoned_files(path: Path) -> None:
    """Remove the temporary files that killed jobs left in this output's folder.

    Some clusters' locks are not seen on other machines, so another machine's file is removed only
    if it was for the same output.
    """
    folder = path.parent
    if folder in _swept_large_folders:
        return
    try:
        names = os.listdir(folder)
    except OSError:
        return
    if len(names) > _LARGE_FOLDER:
        _swept_large_folders.add(folder)
    for found in filter(None, map(_PARTIAL.fullmatch, names)):
        if found["host"] == _host() or found["name"] == path.name:
            with suppress(OSError):  # in use, or another user's
                _remove_unless_locked(folder / found[0])


def _remove_unless_locked(file: Path) -> None:
    if sys.platform == "win32":
        file.unlink()
        return
    import fcntl

    with open(os.open(file, os.O_RDWR | os.O_NOFOLLOW | os.O_NONBLOCK), "wb") as stream:
        fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        file.unlink()


def _host() -> str:
    return f"{zlib.crc32(os.fsencode(platform.node())):08x}"


def _copy_access(old: Path, new: Path) -> None:
    """Give the new file the old one's group and mode, as far as the file system has them."""
    with suppress(OSError):
        status = old.stat()
        mode = stat.S_IMODE(status.st_mode)
        if sys.platform != "win32" and new.stat().st_gid != status.st_gid:
            try:
                os.chown(new, -1, status.st_gid)
            except OSError:
                mode &= ~stat.S_IRWXG  # these rights were another group's
        new.chmod(mode)


def _keep_beside(path: Path, temporary: Path) -> str:
    """Rename a finished file to the first free name such as ``words.2.csv``. Say where it is."""
    names = (path.with_name(_ENDINGS.sub(rf".{n}\g<0>", path.name, count=1)) for n in count(2))
    kept = next(name for name in names if not os.path.lexists(name))
    try:
        temporary.rename(kept)
    except OSError:
        return f"{temporary}. Move it before you run twinarc again."
    return f"{kept}."
