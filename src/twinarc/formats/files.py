"""Reading and writing files, compressed files and the standard streams."""

from __future__ import annotations

import codecs
import io
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, TextIO, TypeAlias

from twinarc.errors import InputError, TwinarcError, UsageError
from twinarc.formats.limits import LINE_CHARACTERS
from twinarc.formats.replacement import replacing
from twinarc.formats.signatures import HEAD_BYTES, binary_format

StrPath: TypeAlias = str | os.PathLike[str]

STANDARD_STREAM = "-"
LINE_BREAKS = ("\n", "\r")
PARQUET_EXTENSIONS = (".parquet", ".parq", ".pq")
_BLOCK = 1 << 16
_COMPRESSIONS = {".gz": "gzip", ".bz2": "bzip2", ".xz": "xz", ".zst": "Zstandard"}
_TAR_ENDINGS = {".tgz": ".gz", ".tbz2": ".bz2", ".txz": ".xz", ".tzst": ".zst"}
_ADDRESS = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+://")
_UNDECODED = re.compile("[\udc80-\udcff]")
_WIDE = "The file looks like UTF-16: save it as UTF-8, or use --encoding"
_SIGNATURES = {
    "\udcff\udcfe|\udcfe\udcff|ÿþ|þÿ": f"{_WIDE} utf-16.",
    "([^\0]\0){3}": f"{_WIDE} utf-16-le.",
    "(\0[^\0]){3}": f"{_WIDE} utf-16-be.",
    "ï»¿": "The file starts with UTF-8's byte-order mark: leave out --encoding, or save it anew.",
}


def extension(path: StrPath) -> str:
    """The lower-case extension, looking through that of any compression."""
    name = Path(os.fspath(path).lower())
    if name.suffix in _TAR_ENDINGS:
        return ".tar"
    return Path(name.stem if compression(name) else name).suffix


def compression(path: StrPath) -> str:
    """The compression that a name asks for: ``.gz``, ``.bz2``, ``.xz``, ``.zst`` or nothing."""
    suffix = Path(path).suffix.lower()
    return suffix if suffix in _COMPRESSIONS else _TAR_ENDINGS.get(suffix, "")


def document_name(file_name: str) -> str:
    """A file's name as text, which it need not be on disk."""
    return os.fsencode(file_name).decode(errors="replace")


def is_address(path: StrPath) -> bool:
    """Whether the name is a URL, such as ``s3://bucket/key``."""
    return bool(_ADDRESS.match(os.fspath(path)))


def refuse_address(path: StrPath) -> None:
    """Otherwise ``s3://bucket`` would be taken for a local folder named ``s3:``."""
    if is_address(path):
        raise UsageError(
            f"{os.fspath(path)} is an address, not a local file. Only parse --ray reads and writes "
            "object stores. Otherwise, copy the file or use a pipe."
        )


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


def _chunks(text: TextIO) -> Iterator[str]:
    while chunk := text.read(_BLOCK):
        yield chunk + text.readline(_BLOCK) if chunk[-1] == "\r" else chunk  # keeps "\r\n" whole


def _count_lines(text: str) -> int:
    return text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)


def string_blocks(text: str) -> Iterator[str]:
    """The blocks that a file holding this text would give."""
    return _blocks(io.StringIO(text, newline=""))


def whole_lines(blocks: Iterable[str], source: str | None = None) -> Iterator[str]:
    """Join the parts of long lines. Each line keeps its line break."""
    parts: list[str] = []
    number, length = 1, 0
    for block in blocks:
        parts.append(block)
        length += len(block)
        if length > LINE_CHARACTERS + len(block) - len(block.rstrip("\r\n")):
            message = f"a line over the limit of {LINE_CHARACTERS:,} characters."
            raise InputError(f"{message} For running text, use --input text.", source, number)
        if block.endswith(LINE_BREAKS):
            yield "".join(parts)
            parts.clear()
            number, length = number + 1, 0
    if parts:
        yield "".join(parts)


@dataclass
class TextFile:
    """A file, or ``-`` for standard input, that is read once as a stream.

    Where ``lenient``, bytes that do not decode come through, for ``undecoded`` to find.
    ``in_folder`` marks a file that the user did not name, and ``has_content`` one in which more
    than whitespace has been read. ``partition`` has the columns that a dataset's folders give it.
    """

    path: StrPath
    encoding: str = "utf-8"
    lenient: bool = False
    in_folder: bool = False
    partition: dict[str, object] = field(default_factory=dict)
    bytes_read: int = field(default=0, init=False)
    has_content: bool = field(default=False, init=False)
    has_byte_order_mark: bool = field(default=False, init=False)
    _line: int = field(default=1, init=False, repr=False)

    @property
    def name(self) -> str:
        return "<stdin>" if self.path == STANDARD_STREAM else os.fspath(self.path)

    def blocks(self) -> Iterator[str]:
        """The text exactly as given, a line at a time; a very long line comes in parts."""
        return self._read(_blocks)

    def _read(self, split: Callable[[TextIO], Iterator[str]]) -> Iterator[str]:
        with self.open() as (raw, data):
            try:
                text = io.TextIOWrapper(data, self.encoding, "surrogateescape", newline="")
            except LookupError:
                raise UsageError(f"{self.encoding!r} is not a known text encoding.") from None
            seekable = raw.seekable()
            try:
                self._refuse_binary(data)
                for count, block in enumerate(split(text)):
                    if not count and (advice := _encoding_advice(block)):
                        raise InputError(f"not {self.encoding.upper()}. {advice}", self.name, 1)
                    if not self.lenient and (message := undecoded(block, self.encoding)):
                        before = _UNDECODED.split(block, maxsplit=1)[0]
                        raise InputError(message, self.name, self._line + _count_lines(before))
                    if seekable and count % 16 == 0:
                        self.bytes_read = raw.tell()
                    if not count and block.startswith("\ufeff"):
                        block, self.has_byte_order_mark = block[1:], True
                    self.has_content = self.has_content or bool(block.strip())
                    yield block
                    ends_line = block.endswith(LINE_BREAKS)
                    self._line += ends_line if split is _blocks else _count_lines(block)
                self.bytes_read = raw.tell() if seekable else 0
            except UnicodeError as error:
                message = f"not {self.encoding} text: {error}"
                raise InputError(message, self.name, self._line) from None
            finally:
                if not text.closed:  # as it may be when Python exits
                    text.detach()

    def chunks(self) -> Iterator[str]:
        """The same text as ``blocks``, but faster, in large parts that may end anywhere."""
        return self._read(_chunks)

    def lines(self) -> Iterator[str]:
        return whole_lines(self.blocks(), self.name)

    def data(self) -> bytes:
        """All the bytes, unpacked but not decoded."""
        with self.open() as (_, stream):
            data = stream.read()
        self.has_content = bool(data.removeprefix(codecs.BOM_UTF8).strip())
        return data

    def decode(self, data: bytes) -> str:
        """The text of these bytes, with the errors that reading them from this file would give."""
        return "".join(_FileInMemory(self.name, self.encoding, contents=data).chunks())

    def open_stored(self) -> BinaryIO:
        """Open the bytes as they are stored. A subclass may find them elsewhere."""
        refuse_address(self.path)
        return open(self.path, "rb")

    @contextmanager
    def open(self) -> Iterator[tuple[BinaryIO, BinaryIO]]:
        """Yield two binary streams: the file as it is stored, and its decompressed contents."""
        from xopen import xopen

        self._line, packed = 1, compression(self.path)
        raw = data = None
        try:
            with ExitStack() as stack:
                from_stdin = self.path == STANDARD_STREAM
                raw = sys.stdin.buffer if from_stdin else stack.enter_context(self.open_stored())
                data = xopen(raw, "rb", threads=0, format=packed[1:] or None)
                yield raw, data if data is raw else stack.enter_context(data)
        except (TwinarcError, MemoryError):
            raise
        except Exception as error:  # each decompressor has its own
            if isinstance(error, OSError) and (error.errno or data is raw):
                raise InputError(f"cannot read it: {error.strerror or error}", self.name) from None
            if data is raw:
                raise
            name = _COMPRESSIONS.get(packed, "compressed")
            message = f"not a whole {name} file ({error}). Fetch it again, or rename it."
            raise InputError(message, self.name, self._line) from None

    def _refuse_binary(self, data: BinaryIO) -> None:
        wide = codecs.lookup(self.encoding).name.startswith(("utf-16", "utf-32"))
        head = data.peek(HEAD_BYTES)[:HEAD_BYTES] if hasattr(data, "peek") and not wide else b""
        if message := binary_format(head, extension(self.path)):
            raise InputError(message, self.name, 1)


@dataclass(kw_only=True)
class _FileInMemory(TextFile):
    contents: bytes

    @contextmanager
    def open(self) -> Iterator[tuple[BinaryIO, BinaryIO]]:
        with io.BufferedReader(io.BytesIO(self.contents)) as stream:
            yield stream, stream


def undecoded(text: str, encoding: str) -> str | None:
    """An error message if some of the text's bytes did not decode, or else ``None``."""
    if text.isascii() or not (found := _UNDECODED.search(text)):
        return None
    return (
        f"byte 0x{ord(found[0]) - 0xDC00:02X} is not {encoding.upper()}. Save the file as UTF-8, "
        "or name its encoding, such as --encoding cp1252."
    )


def _encoding_advice(start: str) -> str | None:
    """Advice for a file whose first characters show that it has another encoding."""
    return next((advice for sign, advice in _SIGNATURES.items() if re.match(sign, start)), None)


@dataclass(kw_only=True)
class OpenedFile(TextFile):
    """A file whose reading has begun. It is needed because a pipe cannot be opened twice."""

    opened: Iterator[str]

    def blocks(self) -> Iterator[str]:
        return self.opened

    def chunks(self) -> Iterator[str]:
        return self.opened

    def data(self) -> bytes:
        return "".join(self.opened).encode(self.encoding, "surrogateescape")


@contextmanager
def open_output(path: StrPath) -> Iterator[BinaryIO]:
    """Open a file that appears whole or not at all, or ``-`` for standard output."""
    # Replacing what /dev/stdout points to would destroy a file that is being appended to.
    if path in (STANDARD_STREAM, "/dev/stdout", "/dev/fd/1"):
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    refuse_address(path)
    target = Path(path)
    with _naming_failures(path), ExitStack() as stack:
        # A device or a pipe cannot be replaced, only written to.
        if target.is_file() or not target.exists():
            target = stack.enter_context(replacing(target))
        try:
            stream: BinaryIO = stack.enter_context(target.open("wb"))
        except OSError as error:
            raise InputError(f"cannot write it: {error.strerror}", os.fspath(path)) from None
        yield stack.enter_context(compressing(stream, path))


@contextmanager
def compressing(stream: BinaryIO, name: StrPath) -> Iterator[BinaryIO]:
    """Compress what is written to the stream, if the name asks for that."""
    if not (packed := compression(name)):
        yield stream
        return
    from xopen import xopen

    level = 6 if packed == ".gz" else None  # gzip's own default, where xopen's is 1
    with xopen(stream, "wb", level, threads=0, format=packed[1:]) as packing:
        yield packing


@contextmanager
def _naming_failures(path: StrPath) -> Iterator[None]:
    """Add the file's name to a failed write's error, which has none."""
    try:
        yield
    except OSError as error:
        error.filename = error.filename or os.fspath(path)
        raise


def write_text(parts: Iterable[str], path: StrPath = STANDARD_STREAM) -> None:
    """Write in UTF-8, whatever the locale."""
    with open_output(path) as stream:
        for part in parts:
            stream.write(part.encode())
