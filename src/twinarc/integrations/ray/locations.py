"""Files on this machine and in object stores, behind one interface.

Stores are reached through ``pyarrow.fs``, as in Ray Data, so the same addresses and credentials
work.
"""

from __future__ import annotations

import hashlib
import io
import os
import posixpath
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from twinarc.errors import InputError, UsageError
from twinarc.formats.files import TextFile, is_address, open_output

_ADDRESS = re.compile(r"(?P<store>[^:]+://[^/?]*)(?P<key>[^?]*)(?P<options>.*)", re.DOTALL)
_PASSWORD = re.compile(r"(?<=://)[^/@]*:[^/@]*@")
_READ_AHEAD = 1 << 23  # each read is a request


@dataclass(frozen=True)
class LocalPath:
    path: Path

    def __str__(self) -> str:
        return str(self.path)

    def __truediv__(self, name: str) -> LocalPath:
        return LocalPath(self.path / name)

    def identity(self) -> str:
        """A string that is equal for any two names of one file."""
        return os.path.realpath(self.path)

    def is_file(self) -> bool:
        return self.path.exists() and not self.path.is_dir()

    def size(self) -> int:
        return self.path.stat().st_size

    def version(self) -> str | None:
        """A string that changes when the contents do, or ``None`` if nothing is there."""
        return checksum(self.path) if self.path.exists() else None

    def names(self) -> set[str]:
        """What is in this folder, if it exists."""
        return set(os.listdir(self.path)) if self.path.is_dir() else set()

    def read(self) -> bytes:
        return self.path.read_bytes()

    def write(self, data: bytes) -> None:
        with self.writing() as path, open_output(path) as stream:
            stream.write(data)

    @contextmanager
    def writing(self) -> Iterator[str]:
        """Yield a local path. What is written there is in this place after the block."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        yield str(self.path)

    def make_folder(self) -> None:
        self.path.mkdir(parents=True, exist_ok=True)

    def remove_folder(self) -> None:
        shutil.rmtree(self.path)


@dataclass(frozen=True)
class StorePath:
    """``s3://bucket/a/b?region=x`` is the key ``a/b`` in the store ``s3://bucket``, with options.

    The methods are those of ``LocalPath``.
    """

    store: str
    key: str
    options: str = ""

    def __str__(self) -> str:
        """The address without options or a password, since it goes into messages and results."""
        return f"{_PASSWORD.sub('', self.store)}/{self.key}".removesuffix("/")

    def __truediv__(self, name: str) -> StorePath:
        return replace(self, key=posixpath.join(self.key, name))

    def identity(self) -> str:
        return str(self)

    def is_file(self) -> bool:
        return bool(self._info().is_file)

    def size(self) -> int:
        return int(self._info().size)

    def version(self) -> str | None:
        """Size and time of writing. A checksum would mean fetching the corpus on every rerun."""
        info = self._info()
        return f"{info.size}-{info.mtime_ns}" if info.is_file else None

    def names(self) -> set[str]:
        return {info.base_name for info in self._listing(recursive=False)}

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read()

    def write(self, data: bytes) -> None:
        with self.writing() as path:
            Path(path).write_bytes(data)

    @contextmanager
    def writing(self) -> Iterator[str]:
        import pyarrow.fs  # type: ignore[import-untyped, unused-ignore]

        # Not streamed: Arrow completes an upload on closing it, even after a failure.
        with tempfile.TemporaryDirectory(prefix="twinarc-") as folder:
            local = os.path.join(folder, posixpath.basename(self.key))
            yield local
            replace(self, key=posixpath.dirname(self.key)).make_folder()
            with self._reaching("write") as (files, path):
                pyarrow.fs.copy_files(local, path, pyarrow.fs.LocalFileSystem(), files)

    def make_folder(self) -> None:
        with self._reaching("write") as (files, path):
            files.create_dir(path)

    def remove_folder(self) -> None:
        with self._reaching("remove") as (files, path):
            files.delete_dir(path)

    def open(self) -> BinaryIO:
        with self._reaching("read") as (files, path):
            return io.BufferedReader(files.open_input_file(path), _READ_AHEAD)

    def files(self) -> list[StorePath]:
        """This file, the files below this folder, or those that ``*`` matches, in order of name."""
        if self.is_file():
            return [self]
        pattern = self.key.split("/") if self.key else []
        depth = next((i for i, part in enumerate(pattern) if "*" in part), len(pattern))
        folder = replace(self, key="/".join(pattern[:depth]))
        with folder._reaching("read") as (_, path):
            found = (info.path for info in folder._listing(recursive=True) if info.is_file)
            below = sorted(each.removeprefix(path).lstrip("/").split("/") for each in found)
        wanted = [
            folder / "/".join(parts)
            for parts in below
            if len(parts) >= len(pattern) - depth
            and all(map(fnmatchcase, parts, pattern[depth:]))
            and not any(part.startswith((".", "_")) for part in parts)  # such as Spark's _SUCCESS
        ]
        if not wanted:
            raise InputError("no such file, and no files below it.", str(self))
        return wanted

    def _info(self) -> Any:
        with self._reaching("read") as (files, path):
            return files.get_file_info(path)

    def _listing(self, *, recursive: bool) -> list[Any]:
        from pyarrow.fs import FileSelector

        with self._reaching("list") as (files, path):
            selector = FileSelector(path, allow_not_found=True, recursive=recursive)
            return list(files.get_file_info(selector))

    @contextmanager
    def _reaching(self, verb: str) -> Iterator[tuple[Any, str]]:
        """Yield the file system and the path in it, and name this place in any failure."""
        try:
            files, root = _file_system(f"{self.store}/{self.options}")
        except (ValueError, OSError, ImportError, NotImplementedError) as error:
            reason = _PASSWORD.sub("", str(error).replace(self.options, ""))
            advice = "Addresses begin with s3://, gs://, abfs:// or hdfs://."
            raise UsageError(f"{self}: cannot open this store. {advice}\n{reason}") from None
        try:
            yield files, posixpath.join(root, self.key).removesuffix("/")
        except OSError as error:
            raise InputError(f"cannot {verb} it: {error}", str(self)) from None


Location: TypeAlias = LocalPath | StorePath


@dataclass(kw_only=True)
class StoredFile(TextFile):
    """An input that is streamed from an object store."""

    location: StorePath

    def open_stored(self) -> BinaryIO:
        return self.location.open()


def locate(name: str) -> Location:
    """The place that a path or an address names."""
    if name.startswith("file:///"):
        return LocalPath(Path(name.removeprefix("file://")))
    if is_address(name) and (match := _ADDRESS.fullmatch(name)):
        return StorePath(match["store"], match["key"].strip("/"), match["options"])
    return LocalPath(Path(name))


def checksum(path: Path) -> str:
    """SHA-256 of a file, or of all the files in a folder."""
    if path.is_dir():
        files = (file for file in sorted(path.rglob("*")) if file.is_file())
        return hashlib.sha256("".join(map(checksum, files)).encode()).hexdigest()
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", str(path)) from None


@cache
def _file_system(address: str) -> tuple[Any, str]:
    from pyarrow.fs import FileSystem

    files, root = FileSystem.from_uri(address)
    return files, root
