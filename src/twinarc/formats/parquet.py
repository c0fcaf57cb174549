"""Parquet's rows as JSON data, and the columns that a dataset keeps in its folders' names."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, BinaryIO

import msgspec
import numpy as np
import pyarrow  # type: ignore[import-untyped, unused-ignore]
import pyarrow.parquet  # type: ignore[import-untyped, unused-ignore]
from pyarrow import types

_BATCH = 256
_NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
_DAY = 86_400


class ParquetTable:
    """One file. Its ``columns`` include a pandas index that is stored only as a range."""

    def __init__(self, stored: BinaryIO) -> None:
        self._stored = stored
        self._file = self._open("us")  # nanoseconds wrap round outside the years 1677 to 2262
        self.length: int = self._file.metadata.num_rows
        self._schema = self._file.schema_arrow
        self._ranges = self._index_ranges()
        self.columns: list[str] = [*self._ranges, *self._schema.names]

    def holds_bytes(self, column: str) -> bool:
        if column not in self._schema.names:
            return False
        kind = self._schema.field(self._schema.names.index(column)).type
        return "binary" in str(kind.value_type if types.is_dictionary(kind) else kind)

    def rows(self, columns: Sequence[str]) -> Iterator[dict[str, Any]]:
        """Dates, times and decimals are strings, and bytes are base64."""
        stored = [name for name in columns if name in self._schema.names]
        ranges = {name: iter(self._ranges[name]) for name in columns if name in self._ranges}
        fine = {name: self._fine_values(name) for name in stored if self._is_int96(name)}
        for batch in self._file.iter_batches(_BATCH, columns=stored, use_threads=False):
            cells = [
                _exact_timestamps(array, fine[name]) if name in fine else _python_values(array)
                for name, array in zip(batch.schema.names, batch.columns, strict=True)
            ]
            cells = msgspec.json.decode(msgspec.json.encode(cells, enc_hook=str))
            for row in zip(*cells, strict=True):
                index = {name: next(numbers) for name, numbers in ranges.items()}
                yield index | dict(zip(batch.schema.names, row, strict=True))

    def _open(self, int96_unit: str) -> Any:
        return pyarrow.parquet.ParquetFile(
            self._stored,
            buffer_size=1 << 20,
            pre_buffer=False,
            coerce_int96_timestamp_unit=int96_unit,
        )

    def _index_ranges(self) -> dict[str, range]:
        """As in pandas, a range of another length is ignored: it was a whole dataset's."""
        try:
            indexes = (self._schema.pandas_metadata or {}).get("index_columns", [])
            ranges = {
                str(index["name"]): range(index["start"], index["stop"], index["step"])
                for index in indexes
                if isinstance(index, dict) and index["name"] not in (None, *self._schema.names)
            }
        except (AttributeError, KeyError, TypeError) as error:
            raise ValueError(f"its pandas metadata is damaged: {error!r}") from None
        return {name: numbers for name, numbers in ranges.items() if len(numbers) == self.length}

    def _is_int96(self, column: str) -> bool:
        """Whether it has the timestamps of Spark and Hive, which no type of Arrow holds whole."""
        return any(c.path == column and c.physical_type == "INT96" for c in self._file.schema)

    def _fine_values(self, column: str) -> Iterator[int | None]:
        for batch in self._open("ns").iter_batches(_BATCH, columns=[column], use_threads=False):
            yield from batch.column(0).cast(pyarrow.int64()).to_pylist()


def _exact_timestamps(array: Any, fine: Iterator[int | None]) -> list[str | None]:
    """Join microseconds with nanoseconds, whose last digits are right even where they wrapped."""
    counts = zip(array.cast(pyarrow.int64()).to_pylist(), fine, strict=False)
    return [
        None if us is None or ns is None else _timestamp(us * 1000 + (ns - us * 1000) % 2**64, None)
        for us, ns in counts
    ]


def _python_values(array: Any) -> list[Any]:
    """Times are read as numbers, since Python's own have no nanoseconds and end in 9999."""
    counts_type, convert = _conversion(array.type)
    if counts_type == array.type:
        return list(array.to_pylist())
    return list(map(convert, array.cast(counts_type).to_pylist()))


def _conversion(kind: Any) -> tuple[Any, Callable[[Any], Any]]:
    """The type with integers for its times, and the function that makes strings of those."""
    convert: Callable[[Any], Any]
    if types.is_struct(kind):
        parts = [(field, *_conversion(field.type)) for field in kind]
        counts = pyarrow.struct([field.with_type(inner) for field, inner, _ in parts])

        def convert(value: Any) -> Any:
            return {field.name: each(value[field.name]) for field, _, each in parts}

    elif types.is_map(kind):
        (keys, of_key), (items, of_item) = _conversion(kind.key_type), _conversion(kind.item_type)
        counts = pyarrow.map_(keys, items)

        def convert(value: Any) -> Any:
            return [(of_key(key), of_item(item)) for key, item in value]

    elif types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind):
        items, of_item = _conversion(kind.value_type)
        counts = kind if items == kind.value_type else pyarrow.large_list(items)

        def convert(value: Any) -> Any:
            return list(map(of_item, value))

    elif types.is_temporal(kind) and not types.is_interval(kind):
        counts = pyarrow.int32() if kind.bit_width == 32 else pyarrow.int64()

        def convert(value: Any) -> Any:
            return _iso_8601(value, kind)

    else:
        return kind, lambda value: value
    return counts, lambda value: None if value is None else convert(value)


def _iso_8601(count: int, kind: Any) -> str:
    if types.is_date(kind):
        return str(np.datetime64(count if kind.bit_width == 32 else count // (_DAY * 1000), "D"))
    nanoseconds = count * _NANOSECONDS[kind.unit]
    if types.is_timestamp(kind):
        return _timestamp(nanoseconds, kind.tz)
    if types.is_time(kind):
        return _timestamp(nanoseconds, None).partition("T")[2]
    seconds, rest = divmod(abs(nanoseconds), 10**9)
    days, seconds = divmod(seconds, _DAY)
    time = f"T{seconds}{_fraction(rest)}S" if seconds or rest else ""
    return ("-P" if count < 0 else "P") + (f"{days}D" if days or not time else "") + time


def _timestamp(nanoseconds: int, zone: str | None) -> str:
    seconds, rest = divmod(nanoseconds, 10**9)
    offset = _utc_offset(seconds, zone) if zone else 0
    hours, minutes = divmod(abs(offset) // 60, 60)
    mark = f"{'-' if offset < 0 else '+'}{hours:02}:{minutes:02}" if offset else "Z" if zone else ""
    return f"{np.datetime64(seconds + offset, 's')}{_fraction(rest)}{mark}"


def _utc_offset(seconds: int, zone: str) -> int:
    """The zone's offset in seconds, or 0 where it is not known in whole minutes."""
    if zone == "UTC":
        return 0
    try:
        moment = pyarrow.scalar(seconds, pyarrow.timestamp("s", zone)).as_py()
    except (OverflowError, ValueError, KeyError):
        return 0
    offset = int(moment.utcoffset().total_seconds())
    return 0 if offset % 60 else offset


def _fraction(nanoseconds: int) -> str:
    return f".{nanoseconds:09}".removesuffix("000") if nanoseconds else ""


def partition_columns(paths: Sequence[str]) -> list[dict[str, Any]]:
    """For each path in a dataset, the columns that its folders name, as ``year=2020/`` does."""
    from pyarrow import dataset, fs

    options = dataset.FileSystemFactoryOptions(partitioning=dataset.HivePartitioning.discover())
    factory = dataset.FileSystemDatasetFactory(
        fs.LocalFileSystem(), list(paths), dataset.ParquetFileFormat(), options
    )
    # With no fragment inspected no file is opened, so a damaged one can be reported in its turn.
    schema = pyarrow.schema(
        field.with_type(pyarrow.string()) if _has_leading_zero(field.name, paths) else field
        for field in factory.inspect(fragments=0)
    )
    keys = {
        fragment.path: dataset.get_partition_keys(fragment.partition_expression)
        for fragment in factory.finish(schema).get_fragments()
    }
    return [{name: keys[path].get(name) for name in schema.names} for path in paths]


def _has_leading_zero(column: str, paths: Sequence[str]) -> bool:
    """Whether a value is a code such as 01234, which would change as a number."""
    return any(map(re.compile(rf"(^|/){re.escape(column)}=0[^/]").search, paths))
