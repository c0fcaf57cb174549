"""Tables with a row for each word, in CSV and Parquet.

A sentence's rows are first written without the columns ``document`` and ``sentence``, which depend
on what came before. The functions that join them add those.
"""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO, TypeAlias

import msgspec

from twinarc.document import RECORD_COLUMNS, Sentence, word_rows
from twinarc.extras import require

PlacedRows: TypeAlias = tuple[
    str, str | None, str
]  # the ids of a document and a sentence, and rows

_INTEGER_COLUMNS = ("start", "end", "id", "head")
_ROW_GROUP = 50_000
# A cell that already starts with apostrophes gets one more, so that the change can be undone.
_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")
# A run of signs that opens with "=" is still a formula, though a broken one.
_SIGNS = r"[=＝]|[+\-@＋－＠][=+\-@＝＋－＠]*"
_PLAIN_NUMBER = r"[+\-](\d+([.,]\d+)*|[.,]\d+)([eE][+\-]?\d+)?"
_HARMLESS = re.compile(f"{_SIGNS}|{_PLAIN_NUMBER}", re.ASCII)
_ROW_END = "\r\n"


def csv_rows(sentence: Sentence) -> str:
    return _as_csv(row[2:] for row in word_rows([sentence]))


def join_csv(rows: Iterable[PlacedRows]) -> Iterator[str]:
    """The whole table, from the ``csv_rows`` of each sentence."""
    yield _as_csv([RECORD_COLUMNS])
    for document, sentence, text in rows:
        cell = _as_csv([(document, sentence, "")]).removesuffix(_ROW_END)
        yield "".join(cell + row + _ROW_END for row in text.split(_ROW_END)[:-1])


def _as_csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO(newline="")
    csv.writer(text, lineterminator=_ROW_END).writerows(map(inert_cell, row) for row in rows)
    return text.getvalue()


def inert_cell(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(cell, str) and _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell):
        return f"'{cell}"
    return cell


def parquet_rows(sentence: Sentence) -> str:
    return msgspec.json.encode([row[2:] for row in word_rows([sentence])]).decode()


def require_parquet() -> None:
    require("parquet", "pyarrow", purpose="writing Parquet")


def join_parquet(rows: Iterable[PlacedRows], stream: BinaryIO) -> None:
    """Write the whole table, from the ``parquet_rows`` of each sentence."""
    require_parquet()
    import pyarrow  # type: ignore[import-untyped, unused-ignore]
    import pyarrow.parquet  # type: ignore[import-untyped, unused-ignore]

    schema = pyarrow.schema(
        (name, pyarrow.int64() if name in _INTEGER_COLUMNS else pyarrow.string())
        for name in RECORD_COLUMNS
    )
    with pyarrow.parquet.ParquetWriter(stream, schema) as writer:
        for group in _row_groups(rows):
            columns = dict(zip(RECORD_COLUMNS, zip(*group, strict=True), strict=True))
            writer.write_table(pyarrow.table(columns, schema))


def _row_groups(rows: Iterable[PlacedRows]) -> Iterator[list[tuple[Any, ...]]]:
    group: list[tuple[Any, ...]] = []
    for document, sentence, text in rows:
        group += [(document, sentence, *row) for row in msgspec.json.decode(text)]
        if len(group) >= _ROW_GROUP:
            yield group
            group = []
    if group:
        yield group
