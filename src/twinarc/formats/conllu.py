"""CoNLL-U, read and written so that every comment and cell comes back as it was."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np

from twinarc.batch import (
    CELLS,
    NOWHERE,
    WORDS_READ_AT_ONCE,
    Batch,
    Column,
    Header,
    Range,
    batches_of,
)
from twinarc.document import EmptyNode, Sentence
from twinarc.errors import InputError, OnError, skip_or_raise
from twinarc.formats.limits import SENTENCE_LINES
from twinarc.packing import Packing

COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_NUMBER = re.compile(r"[0-9]{1,9}")
_RANGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_OPENING = re.compile(r"1[\t-]|# ?(sent_id|newpar|newdoc)")
_OWN_COMMENT = re.compile(r"#\s*(sent_id|text)\s*=")
_EMPTY_NODE = re.compile(r"([0-9]{1,9})\.[0-9]{1,9}")
_FEW_COLUMNS = 5  # a row of no more may be meant as IOB2
_IDS = {str(number): number for number in range(1000)}


def read_conllu(
    lines: Iterable[str], source: str | None = None, on_error: OnError = None
) -> Iterator[Sentence]:
    """What ``read_batches`` gives, as objects."""
    return (each for batch in read_batches(lines, source, on_error) for each in batch.sentences())


def read_batches(
    lines: Iterable[str], source: str | None = None, on_error: OnError = None, first_line: int = 1
) -> Iterator[Batch]:
    """Read lazily. A line that breaks the format is an ``InputError``, after all before it."""
    blocks: list[_Block] = []
    words = 0
    try:
        for found in _blocks(lines, source, first_line):
            if isinstance(found, _Block):
                blocks.append(found)
                words += len(found.rows)
            if blocks and (words >= WORDS_READ_AT_ONCE or isinstance(found, InputError)):
                full, blocks, words = blocks, [], 0
                yield _batch(full)
            if isinstance(found, InputError):
                skip_or_raise(found, on_error)
    except InputError:  # the lines themselves may fail
        if blocks:
            yield _batch(blocks)
        raise
    if blocks:
        yield _batch(blocks)


def _blocks(lines: Iterable[str], source: str | None, start: int) -> Iterator[_Block | InputError]:
    block: _Block | None = _Block(source)  # None from a bad line to the end of its sentence
    line = ""
    for number, given in enumerate(chain(lines, [None]), start):
        # Files joined with `cat` keep each part's byte-order mark.
        previous, line = line, (given or "").rstrip("\r\n").lstrip("\ufeff ")
        had_rows, is_blank = block is None or block.has_rows, not line or line.isspace()
        try:
            if block and not is_blank:
                block.add(line, number)
                continue
            if block and (
                had_rows or block.names_sentence or (given is None and block.header.line)
            ):
                finished, block = block, _Block(source)
                yield finished.finish()
        except InputError as error:
            yield error
            block = None
        if block is None and is_blank:
            block = _Block(source)
        elif block is None and had_rows and _OPENING.match(line) and previous[:2] != "1-":
            block = _Block(source)  # the blank line before this sentence is missing
            try:
                block.add(line, number)
            except InputError:
                block = None


def _batch(blocks: Sequence[_Block]) -> Batch:
    _, *cells = zip(*(row for block in blocks for row in block.rows), strict=True)
    columns = {name: Column.of(own) for name, own in zip(CELLS, cells, strict=True)}
    for name in CELLS[1:]:
        columns[name] = columns[name].map(_head if name == "head" else _value)
    places = np.full((len(cells[0]), 3), NOWHERE)
    places[:, 2] = [line for block in blocks for line in block.lines]
    packing = Packing([len(block.rows) for block in blocks])
    return Batch([block.header for block in blocks], packing, columns, places)


def _value(cell: str) -> str | None:
    return None if cell == "_" else cell


def _head(cell: str) -> int | None:
    return None if cell == "_" else int(cell)


class _Block:
    """The lines of one sentence, checked as they arrive. ``rows`` has its words' cells."""

    def __init__(self, source: str | None) -> None:
        self.source = source
        self.header = Header([], source)
        self.names_sentence = False  # other comments, such as a licence, may stand apart
        self.has_rows = False
        self.rows: list[list[str]] = []
        self.lines: list[int] = []
        self.empty_nodes: list[EmptyNode] = []
        self.range_end = self.range_line = self.highest_head = 0

    def add(self, line: str, number: int) -> None:
        first = self.header.line = self.header.line or number
        if number - first >= SENTENCE_LINES:
            message = f"a sentence over the limit of {SENTENCE_LINES:,} lines. Split it."
            raise InputError(message, self.source, first)
        if line[0] == "#":
            self._add_comment(line, number)
            return
        cells = line.split("\t")
        if len(cells) != len(COLUMNS) or " " in line or "" in cells:
            cells = self._trimmed_cells(line, number)
        if cells[0] in _IDS or _NUMBER.fullmatch(cells[0]):
            self._add_word(cells, number)
        elif match := _RANGE.fullmatch(cells[0]):
            self._add_range(int(match[1]), int(match[2]), cells, number)
        elif match := _EMPTY_NODE.fullmatch(cells[0]):
            self._add_empty_node(int(match[1]), cells, number)
        else:
            message = f"ID {cells[0][:40]!r} is not a number (3), range (3-4) or empty node (3.1)."
            raise InputError(message, self.source, number)
        self.has_rows = True

    def _add_comment(self, line: str, number: int) -> None:
        if self.has_rows:
            message = "a comment inside a sentence. Put a blank line before it, or move it up."
            raise InputError(message, self.source, number)
        self.names_sentence |= bool(_OWN_COMMENT.match(line))
        # Spreadsheets pad every row with tabs.
        self.header.comments.append(line.rstrip(" \t"))

    def _trimmed_cells(self, line: str, number: int) -> list[str]:
        cells = [cell.strip(" ") for cell in line.split("\t")]
        while len(cells) > len(COLUMNS) and not cells[-1]:
            cells.pop()
        if len(cells) != len(COLUMNS):
            raise InputError(_wrong_columns(line, len(cells)), self.source, number)
        if "" in cells:
            message = f"{COLUMNS[cells.index('')]} is empty. Write _ for a cell with no value."
            raise InputError(message, self.source, number)
        return cells

    def _add_word(self, cells: list[str], number: int) -> None:
        given, words, head = int(cells[0]), len(self.rows), cells[6]
        if given != words + 1:
            place = f"follows ID {words}" if words else "starts the sentence"
            advice = "Put a blank line between sentences" if given == 1 else "Renumber the words"
            message = f"ID {given} {place}, where {words + 1} was expected. {advice}."
            raise InputError(message, self.source, number)
        if head in _IDS or _NUMBER.fullmatch(head):
            if int(head) > self.highest_head:
                self.highest_head = int(head)
        elif head != "_":
            message = f"HEAD {head[:40]!r} is not a word's ID, 0 or _."
            raise InputError(message, self.source, number)
        self.rows.append(cells)
        self.lines.append(number)

    def _add_empty_node(self, after: int, cells: list[str], number: int) -> None:
        last, words = self.empty_nodes[-1] if self.empty_nodes else None, len(self.rows)
        before = int(last.id.partition(".")[2]) if last and last.after == after else 0
        problem = None
        if after != words:
            problem = f"follows word {words}. Move or renumber it."
        elif cells[0] != f"{after}.{before + 1}":
            problem = f"stands where {after}.{before + 1} was expected. Renumber it."
        elif words in self.header.ranges:
            problem = "stands between a range and its first word. Move it above the range."
        if problem:
            raise InputError(f"empty node {cells[0]} {problem}", self.source, number)
        self.empty_nodes.append(EmptyNode(cells[0], tuple(cells[1:])))

    def _add_range(self, first: int, last: int, cells: list[str], number: int) -> None:
        words = len(self.rows)
        if first != words + 1 or last <= first or self.range_end > words:
            message = (
                f"range {cells[0]} must start at the next word ({words + 1}), cover two "
                "words or more, and overlap no other range."
            )
            raise InputError(message, self.source, number)
        self.header.ranges[words] = Range(last - words, cells[1], tuple(cells[2:]))
        self.range_end, self.range_line = last, number

    def finish(self) -> _Block:
        words = len(self.rows)
        if self.range_end > words:
            message = f"the range ends at word {self.range_end}, but the sentence has {words}."
            raise InputError(message, self.source, self.range_line)
        if not words:
            message = (
                "a sentence with no words. Put its words right under its comments, or remove those."
            )
            raise InputError(message, self.source, self.header.line)
        if self.highest_head > words:
            heads = ((_head(row[6]) or 0, n) for row, n in zip(self.rows, self.lines, strict=True))
            head, line = next(pair for pair in heads if pair[0] > words)
            message = f"HEAD {head} is past the sentence's last word, {words}."
            raise InputError(message, self.source, line)
        self.header.empty_nodes = self.empty_nodes
        return self


def _wrong_columns(line: str, found: int) -> str:
    problem = f"{found} column{'' if found == 1 else 's'} instead of {len(COLUMNS)}."
    if "\0" in line:
        return f"{problem} The file looks like UTF-16: save it as UTF-8, or use --encoding."
    if len(line.split()) >= len(COLUMNS) > found and line[0].isdigit():
        return f"{problem} Separate the columns with tabs, not spaces."
    if found == 1:
        return (
            f"{problem} CoNLL-U separates columns with tabs. To parse plain text, say --input text."
        )
    advice = "Give each column one cell, with _ where it has no value."
    if found <= _FEW_COLUMNS:
        advice += " In IOB2, each word is followed by a tag such as O or B-PER, without quotes."
    return f"{problem} {advice}"


def write_conllu(sentences: Iterable[Sentence]) -> Iterator[str]:
    """A block for each sentence or, where it has ``trees``, for each of those."""
    trees = (tree for each in sentences for tree in (each.alternatives() or [each]))
    for batch in batches_of(trees):
        for header, rows in zip(batch.headers, format_rows(batch), strict=True):
            yield format_comments(header.comments, header.from_raw_text) + rows


def format_sentence(sentence: Sentence) -> str:
    """One sentence's block, without its ``trees``."""
    (rows,) = format_rows(Batch.of([sentence]))
    return format_comments(sentence.comments, sentence.from_raw_text) + rows


def format_comments(comments: Sequence[str], from_raw_text: bool) -> str:
    lines = "\n".join([*comments, ""])
    return unicodedata.normalize("NFC", lines) if from_raw_text else lines


def format_rows(batch: Batch) -> list[str]:
    """Each sentence's rows, with the blank line that ends them."""
    ids = Column.of_heads(batch.packing.ids).map(str).values()
    cells = (batch[cell].map(_cell).values() for cell in CELLS[1:])
    rows = list(map("\t".join, zip(ids, batch["form"].values(), *cells, strict=True)))
    blocks = []
    for header, words in zip(batch.headers, batch.packing.slices, strict=True):
        own = rows[words]
        if header.ranges or header.empty_nodes:
            own = _with_other_rows(header, own)
        block = "\n".join([*own, "", ""])
        blocks.append(unicodedata.normalize("NFC", block) if header.from_raw_text else block)
    return blocks


def _cell(value: object) -> str:
    return "_" if value is None or value == "" else str(value)


def _with_other_rows(header: Header, words: list[str]) -> list[str]:
    """The words' rows, with those of the empty nodes and the multiword tokens among them."""
    others = [(node.after, "\t".join((node.id, *node.cells))) for node in header.empty_nodes]
    others += [
        (place, "\t".join((f"{place + 1}-{place + size}", form, *cells)))
        for place, (size, form, cells) in header.ranges.items()
        if size > 1
    ]
    others.sort(key=lambda other: other[0])
    for place, row in reversed(others):
        words.insert(place, row)
    return words
