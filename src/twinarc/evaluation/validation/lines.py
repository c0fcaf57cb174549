"""Faults in the lines of a CoNLL-U file that the reader forgives, and other programs do not."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator

from twinarc.formats.conllu import COLUMNS

_WHITESPACE = re.compile(r"[^\S\t]")
_LEADING_ZERO = re.compile(r"(?<![0-9])0[0-9]")
_TEXT_ENDS_IN_SPACE = re.compile(r"#\s*text\s*=.*\S\s+")


def checked_lines(lines: Iterable[str], report: Callable[[int, str], None]) -> Iterator[str]:
    """Pass the lines on, and report the faults of each with its number."""
    previous, number, has_returns = "", 0, False
    for number, given in enumerate(lines, 1):
        line = given.rstrip("\r\n")
        if "\r" in given and not has_returns:
            has_returns = True
            report(number, "lines end in CR LF or CR. Save the file with Unix line endings (LF).")
        for message in _line_problems(line, previous):
            report(number, message)
        previous = line.strip()
        yield given
    if previous and not previous.startswith("#"):
        report(number, "no blank line after the last sentence. Add one.")


def _line_problems(line: str, previous: str) -> Iterator[str]:
    if not line.strip():
        if line:
            yield "a line that only looks blank. Remove its spaces and tabs."
        elif not previous:
            yield "a blank line that ends no sentence. Remove it."
        elif previous.startswith("#"):
            yield "a blank line after a comment. Comments stand right above a sentence's words."
    elif line[0] == "\ufeff":
        yield "a byte-order mark, as where files were joined. Remove it."
    elif line[0].isspace():
        yield "whitespace at the start of the line. Remove it."
    elif line[0] != "#":
        yield from _row_problems(line)
    elif _TEXT_ENDS_IN_SPACE.fullmatch(line):
        yield "# text ends in whitespace. Remove it."
    if not unicodedata.is_normalized("NFC", line):
        part = next(each for each in line.split("\t") if not unicodedata.is_normalized("NFC", each))
        yield f"{part!r:.60} is not in Unicode's normal form NFC. Normalise the file."


def _row_problems(line: str) -> Iterator[str]:
    cells = line.split("\t")
    if len(cells) != len(COLUMNS):
        yield f"{len(cells)} columns instead of {len(COLUMNS)}. Remove the tabs after MISC."
        return
    for name, cell in (("ID", cells[0]), ("HEAD", cells[6])):
        if _LEADING_ZERO.search(cell):
            yield f"{name} {cell!r:.40} has a leading zero. Remove it."
    if not _WHITESPACE.search(line):
        return
    spaced = ("MISC",) if "-" in cells[0] else ("FORM", "LEMMA", "MISC")
    for name, cell in zip(COLUMNS, cells, strict=True):
        if name not in spaced and _WHITESPACE.search(cell):
            yield f"{name} {cell!r:.60} has whitespace. Remove it."
        elif re.search(r"^\s|\s\s|\s$", cell):
            yield f"{name} {cell!r:.60} has whitespace at an end, or twice in a row. Remove it."
