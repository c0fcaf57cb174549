"""Opening what users name: files, gzipped files and the standard streams."""

from __future__ import annotations

import gzip
import io
import os
import re
import shutil
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, TextIO, TypeAlias, cast

from twinarc.errors import InputError, UsageError
from twinarc.formats.limits import LINE_CHARACTERS

StrPath: TypeAlias = str | os.PathLike[str]

STANDARD_STREAM = "-"
LINE_BREAKS = ("\n", "\r")
_BLOCK = 1 << 16
_UNDECODED = re.compile("[\udc80-\udcff]")
_WIDE = "The file looks like UTF-16: save it as UTF-8, or use --encoding"
_SIGNATURES = {
    "\udcff\udcfe|\udcfe\udcff|ÿþ|þÿ": f"{_WIDE} utf-16.",
    "([^\0]\0){3}": f"{_WIDE} utf-16-le.",
    "(\0[^\0]){3}": f"{_WIDE} utf-16-be.",
    "\x1f\udc8b": "The data looks gzipped: unpack it, or give the file a name ending in .gz.",
    "ï»¿": "The file starts with UTF-8's byte-order mark: leave out --encoding, or save it anew.",
}


def extension(path: StrPath) -> str:
    """The lower-case extension, looking through ``.gz``."""
    return Path(os.fspath(path).lower().removesuffix(".gz")).suffix.replace(".tgz", ".tar")


def is_gzipped(path: StrPath) -> bool:
    return os.fspath(path).lower().endswith((".gz", ".tgz"))


def _blocks(text: TextIO) -> Iterator[str]:
    block = text.readline(_BLOCK)
    while block:
        following = None
        # The size limit may fall between the two halves of "\r\n".
        if len(block) == _BLOCK and block[-1] == "\r":
            following = text.readline(_BLOCK)
            if following == "\n":
                block, following = block + following, None
        yield block
        block = text.readline(_BLOCK) if following is None else following


def string_blocks(text: str) -> Iterator[str]:
    """The blocks that a file holding this text would give."""
    return _blocks(io.StringIO(text, newline=""))


def whole_lines(blocks: Iterable[str], source: str | None = None) -> Iterator[str]:
    """Join the parts of long lines. Each line keeps its line break."""
    parts: list[str] = []
    number = 1
    for block in blocks:
        parts.append(block)
        if block.endswith(LINE_BREAKS):
            yield "".join(parts)
            parts.clear()
            number += 1
        elif len(parts) * _BLOCK > LINE_CHARACTERS + _BLOCK:
            message = f"a line over the limit of {LINE_CHARACTERS:,} characters."
            raise InputError(f"{message} For running text, use --input text.", source, number)
    if parts:
        yield "".join(parts)


@dataclass
class TextFile:
    """A file, or ``-`` for standard input, that is read once as a stream.

    Where ``lenient``, bytes that do not decode come through, for ``undecoded`` to find.
    """

    path: StrPath
    encoding: str = "utf-8"
    lenient: bool = False
    bytes_read: int = field(default=0, init=False)
    _line: int = field(default=1, init=False, repr=False)

    @property
    def name(self) -> str:
        return "<stdin>" if self.path == STANDARD_STREAM else os.fspath(self.path)

    def blocks(self) -> Iterator[str]:
        """The text exactly as given, a line at a time; a very long line comes in parts."""
        with self._open() as (raw, data):
            try:
                text = io.TextIOWrapper(data, self.encoding, "surrogateescape", newline="")
            except LookupError:
                raise UsageError(f"{self.encoding!r} is not a known text encoding.") from None
            seekable = raw.seekable()
            try:
                for count, block in enumerate(_blocks(text)):
                    if not count and (advice := _other_signature(block)):
                        raise InputError(f"not {self.encoding.upper()}. {advice}", self.name, 1)
                    if not self.lenient and (message := undecoded(block, self.encoding)):
                        raise InputError(message, self.name, self._line)
                    if seekable and count % 16 == 0:
                        self.bytes_read = raw.tell()
                    yield block if count else block.removeprefix("\ufeff")
                    self._line += block.endswith(LINE_BREAKS)
                self.bytes_read = raw.tell() if seekable else 0
            except UnicodeError as error:
                message = f"not {self.encoding} text: {error}"
                raise InputError(message, self.name, self._line) from None
            finally:
                if not text.closed:  # as it may be when Python exits
                    text.detach()

    def lines(self) -> Iterator[str]:
        return whole_lines(self.blocks(), self.name)

    def data(self) -> bytes:
        """All the bytes, unpacked but not decoded."""
        with self._open() as (_, data):
            return data.read()

    @contextmanager
    def _open(self) -> Iterator[tuple[BinaryIO, BinaryIO]]:
        """The stream as stored, and unpacked."""
        self._line = 1
        try:
            with ExitStack() as stack:
                if self.path == STANDARD_STREAM:
                    raw = sys.stdin.buffer
                else:
                    raw = stack.enter_context(open(self.path, "rb"))
                data = stack.enter_context(gzip.open(raw)) if is_gzipped(self.path) else raw
                yield raw, cast(BinaryIO, data)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            message = f"not a whole gzip file ({error}). Fetch it again, or rename it."
            raise InputError(message, self.name, self._line) from None
        except OSError as error:
            raise InputError(f"cannot read it: {error.strerror}", self.name) from None


def undecoded(text: str, encoding: str) -> str | None:
    """What to say of text in which some bytes did not decode."""
    if not (found := _UNDECODED.search(text)):
        return None
    return (
        f"byte 0x{ord(found[0]) - 0xDC00:02X} is not {encoding.upper()}. Save the file as UTF-8, "
        "or name its encoding, such as --encoding cp1252."
    )


def _other_signature(start: str) -> str | None:
    """Nothing of such a file could be saved by reading on."""
    return next((advice for sign, advice in _SIGNATURES.items() if re.match(sign, start)), None)


@dataclass(kw_only=True)
class OpenedFile(TextFile):
    """Text that is already at hand or being read, since a pipe cannot be opened twice."""

    opened: Iterator[str]

    def blocks(self) -> Iterator[str]:
        return self.opened

    def data(self) -> bytes:
        return "".join(self.opened).encode(self.encoding)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary name that becomes ``path`` only if the block succeeds."""
    path = path.resolve()
    temporary = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield temporary
        if path.exists():
            shutil.copymode(path, temporary)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def open_output(path: StrPath) -> Iterator[BinaryIO]:
    """Open a file that appears whole or not at all, or ``-`` for standard output."""
    # Replacing what /dev/stdout points to would destroy a file that is being appended to.
    if path in (STANDARD_STREAM, "/dev/stdout", "/dev/fd/1"):
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    target = Path(path)
    with ExitStack() as stack:
        # A device or a pipe cannot be replaced, only written to.
        if target.is_file() or not target.exists():
            target = stack.enter_context(replacing(target))
        try:
            stream: BinaryIO = stack.enter_context(target.open("wb"))
        except OSError as error:
            raise InputError(f"cannot write it: {error.strerror}", os.fspath(path)) from None
        if is_gzipped(path):
            stream = cast(BinaryIO, stack.enter_context(gzip.GzipFile("", "wb", 6, stream, 0)))
        yield stream


def write_text(parts: Iterable[str], path: StrPath = STANDARD_STREAM) -> None:
    """Always in UTF-8, whatever the locale."""
    try:
        with open_output(path) as stream:
            for part in parts:
                stream.write(part.encode())
    except OSError as error:
        if path != STANDARD_STREAM:
            error.filename = error.filename or os.fspath(path)  # a failed write names no file
        raise
