"""CoNLL-U straight to tables, several times faster than by way of ``Word`` objects.

Only a sentence that is plainly well formed is cut into columns here. Any other goes to the usual
reader, so a file means the same, and has the same errors, as everywhere else.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from twinarc.document import Sentence
from twinarc.errors import OnError
from twinarc.formats.conllu import read_conllu
from twinarc.formats.files import string_blocks, whole_lines
from twinarc.query.table import Table, table_of

_MOST_WORDS = 1000
_MOST_CHARACTERS = 1 << 20  # with no blank line, as in a file whose rows a spreadsheet padded
_NUMBERS = {str(number): number for number in range(_MOST_WORDS + 1)}
_LINE_STARTS = [f"\n{id}" for id in _NUMBERS]
_COMMENTS = re.compile(r"(?:#[^\n]*\n)*")
_RANGE_LINE = re.compile(r"\n([0-9]{1,3})-([0-9]{1,3})(?:\t[^\t\n]+){9}(?=\n\1\t)")
_STRAY_SPACE = re.compile(r" (?:\s|$|(?<=\s ))")
_PLACES = {"form": 1, "lemma": 2, "upos": 3, "xpos": 4, "feats": 5, "deprel": 7, "misc": 9}
_ANCHOR_ROW = "0" + "\t" * 9


def scan_conllu(chunks: Iterable[str], source: str, on_error: OnError = None) -> Iterator[Table]:
    """The basic tree of each sentence. The chunks of text may end anywhere but inside CR LF."""
    rest, line = "", 1
    chunks = iter(chunks)
    for chunk in chunks:
        text = chunk.replace("\r\n", "\n").replace("\r", "\n") if "\r" in chunk else chunk
        *blocks, rest = (rest + text).split("\n\n")
        held = ""
        for block in blocks:
            block, held = held + block, ""
            if table := _plain_table(block, source, line):
                yield table
            elif _ends_in_comment(block):  # which belongs to the next sentence
                held = block + "\n\n"
                continue
            else:
                yield from map(table_of, _read(block, source, line, on_error))
            line += block.count("\n") + 2
        rest = held + rest
        if len(rest) > _MOST_CHARACTERS:
            break
    parts = (part for text in chain([rest], chunks) for part in string_blocks(text))
    yield from map(table_of, read_conllu(whole_lines(parts, source), source, on_error, line))


def _ends_in_comment(block: str) -> bool:
    return block.rstrip().rpartition("\n")[2].lstrip("\ufeff ")[:1] == "#"


def _read(block: str, source: str, line: int, on_error: OnError = None) -> Iterator[Sentence]:
    return read_conllu(block.split("\n"), source, on_error, line)


def _sentence(block: str, source: str, line: int) -> Sentence:
    return next(_read(block, source, line))


def _plain_table(block: str, source: str, line: int) -> Table | None:
    comments = _COMMENTS.match(block)
    assert comments is not None
    rows = "\n" + block[comments.end() :]
    if " " in rows and _STRAY_SPACE.search(rows):
        return None
    last_in_range = 0
    if ranges := _RANGE_LINE.findall(rows):
        for first, last in ranges:
            if not last_in_range < int(first) < int(last):
                return None
            last_in_range = int(last)
        rows = _RANGE_LINE.sub("", rows)
    # Each id keeps a line break before it, which shows that every row has ten cells.
    marked = rows.replace("\n", "\t\n")
    count, cells = len(marked) - len(rows), (_ANCHOR_ROW + marked).split("\t")
    if len(cells) != 10 * (count + 1) or cells[10::10] != _LINE_STARTS[1 : count + 1]:
        return None
    try:
        heads = list(map(_NUMBERS.__getitem__, cells[16::10]))
    except KeyError:
        return None
    if max(last_in_range, *heads) > count or not all(cells[10:]):
        return None
    columns = {name: cells[place::10] for name, place in _PLACES.items()}
    arcs = list(zip(heads, range(1, count + 1), cells[17::10], strict=True))
    make_sentence = partial(_sentence, block, source, line)
    return Table(columns, arcs, count, comments[0].split("\n")[:-1], make_sentence)
