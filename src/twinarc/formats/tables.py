"""Tables of words, entities or triples, in CSV, TSV, JSONL and Parquet.

A worker writes a sentence's rows without the columns ``document`` and ``sentence``, which depend on
what came before. The sink adds those as it joins the rows.
"""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO, Literal, NamedTuple, TypeAlias, get_args

import msgspec

from twinarc.batch import Batch
from twinarc.document import Sentence, comment_value
from twinarc.extras import require
from twinarc.formats.files import StrPath, extension
from twinarc.formats.inputs import DocumentStart
from twinarc.formats.json import format_value, one_line
from twinarc.formats.sentence_writers import Piece, bare_pieces
from twinarc.rows import PLACE_COLUMNS, Row, RowKind, column_type, layout_of

TableFormat: TypeAlias = Literal["csv", "tsv", "jsonl", "parquet"]
TABLE_FORMATS: tuple[TableFormat, ...] = get_args(TableFormat)

_Place: TypeAlias = tuple[str, str | None]  # the ids of a document and a sentence

_BY_EXTENSION: dict[str, TableFormat] = {".csv": "csv", ".tsv": "tsv", ".parquet": "parquet"}
_ROW_GROUP = 50_000
# A cell that already starts with apostrophes gets one more, so that the change can be undone.
_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")
# A run of signs that opens with "=" is still a formula, though a broken one.
_SIGNS = r"[=＝]|[+\-@＋－＠][=+\-@＝＋－＠]*"
_PLAIN_NUMBER = r"[+\-](\d+([.,]\d+)*|[.,]\d+)([eE][+\-]?\d+)?"
_HARMLESS = re.compile(f"{_SIGNS}|{_PLAIN_NUMBER}", re.ASCII)
_ROW_END = "\r\n"  # between a piece's rows. No word or comment can hold it.


class Table(NamedTuple):
    """A table to write: its format, and what it has a row for."""

    format: TableFormat
    kind: RowKind

    def encode(self, batch: Batch) -> list[Piece]:
        """A worker's part of the writing."""
        for header in batch.headers if self.kind == "entities" else ():
            if not header.entities_sought:
                header.notices = [*header.notices, unsought_notice(header.comment("text") or "")]
                header.entities_sought = True  # or reading them would warn once more
        pieces = bare_pieces(batch)
        for piece, sentence in zip(pieces, batch.sentences(), strict=True):
            piece.rows = self._format_rows(sentence)
        return pieces

    def join(self, items: Iterable[DocumentStart | Piece], stream: BinaryIO) -> None:
        """Write the whole table, from the numbered pieces and their documents' starts."""
        columns, placed = layout_of(self.kind).columns, _placed_rows(items)
        if self.format == "parquet":
            _join_parquet(placed, columns, stream)
            return
        line_end = _ROW_END if self.format == "csv" else "\n"
        if self.format != "jsonl":
            stream.write((self._delimited([columns]).removesuffix(_ROW_END) + line_end).encode())
        for place, text in placed:
            opening = self._opening(place)
            lines = (opening + row + line_end for row in text.split(_ROW_END)[:-1])
            stream.write("".join(lines).encode())

    def _format_rows(self, sentence: Sentence) -> str:
        columns, rows_of = layout_of(self.kind)
        if self.format == "parquet":
            return msgspec.json.encode(list(rows_of(sentence))).decode()
        if self.format != "jsonl":
            return self._delimited(rows_of(sentence))
        names = columns[len(PLACE_COLUMNS) :]
        objects = (format_value(dict(zip(names, row, strict=True))) for row in rows_of(sentence))
        return "".join(one_line(each).removeprefix("{") + _ROW_END for each in objects)

    def _opening(self, place: _Place) -> str:
        """What each of a sentence's rows starts with."""
        if self.format != "jsonl":
            return self._delimited([(*place, "")]).removesuffix(_ROW_END)
        members = format_value(dict(zip(PLACE_COLUMNS, place, strict=True)))
        return one_line(members).removesuffix("}") + ", "

    def _delimited(self, rows: Iterable[Row]) -> str:
        text = io.StringIO(newline="")
        delimiter = "\t" if self.format == "tsv" else ","
        writer = csv.writer(text, delimiter=delimiter, lineterminator=_ROW_END)
        writer.writerows(map(inert_cell, row) for row in rows)
        return text.getvalue()


def unsought_notice(text: str) -> str:
    """Why a sentence that went to the model of another language has no rows of entities."""
    return f"nothing looked for entities in {text[:40]!r}: the model of its language has none."


def table_format(path: StrPath) -> TableFormat | None:
    """The format that a file's name asks for, if that can only be a table."""
    return _BY_EXTENSION.get(extension(path))


def inert_cell(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(cell, str) and _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell):
        return f"'{cell}"
    return cell


def require_parquet() -> None:
    require("parquet", "pyarrow", purpose="writing Parquet")


def _placed_rows(items: Iterable[DocumentStart | Piece]) -> Iterator[tuple[_Place, str]]:
    document = ""
    for item in items:
        if isinstance(item, DocumentStart):
            document = item.id
        elif item.rows:
            yield (document, comment_value(item.comments, "sent_id")), item.rows


def _join_parquet(
    placed: Iterable[tuple[_Place, str]], columns: tuple[str, ...], stream: BinaryIO
) -> None:
    require_parquet()
    import pyarrow  # type: ignore[import-untyped, unused-ignore]
    import pyarrow.parquet  # type: ignore[import-untyped, unused-ignore]

    types = {int: pyarrow.int64(), bool: pyarrow.bool_(), str: pyarrow.string()}
    schema = pyarrow.schema((name, types[column_type(name)]) for name in columns)
    with pyarrow.parquet.ParquetWriter(stream, schema) as writer:
        for group in _row_groups(placed):
            cells = dict(zip(columns, zip(*group, strict=True), strict=True))
            writer.write_table(pyarrow.table(cells, schema))


def _row_groups(placed: Iterable[tuple[_Place, str]]) -> Iterator[list[tuple[Any, ...]]]:
    group: list[tuple[Any, ...]] = []
    for place, text in placed:
        group += [(*place, *row) for row in msgspec.json.decode(text)]
        if len(group) >= _ROW_GROUP:
            yield group
            group = []
    if group:
        yield group
