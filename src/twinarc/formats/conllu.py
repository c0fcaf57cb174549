"""CoNLL-U, read and written so that every comment and cell comes back as it was."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain, count, repeat

from twinarc.columns import WORD_CELLS, ColumnSentence
from twinarc.document import EmptyNode, Sentence, Token, Word
from twinarc.errors import InputError, OnError, skip_or_raise
from twinarc.formats.limits import SENTENCE_LINES

COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_NUMBER = re.compile(r"[0-9]{1,9}")
_RANGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_OPENING = re.compile(r"1[\t-]|# ?(sent_id|newpar|newdoc)")
_OWN_COMMENT = re.compile(r"#\s*(sent_id|text)\s*=")
_EMPTY_NODE = re.compile(r"([0-9]{1,9})\.[0-9]{1,9}")


def read_conllu(
    lines: Iterable[str], source: str | None = None, on_error: OnError = None, first_line: int = 1
) -> Iterator[Sentence]:
    """Read sentences lazily. A line that breaks the format raises ``InputError``."""
    block: _Block | None = _Block(source)  # None from a bad line to the end of its sentence
    line = ""
    for number, given in enumerate(chain(lines, [None]), first_line):
        # Files joined with `cat` keep each part's byte-order mark.
        previous, line = line, (given or "").rstrip("\r\n").lstrip("\ufeff ")
        had_rows = block is None or block.has_rows
        try:
            if block and line.strip():
                block.add(line, number)
            elif block and (
                had_rows or block.names_sentence or (given is None and block.first_line)
            ):
                finished, block = block, _Block(source)
                yield finished.finish()
        except InputError as error:
            skip_or_raise(error, on_error)
            block = None
        if block is None and not line.strip():
            block = _Block(source)
        elif block is None and had_rows and _OPENING.match(line) and previous[:2] != "1-":
            block = _Block(source)  # the blank line before this sentence is missing
            try:
                block.add(line, number)
            except InputError:
                block = None


class _Block:
    """The lines of one sentence, checked as they arrive."""

    def __init__(self, source: str | None) -> None:
        self.source = source
        self.first_line = 0
        self.names_sentence = False  # other comments, such as a licence, may stand apart
        self.comments: list[str] = []
        self.tokens: list[Token] = []
        self.empty_nodes: list[EmptyNode] = []
        self.words = 0
        self.range_end = 0
        self.range_line = 0

    @property
    def has_rows(self) -> bool:
        return bool(self.tokens or self.empty_nodes)

    def add(self, line: str, number: int) -> None:
        self.first_line = self.first_line or number
        if number - self.first_line >= SENTENCE_LINES:
            message = f"a sentence over the limit of {SENTENCE_LINES:,} lines. Split it."
            raise InputError(message, self.source, self.first_line)
        (self._add_comment if line.startswith("#") else self._add_row)(line, number)

    def _add_comment(self, line: str, number: int) -> None:
        if self.has_rows:
            message = "a comment inside a sentence. Put a blank line before it, or move it up."
            raise InputError(message, self.source, number)
        self.names_sentence |= bool(_OWN_COMMENT.match(line))
        # Spreadsheets pad every row with tabs.
        self.comments.append(line.rstrip(" \t"))

    def _add_row(self, line: str, number: int) -> None:
        cells = self._cells(line, number)
        if _NUMBER.fullmatch(cells[0]):
            self._add_word(cells, number)
        elif match := _RANGE.fullmatch(cells[0]):
            self._add_range(int(match[1]), int(match[2]), cells, number)
        elif match := _EMPTY_NODE.fullmatch(cells[0]):
            self._add_empty_node(int(match[1]), cells, number)
        else:
            message = f"ID {cells[0][:40]!r} is not a number (3), range (3-4) or empty node (3.1)."
            raise InputError(message, self.source, number)

    def _cells(self, line: str, number: int) -> list[str]:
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
        given = int(cells[0])
        if given != self.words + 1:
            place = f"follows ID {self.words}" if self.words else "starts the sentence"
            advice = "Put a blank line between sentences" if given == 1 else "Renumber the words"
            message = f"ID {given} {place}, where {self.words + 1} was expected. {advice}."
            raise InputError(message, self.source, number)
        lemma, upos, xpos, feats, head, deprel, deps, misc = (
            None if cell == "_" else cell for cell in cells[2:]
        )
        if head is not None and not _NUMBER.fullmatch(head):
            message = f"HEAD {head[:40]!r} is not a word's ID, 0 or _."
            raise InputError(message, self.source, number)
        head_id = None if head is None else int(head)
        word = Word(given, cells[1], lemma, upos, xpos, feats, head_id, deprel, deps, misc, number)
        self.words = given
        if given <= self.range_end:
            self.tokens[-1].words.append(word)
        else:
            self.tokens.append(Token(word.form, [word]))

    def _add_empty_node(self, after: int, cells: list[str], number: int) -> None:
        last = self.empty_nodes[-1] if self.empty_nodes else None
        before = int(last.id.partition(".")[2]) if last and last.after == after else 0
        problem = None
        if after != self.words:
            problem = f"follows word {self.words}. Move or renumber it."
        elif cells[0] != f"{after}.{before + 1}":
            problem = f"stands where {after}.{before + 1} was expected. Renumber it."
        elif self.range_end > self.words and not self.tokens[-1].words:
            problem = "stands between a range and its first word. Move it above the range."
        if problem:
            raise InputError(f"empty node {cells[0]} {problem}", self.source, number)
        self.empty_nodes.append(EmptyNode(cells[0], tuple(cells[1:])))

    def _add_range(self, first: int, last: int, cells: list[str], number: int) -> None:
        if first != self.words + 1 or last <= first or self.range_end > self.words:
            message = (
                f"range {cells[0]} must start at the next word ({self.words + 1}), cover two "
                "words or more, and overlap no other range."
            )
            raise InputError(message, self.source, number)
        self.tokens.append(Token(cells[1], [], cells=tuple(cells[2:])))
        self.range_end, self.range_line = last, number

    def finish(self) -> Sentence:
        if self.range_end > self.words:
            message = f"the range ends at word {self.range_end}, but the sentence has {self.words}."
            raise InputError(message, self.source, self.range_line)
        if not self.words:
            message = (
                "a sentence with no words. Put its words right under its comments, or remove those."
            )
            raise InputError(message, self.source, self.first_line)
        sentence = Sentence(
            self.tokens, self.comments, self.empty_nodes, source=self.source, line=self.first_line
        )
        for word in sentence.words:
            if word.head is not None and word.head > self.words:
                message = f"HEAD {word.head} is past the sentence's last word, {self.words}."
                raise InputError(message, self.source, word.line)
        return sentence


def _wrong_columns(line: str, found: int) -> str:
    problem = f"{found} column{'s' * (found != 1)} instead of {len(COLUMNS)}."
    if "\0" in line:
        return f"{problem} The file looks like UTF-16: save it as UTF-8, or use --encoding."
    if len(line.split()) >= len(COLUMNS) > found and line[0].isdigit():
        return f"{problem} Separate the columns with tabs, not spaces."
    if found == 1:
        return (
            f"{problem} CoNLL-U separates columns with tabs. To parse plain text, say --input text."
        )
    return f"{problem} Give each column one cell, with _ where it has no value."


def write_conllu(sentences: Iterable[Sentence]) -> Iterator[str]:
    """A block for each sentence or, where it has ``trees``, for each of those."""
    for sentence in sentences:
        yield from map(format_sentence, sentence.alternatives() if sentence.trees else [sentence])


def format_sentence(sentence: Sentence) -> str:
    """One sentence block, with the blank line that ends it."""
    rows = _column_rows(sentence) if isinstance(sentence, ColumnSentence) else _rows(sentence)
    block = "\n".join([*sentence.comments, *rows]) + "\n\n"
    return unicodedata.normalize("NFC", block) if sentence.from_raw_text else block


def _rows(sentence: Sentence) -> list[str]:
    empty_rows: dict[int, list[str]] = {}
    for node in sentence.empty_nodes:
        empty_rows.setdefault(node.after, []).append("\t".join((node.id, *node.cells)))
    rows = [*empty_rows.get(0, ())]
    for token in sentence.tokens:
        if len(token.words) > 1:
            ids = f"{token.words[0].id}-{token.words[-1].id}"
            rows.append("\t".join((ids, token.form, *token.cells)))
        for w in token.words:
            rows.append(
                f"{w.id}\t{w.form}\t{w.lemma or '_'}\t{w.upos or '_'}\t{w.xpos or '_'}\t"
                f"{w.feats or '_'}\t{'_' if w.head is None else w.head}\t{w.deprel or '_'}\t"
                f"{w.deps or '_'}\t{w.misc or '_'}"
            )
            if empty_rows:
                rows += empty_rows.get(w.id, ())
    return rows


def _column_rows(sentence: ColumnSentence) -> list[str]:
    columns = sentence.columns
    cells = [columns.cells.get(cell) or repeat(None) for cell in WORD_CELLS]
    rows = [
        f"{id}\t{form}\t{lemma or '_'}\t{upos or '_'}\t{xpos or '_'}\t{feats or '_'}\t"
        f"{'_' if head is None else head}\t{deprel or '_'}\t{deps or '_'}\t{misc or '_'}"
        for id, form, lemma, upos, xpos, feats, head, deprel, deps, misc in zip(count(1), *cells)
    ]
    extra = 0  # how many more words than tokens there have been
    for ranges, (place, words) in enumerate(columns.multiword.items()):
        first = place + extra
        ids = f"{first + 1}-{first + len(words)}"
        row = "\t".join((ids, columns.forms[place], *columns.range_cells(place)))
        rows.insert(first + ranges, row)
        extra += len(words) - 1
    return rows
