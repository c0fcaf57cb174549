"""Reading CSV and TSV, as programs write them and as spreadsheets export them."""

from __future__ import annotations

import csv
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

from twinarc.errors import InputError, RecordError
from twinarc.formats.files import TextFile, undecoded
from twinarc.formats.limits import LINE_CHARACTERS
from twinarc.formats.stray_quotes import joined_rows
from twinarc.formats.tally import Tally

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"  # for a single column, in which a comma is only a comma
_LINES_BEFORE_HEADER = 30
_STRAY_QUOTE = (
    "a quoted cell does not end with a quote just before the next cell. Close it, and write each "
    'quote inside it twice ("").'
)
_JOINED_ROWS = (
    "a quote opens here and closes on line {last}, but each of these lines looks like a row. Put "
    'quotes around both cells, and write each quote inside them twice (""). If the lines are one '
    "text, put a space after each {delimiter!r} in it."
)
_PERHAPS_JOINED = (
    "a quoted cell whose lines look like rows was read as one text ({count} in all). If they are "
    'rows, put quotes around their cells, and write each quote inside them twice ("").'
)
_REPEATED_HEADER = "a row that repeats the header was left out ({count} in all)."


def find_column(name: str, columns: Collection[str]) -> str | None:
    """The column of this name or, failing that, the only one that differs just in case."""
    if name in columns:
        return name
    alike = [column for column in columns if column.casefold() == name.casefold()]
    return alike[0] if len(alike) == 1 else None


def no_such_field(name: str, fields: Iterable[str], option: str) -> str:
    listed = ", ".join(f"{each!r:.60}" for each in islice(fields, 50)) or "none"
    return f"no field {name!r}. The fields are: {listed}. Choose one with {option}."


def read_rows(
    file: TextFile, text_field: str, delimiter: str, tally: Tally
) -> Iterator[tuple[int, dict[str, str] | RecordError]]:
    """Yield each row's first line, with its cells by column or with what is wrong with it.

    The header is the row that names ``text_field``. ``delimiter`` is the likeliest one.
    """
    csv.field_size_limit(max(csv.field_size_limit(), LINE_CHARACTERS))
    lines = file.lines()
    opening = list(islice(lines, _LINES_BEFORE_HEADER))
    if not "".join(opening).strip():
        return
    found, start, cells = _find_header(opening, text_field, delimiter, file.name)
    if problem := undecoded("".join(opening[:start]), file.encoding):
        raise InputError(problem, file.name, start)
    columns = _column_names(cells, text_field, file.name, start)
    header = _filled(cells)
    rows = _Rows(
        chain(opening[start:], lines),
        found if len(cells) > 1 else _NO_DELIMITER,
        start,
        tally,
        width=len(cells),
        text_column=columns.index(find_column(text_field, columns) or ""),
        spaced=f"{found} " in opening[start - 1],
        may_be_unquoted=delimiter == "\t" and (found == "\t" or len(cells) == 1),
    )
    for line, row in rows:
        if isinstance(row, str):
            yield line, RecordError(row, file.name, line)
            continue
        filled = _filled(row)
        if not (filled or (row == [""] and len(cells) == 1)):  # `""` alone is an empty text
            continue
        # A header comes again where files were joined, but a lone "text" may well be a record.
        if filled == header and (len(header) > 1 or row[0].startswith("\ufeff")):
            tally.add(_REPEATED_HEADER, line)
            continue
        if len(filled) > len(cells) or len(row) < len(header):
            count = max(len(filled), min(len(row), len(cells)))
            problem = (
                f"{count} cell{'' if count == 1 else 's'}, where the header has "
                f"{len(header)}. Give every row a cell for each column, with quotes around any "
                f"cell that holds {found!r} or a line break."
            )
        elif file.lenient:
            problem = undecoded("".join(row), file.encoding)
        if problem:
            yield line, RecordError(problem, file.name, line)
            problem = None
        else:
            named = zip(columns, row, cells, strict=False)
            yield line, {column: cell for column, cell, given in named if given or cell}


def _filled(cells: list[str]) -> list[str]:
    """The cells up to the last that is not blank, since spreadsheets pad their rows."""
    stripped = [cell.strip().lstrip("\ufeff") for cell in cells]
    while stripped and not stripped[-1]:
        stripped.pop()
    return stripped


def _find_header(
    opening: list[str], text_field: str, likeliest: str, source: str
) -> tuple[str, int, list[str]]:
    """The delimiter, the header's last line and its cells.

    Only titles may stand above the header. Those are narrower than it, so that a cell of data
    which happens to equal the field's name is not taken for the header.
    """
    found, misplaced = [], None
    likely_headers: list[tuple[int, list[str]]] = [(1, [])]
    for delimiter in dict.fromkeys(likeliest + _DELIMITERS):
        above = 0
        for first, last, cells in _opening_rows(opening, delimiter):
            names = _filled(cells)
            if not above and names:
                likely_headers.append((first, names))
            if any(name.casefold() == text_field.casefold() for name in names):
                if above < max(len(names), 2):
                    found.append((delimiter, last, cells))
                else:
                    misplaced = misplaced or first
                break
            above = max(above, len(names) if sum(map(bool, names)) > 1 else 0)
    if found:
        return min(found, key=lambda each: (each[1], -len(each[2])))
    line, names = max(likely_headers, key=lambda each: _header_likeness(*each))
    message = no_such_field(text_field, names, "--text-field")
    if misplaced:
        message += f" If the header is on line {misplaced}, remove the lines above it."
    raise InputError(message, source, line)


def _opening_rows(opening: list[str], delimiter: str) -> Iterator[tuple[int, int, list[str]]]:
    """Each row's first line, last line and cells."""
    reader = csv.reader(opening, delimiter=delimiter, skipinitialspace=True)
    first = 1
    try:
        for cells in reader:
            yield first, reader.line_num, cells
            first = reader.line_num + 1
    except csv.Error:
        return


def _header_likeness(line: int, names: list[str]) -> tuple[bool, int, int]:
    """For listing the fields: the first row of several short cells, or else the first row."""
    several = len(names) > 1 and not any(name.endswith((".", "!", "?")) for name in names)
    return several, -line if names else -_LINES_BEFORE_HEADER, len(names)


def _column_names(cells: list[str], text_field: str, source: str, line: int) -> list[str]:
    """The header's names. One that is missing or repeated gets its column's number."""
    given = [cell.strip().lstrip("\ufeff") for cell in cells]
    if find_column(text_field, given) is None or given.count(text_field) > 1:
        message = f"several columns are named {text_field!r}. Rename all but one."
        raise InputError(message, source, line)
    names: dict[str, None] = {}
    for number, name in enumerate(given, 1):
        while not name or name in names:
            name = f"{name} column {number}".lstrip()
        names[name] = None
    return list(names)


@dataclass
class _Rows:
    """``csv.reader``, but a row with a stray quote costs one line and not all that it swallows.

    ``line`` is the last line read. Where ``may_be_unquoted``, such a row is split at its tabs,
    since many programs write TSV with no quoting at all.
    """

    lines: Iterator[str]
    delimiter: str
    line: int
    tally: Tally
    width: int
    text_column: int
    spaced: bool
    may_be_unquoted: bool
    _taken: list[str] = field(default_factory=list)
    _put_back: deque[str] = field(default_factory=deque)

    def _feed(self) -> Iterator[str]:
        while line := self._put_back.popleft() if self._put_back else next(self.lines, ""):
            self._taken.append(line)
            yield line

    def __iter__(self) -> Iterator[tuple[int, list[str] | str]]:
        """Each row's first line, with its cells or a message."""
        while True:
            self._taken.clear()
            row: list[str] | str | None
            reader = csv.reader(
                self._feed(), delimiter=self.delimiter, skipinitialspace=self.spaced, strict=True
            )
            try:
                row = next(reader, None)
            except csv.Error:
                row = _STRAY_QUOTE
            if row is None:
                return
            if len(self._taken) > 1 and isinstance(row, list) and not self._are_unquoted_rows():
                row = self._joined_rows_problem() or row
            if isinstance(row, str) or self._are_unquoted_rows():
                self._put_back.extendleft(reversed(self._taken[1:]))
                del self._taken[1:]
                if self.may_be_unquoted:
                    row = self._taken[0].rstrip("\r\n").split("\t")
            yield self.line + 1, row
            self.line += len(self._taken)

    def _joined_rows_problem(self) -> str | None:
        answer = joined_rows(
            self._taken, self.delimiter, self.width, self.text_column, spaced=self.spaced
        )
        if answer == "yes":
            return _JOINED_ROWS.format(last=self.line + len(self._taken), delimiter=self.delimiter)
        if answer == "perhaps":
            self.tally.add(_PERHAPS_JOINED, self.line + 1)
        return None

    def _are_unquoted_rows(self) -> bool:
        """Whether lines of TSV that seemed to be one row are each a whole row."""
        if not self.may_be_unquoted or len(self._taken) == 1 or self.width == 1:
            return False
        return all(line.count("\t") == self.width - 1 and line[0] != "\t" for line in self._taken)
