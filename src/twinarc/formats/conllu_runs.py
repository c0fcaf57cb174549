"""Reading a file of CoNLL-U, in runs of many sentences.

A run that is plainly well formed is cut into columns at once. Any other is left to
``read_batches``, which alone decides what is forgiven and what is an error.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

import numpy as np

from twinarc.arrays import ranges
from twinarc.batch import CELLS, NOWHERE, Batch, Column, Header, Range
from twinarc.document import EmptyNode
from twinarc.errors import InputError, OnError
from twinarc.formats.conllu import COLUMNS, read_batches
from twinarc.formats.files import string_blocks, whole_lines
from twinarc.packing import Packing

_RUN = 1 << 19  # characters
_NUMBERS = {str(number): number for number in range(1000)}
_IDS, _HEADS = list(_NUMBERS), {**_NUMBERS, "_": 0}
_PLACES = {name: place for place, name in enumerate(("id", *CELLS))}
_OTHER_LINES = re.compile(r"\n(?![0-9]+\t)(.*(?:\n#.*)*)")  # not a word, and any comments after it
_WHOLE_SENTENCES = re.compile(r"(?s:.*)\n[0-9].*\n\n")
_TAB, _BREAK, _SPACE = b"\t\n "


def read_runs(
    chunks: Iterable[str], source: str | None, on_error: OnError, characters: int = 0
) -> Iterator[Batch]:
    """Read lazily, from parts of text that may end anywhere but inside CR LF.

    A run has about so many ``characters``, by default enough for some thousands of words.
    """
    chunks, rest, line = _joined(chunks, characters or _RUN), "", 1
    for chunk in chunks:
        rest += chunk.replace("\r\n", "\n").replace("\r", "\n") if "\r" in chunk else chunk
        if found := _WHOLE_SENTENCES.match(rest):
            run, rest = found[0], rest[found.end() :]
            if (batch := _plain_batch(run, source, line)) is not None:
                yield batch
            else:
                yield from read_batches(run.split("\n"), source, on_error, line)
            line += run.count("\n")
        else:  # no blank line, as where a spreadsheet padded the rows
            break
    blocks = (block for text in chain([rest], chunks) for block in string_blocks(text))
    yield from read_batches(whole_lines(blocks, source), source, on_error, line)


def _joined(chunks: Iterable[str], characters: int) -> Iterator[str]:
    """Parts of so many characters or more. What comes before an error is yielded first."""
    parts: list[str] = []
    size = 0
    try:
        for chunk in chunks:
            parts.append(chunk)
            if (size := size + len(chunk)) >= characters:
                yield "".join(parts)
                parts, size = [], 0
    except InputError:
        yield "".join(parts)
        raise
    yield "".join(parts)


def _plain_batch(run: str, source: str | None, line: int) -> Batch | None:
    """The batch of some whole sentences, or ``None`` if anything in them is unusual."""
    # The parts are rows of words and other lines, by turns.
    _, opening, *parts = _OTHER_LINES.split("\n\n" + run[:-1])
    header = _header(opening.split("\n")[1:], source, line)
    line += len(header.comments)
    headers, sizes, starts, counts, ids = [], [], [], [], []
    words = range_end = 0
    for rows, others in zip(parts[:-1:2], parts[1::2], strict=True):
        starts.append(line)
        counts.append(count := rows.count("\n"))
        other, *comments = others.split("\n")
        words += count
        line += count + 1
        if not other and words >= max(range_end, 1):
            headers.append(header)
            sizes.append(words)
            ids += _IDS[1 : words + 1]
            header, words, range_end = _header(comments, source, line), 0, 0
            line += len(comments)
        elif comments or (range_end := _add_row(header, other, words, range_end)) < 0:
            return None
    columns, packing = _Columns("".join(parts[::2]) + "\n"), Packing(sizes)
    if not columns.are_plain() or columns.cells("id") != ids:
        return None
    heads = Column.of(columns.cells("head"))
    if (heads.renumbered(_HEADS, len(_HEADS)) > packing.sizes[packing.owners]).any():
        return None
    columns.made["head"] = heads.map(_NUMBERS.get)
    places = np.full((packing.words, 3), NOWHERE)
    places[:, 2] = ranges(np.array(starts), np.array(counts))
    return Batch(headers, packing, columns, places)


def _header(comments: list[str], source: str | None, line: int) -> Header:
    return Header([comment.rstrip(" \t") for comment in comments], source, line)


def _add_row(header: Header, row: str, words: int, range_end: int) -> int:
    """Note a range or an empty node, and return the last range's end, or -1 for any other line."""
    id, *cells = row.split("\t")
    if len(cells) != len(COLUMNS) - 1 or not all(cells) or " \t" in f"{row}\t" or "\t " in row:
        return -1
    first, _, last = id.partition("-")
    if _NUMBERS.get(first) == words + 1 < _NUMBERS.get(last, 0) and range_end <= words:
        header.ranges[words] = Range(int(last) - words, cells[0], tuple(cells[1:]))
        return int(last)
    before = sum(node.after == words for node in header.empty_nodes)
    if id != f"{words}.{before + 1}" or words in header.ranges:
        return -1
    header.empty_nodes = [*header.empty_nodes, EmptyNode(id, tuple(cells))]
    return range_end


class _Columns(Mapping[str, Column]):
    """The columns of some rows, each cut out and numbered only when it is first asked for."""

    def __init__(self, rows: str) -> None:
        self._bytes = np.frombuffer(rows.encode(errors="surrogatepass"), np.uint8)
        self._edges = np.flatnonzero(self._bytes <= _BREAK)  # the byte before each cell
        self.made: dict[str, Column] = {}

    def are_plain(self) -> bool:
        """Whether every row has ten cells, and none is empty or has a space at an end."""
        marks, row = self._bytes[self._edges], bytes([_BREAK, *[_TAB] * (len(COLUMNS) - 1)])
        ends = self._bytes[np.concatenate([self._edges[:-1] + 1, self._edges[1:] - 1])]
        return marks.tobytes() == row * (len(marks) // len(row)) + b"\n" and ends.min() > _SPACE

    def cells(self, name: str) -> list[str]:
        starts = self._edges[_PLACES[name] : -1 : len(COLUMNS)]
        ends = self._edges[_PLACES[name] + 1 :: len(COLUMNS)]
        text = self._bytes[ranges(starts, ends - starts)].tobytes().decode(errors="surrogatepass")
        return text.split(text[0])[1:]

    def __getitem__(self, name: str) -> Column:
        if name not in self.made:
            column = Column.of(self.cells(name))
            labels = [None if each == "_" and name != "form" else each for each in column.labels]
            self.made[name] = Column(column.numbers, labels)
        return self.made[name]

    def __iter__(self) -> Iterator[str]:
        return iter(CELLS)

    def __len__(self) -> int:
        return len(CELLS)
