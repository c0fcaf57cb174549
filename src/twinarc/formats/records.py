"""Files with a document in each record: JSONL, CSV, TSV and Parquet."""

from __future__ import annotations

import io
import json
import math
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import msgspec

from twinarc.errors import InputError, OnError, RecordError, skip_or_raise
from twinarc.extras import require
from twinarc.formats.delimited import find_column, no_such_field, read_rows
from twinarc.formats.files import TextFile, undecoded
from twinarc.formats.limits import NESTING, is_too_deep

RECORD_KINDS = ("jsonl", "csv", "tsv", "parquet")
SENTENCES_FIELD = "sentences"  # where JSONL output puts the parse
_DEFAULT_ID = "id"
_PARQUET_BATCH = 256
_SURROGATE = re.compile("[\ud800-\udfff]")
_TOO_DEEP = f"JSON nested more than {NESTING} deep."

_Row: TypeAlias = tuple[int, dict[str, Any] | RecordError]  # with its line


@dataclass(frozen=True)
class Fields:
    """Which fields of a record to read.

    Without ``id``, the field named "id" is used if there is one. ``others`` keeps the whole
    record, for an output that repeats it.
    """

    text: str = "text"
    id: str | None = None
    others: bool = False


@dataclass(frozen=True, slots=True)
class Record:
    """One document. ``fields`` is the whole record as JSON data, if it was asked for.

    A record with no id has its number in the file, from 1. In Parquet, ``line`` is that number.
    """

    id: str
    text: str
    fields: dict[str, Any]
    source: str
    line: int
    has_own_id: bool = True


def read_records(
    file: TextFile, kind: str, fields: Fields, on_error: OnError = None
) -> Iterator[Record]:
    """Read records lazily. A fault of the whole file raises, whatever ``on_error`` is."""
    rows: Iterable[_Row]
    if kind == "jsonl":
        rows = _jsonl_rows(file)
    elif kind == "parquet":
        rows = _parquet_rows(file, fields)
    else:
        rows = read_rows(file, fields.text, "\t" if kind == "tsv" else ",")
    names = fields if kind == "jsonl" else None  # a table's columns are looked up once
    for number, (line, row) in enumerate(rows, 1):
        try:
            if isinstance(row, RecordError):
                raise row
            names = names or _as_named(fields, row, file.name)
            yield _record(row, names, number, file.name, line)
        except RecordError as error:
            skip_or_raise(error, on_error)


def _as_named(fields: Fields, columns: Collection[str], source: str) -> Fields:
    """The fields as a table spells them."""
    text, id = find_column(fields.text, columns), find_column(fields.id or _DEFAULT_ID, columns)
    if text is None:
        raise InputError(no_such_field(fields.text, columns, "--text-field"), source)
    if fields.id and id is None:
        raise InputError(no_such_field(fields.id, columns, "--id-field"), source)
    return Fields(text, id, fields.others)


def _record(row: dict[str, Any], fields: Fields, number: int, source: str, line: int) -> Record:
    for name, option in ((fields.text, "--text-field"), (fields.id, "--id-field")):
        if name is not None and name not in row:
            raise RecordError(no_such_field(name, row, option), source, line)
    text, id = row[fields.text], row.get(fields.id or _DEFAULT_ID)
    problem = None
    if not isinstance(text, str | None):
        problem = f"the field {fields.text!r} holds {text!r:.40}, not text. See --text-field."
    elif isinstance(id, dict | list):
        problem = f"the id {id!r:.40} is not a string or a number. See --id-field."
    elif found := _SURROGATE.search(f"{id}{text}"):
        problem = f"\\u{ord(found[0]):04x} is half a character, as in a cut-off emoji. Remove it."
    elif fields.others and not _is_parse(row.get(SENTENCES_FIELD, [])):
        problem = f"the parse would overwrite the record's field {SENTENCES_FIELD!r}. Rename it."
    if problem:
        raise RecordError(problem, source, line)
    own_id = "" if id is None else str(id).strip()
    kept = row if fields.others else {}
    return Record(own_id or str(number), text or "", kept, source, line, bool(own_id))


def _is_parse(value: object) -> bool:
    """Whether it is an earlier parse, which a new one may replace."""
    return isinstance(value, list) and all(isinstance(s, dict) and "words" in s for s in value)


def _finite(number: str) -> float | str:
    return value if math.isfinite(value := float(number)) else number


# Python's json and pandas write NaN for a missing value, though JSON has no such word.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None, parse_float=_finite, strict=False)


def _jsonl_rows(file: TextFile) -> Iterator[_Row]:
    for number, given in enumerate(file.lines(), 1):
        if line := given.lstrip("\ufeff").strip():
            row = (file.lenient and undecoded(line, file.encoding)) or _json_object(line)
            yield number, RecordError(row, file.name, number) if isinstance(row, str) else row


def _json_object(line: str) -> dict[str, Any] | str:
    """The line's object, or what is wrong with it."""
    advice = "JSONL has one whole object on each line."
    if line.startswith("["):
        advice += " To convert an array, run: jq -c '.[]' FILE"
    try:
        value = _DECODER.decode(line)
    except RecursionError:
        return _TOO_DEEP
    except json.JSONDecodeError as error:
        return f"not JSON ({error.msg}: column {error.colno}). {advice}"
    except ValueError:
        return "a number with thousands of digits. Put it in quotes."
    if not isinstance(value, dict):
        return f"{line!r:.40} is not a JSON object. {advice}"
    return (
        _TOO_DEEP if line.count("[") + line.count("{") > NESTING and is_too_deep(value) else value
    )


def _parquet_rows(file: TextFile, fields: Fields) -> Iterator[_Row]:
    require("parquet", "pyarrow", purpose="reading Parquet")
    import pyarrow  # type: ignore[import-untyped, unused-ignore]
    import pyarrow.parquet  # type: ignore[import-untyped, unused-ignore]

    with file.open() as (raw, data):
        # Parquet is read from its end, which a pipe or a compressed stream cannot do.
        stored = raw if data is raw and raw.seekable() else io.BytesIO(data.read())
        number = 0
        try:
            table = pyarrow.parquet.ParquetFile(stored, buffer_size=1 << 20, pre_buffer=False)
            columns, total = table.schema_arrow.names, table.metadata.num_rows
            named = _as_named(fields, columns, file.name)
            wanted = [name for name in columns if fields.others or name in (named.text, named.id)]
            file.has_content, size = True, raw.seek(0, io.SEEK_END) if raw.seekable() else 0
            for batch in table.iter_batches(_PARQUET_BATCH, columns=wanted, use_threads=False):
                for row in _json_rows(batch, named.text, file.name):
                    number += 1
                    yield number, row
                file.bytes_read = size * number // total
        except InputError:
            raise
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
            message = f"not a whole Parquet file ({str(error).strip()})"
            raise InputError(message, file.name, number + 1) from None


def _json_rows(batch: Any, text_column: str, source: str) -> list[dict[str, Any]]:
    """Arrow's rows as JSON data, in which dates and decimals are strings and bytes are base64."""
    rows = batch.to_pylist()
    if any(isinstance(row[text_column], bytes) for row in rows):
        message = f"the column {text_column!r} holds bytes, not text. Cast it to strings."
        raise InputError(message, source)
    return msgspec.json.decode(msgspec.json.encode(rows, enc_hook=str), type=list[dict[str, Any]])
