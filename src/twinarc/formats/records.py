"""Files with a document in each record: JSONL, CSV, TSV and Parquet."""

from __future__ import annotations

import io
import json
import math
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

from twinarc.errors import InputError, Notice, OnError, RecordError, skip_or_raise
from twinarc.extras import require
from twinarc.formats.delimited import find_column, no_such_field, read_rows
from twinarc.formats.files import TextFile, document_name, undecoded
from twinarc.formats.invisible import is_blank
from twinarc.formats.limits import NESTING, is_too_deep
from twinarc.formats.tally import Tally

RECORD_KINDS = ("jsonl", "csv", "tsv", "parquet")
SENTENCES_FIELD = "sentences"  # where JSONL output puts the parse
_DEFAULT_ID = "id"
_LOOK_AHEAD = 30_000  # characters, about as many as the parser reads ahead anyway
_SURROGATE = re.compile("[\ud800-\udfff]")
_TOO_DEEP = f"JSON nested more than {NESTING} deep."
_NUMBER = re.compile("[1-9][0-9]{0,17}")
_EMPTY = "an empty record, with no text to parse ({count} in all)."
_ID_IN_USE = (
    "this id is also the number of an earlier record that has no id ({count} in all). Give every "
    "record an id."
)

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

    In Parquet, ``line`` is the record's number.
    """

    id: str
    text: str
    fields: dict[str, Any]
    source: str
    line: int


def read_records(
    file: TextFile,
    kind: str,
    fields: Fields,
    on_error: OnError = None,
    *,
    among_others: bool = False,
) -> Iterator[Record | Notice]:
    """Read records lazily, and end with notices. A fault of the whole file always raises.

    A record with no id gets its number, from 1. Where that could be another record's id, because
    the file has ids or is ``among_others``, it gets ``FILE:NUMBER``.
    """
    rows: Iterator[_Row]
    tally = Tally(file.name)
    if kind == "jsonl":
        has_ids, rows = _looking_for_ids(_jsonl_rows(file))
    elif kind == "parquet":
        has_ids, rows = False, _parquet_rows(file, fields)
    else:
        has_ids, rows = False, read_rows(file, fields.text, "\t" if kind == "tsv" else ",", tally)
    names, prefix, bare_numbers = None, f"{document_name(file.name)}:", 0
    for number, (line, row) in enumerate(rows, 1):
        try:
            if isinstance(row, RecordError):
                raise row
            if kind == "jsonl":  # whose records need not have the same fields
                names = _as_named(fields, row, partial(RecordError, source=file.name, line=line))
            names = names or _as_named(fields, row, partial(InputError, source=file.name))
            has_ids = has_ids or names.id is not None
            if not (has_ids or among_others):
                bare_numbers = number
            default_id = str(number) if number == bare_numbers else f"{prefix}{number}"
            record = _record(row, names, default_id, file.name, line)
        except RecordError as error:
            skip_or_raise(error, on_error)
            continue
        if is_blank(record.text):
            tally.add(_EMPTY, line)
        if has_ids and _NUMBER.fullmatch(record.id) and int(record.id) <= bare_numbers:
            tally.add(_ID_IN_USE, line)
        yield record
    yield from tally.notices()


def _looking_for_ids(rows: Iterator[_Row]) -> tuple[bool, Iterator[_Row]]:
    """Whether any of the first records has an id, and all the records."""
    opening: list[_Row] = []

    def all_rows(error: InputError | None = None) -> Iterator[_Row]:
        yield from opening
        if error:
            raise error
        yield from rows

    characters = 0
    try:
        for line, row in rows:
            opening.append((line, row))
            if isinstance(row, dict) and find_column(_DEFAULT_ID, row):
                return True, all_rows()
            if (characters := characters + len(str(row))) > _LOOK_AHEAD:
                break
    except InputError as error:
        return False, all_rows(error)
    return False, all_rows()


def _as_named(
    fields: Fields, columns: Collection[str], error: Callable[[str], Exception]
) -> Fields:
    """The fields as a table or a record spells them."""
    text, id = find_column(fields.text, columns), find_column(fields.id or _DEFAULT_ID, columns)
    if text is None:
        raise error(no_such_field(fields.text, columns, "--text-field"))
    if fields.id and id is None:
        raise error(no_such_field(fields.id, columns, "--id-field"))
    return Fields(text, id, fields.others)


def _record(row: dict[str, Any], fields: Fields, default_id: str, source: str, line: int) -> Record:
    text, id = row.get(fields.text), row.get(fields.id) if fields.id else None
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
    own_id = "" if id is None else str(_as_whole_number(id)).strip()
    return Record(own_id or default_id, text or "", row if fields.others else {}, source, line)


def _as_whole_number(id: object) -> object:
    """Undo what pandas does to a column of integers in which one is missing."""
    return int(id) if isinstance(id, float) and id.is_integer() else id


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

    from twinarc.formats.parquet import ParquetTable

    with file.open() as (raw, data):
        # Parquet is read from its end, which a pipe or a compressed stream cannot do.
        stored = raw if data is raw and raw.seekable() else io.BytesIO(data.read())
        number = 0
        try:
            table = ParquetTable(stored)
            partition = {k: v for k, v in file.partition.items() if k not in table.columns}
            columns = [*table.columns, *partition]
            named = _as_named(fields, columns, partial(InputError, source=file.name))
            if table.holds_bytes(named.text):
                message = f"the column {named.text!r} holds bytes, not text. Cast it to strings."
                raise InputError(message, file.name)
            wanted = [name for name in columns if fields.others or name in (named.text, named.id)]
            file.has_content, size = True, raw.seek(0, io.SEEK_END) if raw.seekable() else 0
            for number, row in enumerate(table.rows(wanted), 1):
                if named.id in row:
                    row[named.id] = _as_whole_number(row[named.id])
                file.bytes_read = size * number // table.length
                yield number, row | partition
        except InputError:
            raise
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
            message = f"not a whole Parquet file ({str(error).strip()})"
            raise InputError(message, file.name, number + 1) from None
