"""Entities in columns: a word and its tag on each line, and a blank line after each sentence.

This covers Universal NER's layout, with ids and comments, and CoNLL-2003's, with ``-DOCSTART-``.
The tags may be IOB1, IOB2, BIOES or BILOU. What is written is Universal NER's layout, in IOB2.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import NamedTuple
from unicodedata import is_normalized, normalize

from twinarc.document import NO_SPACE, PREDICTED_CELLS, Sentence, Token, Word, comment_value
from twinarc.entities import (
    OUTSIDE,
    entity_spans,
    set_entity_spans,
    span_tags,
    tag_spans,
    with_mark,
)
from twinarc.errors import InputError, OnError, skip_or_raise
from twinarc.formats.limits import SENTENCE_LINES

_OPENING_LINES = 500  # from which the layout is told
_MOST_COLUMNS = 7  # CoNLL-X has eight or ten
_MOST_WORDS_IN_TOKEN = 4
_DOCUMENT_START = "-DOCSTART-"
_TAG = re.compile(r"O|[BIELSUM]-[^|]+")
_COMMENT = re.compile(r"#(\s|$|[\w.]+ ?=)")
_SPACES = re.compile(" +")
_NEXT_TOKEN = re.compile(r"\s*(\S+)")


class _Layout(NamedTuple):
    """Which cells hold the word and the tag. A numbered file has its ids before the words.

    Those count the words of a sentence or, with ``numbers_sentences``, the sentences.
    """

    is_numbered: bool
    tag: int
    columns: int
    numbers_sentences: bool = False

    @classmethod
    def of(cls, opening: Iterable[str]) -> _Layout | None:
        """The layout of these lines, if a column mostly holds tags."""
        lines = [cells for cells in map(_cells, opening) if not cells or cells[0][:1] != "#"]
        rows = [cells for cells in lines if cells and cells[0] != _DOCUMENT_START]
        if not rows or len(rows[0]) > _MOST_COLUMNS:
            return None
        is_numbered = len(rows[0]) > 2 and all(cells[0].isdecimal() for cells in rows[:20])
        found = []
        for place in range(1 + is_numbered, len(rows[0])):
            own = [cells[place] for cells in rows if place < len(cells)]
            # CoNLL-2003 has a column of chunks, in the same scheme.
            is_chunks = "B-NP" in own or "I-NP" in own
            if 2 * sum(bool(_TAG.fullmatch(cell)) for cell in own) > len(rows) and not is_chunks:
                found.append(place)
        if not found:
            return None
        repeats = [one[0] == other[0] for one, other in pairwise(lines) if one and other]
        # After numbered words, a second column of tags has the nested entities.
        tag = found[0 if is_numbered else -1]
        return cls(is_numbered, tag, len(rows[0]), is_numbered and 2 * sum(repeats) > len(repeats))

    def opens_sentence(self, cells: Sequence[str], rows: dict[int, str]) -> bool:
        """Whether a row's id shows that it is not in the sentence of the ``rows`` before it."""
        return self.is_numbered and (cells[0] == _first_id(rows)) != self.numbers_sentences

    def problem(self, line: str, cells: Sequence[str]) -> str | None:
        """Why a line is not a row. Only tabs keep a row's columns in place if it has more."""
        if len(cells) <= self.tag or ("\t" not in line.strip() and len(cells) != self.columns):
            return (
                f"{len(cells)} column{'' if len(cells) == 1 else 's'} where the first row has "
                f"{self.columns}. Give each word a line with its tag, and separate the columns "
                "with tabs if a word has a space."
            )
        if not _TAG.fullmatch(tag := cells[self.tag]):
            return f"the tag {tag!r:.40} is neither O nor a prefix and a type, such as B-PER."
        return None if cells[self.is_numbered] else "the word is empty. Remove the line."


def _cells(line: str) -> list[str]:
    row = line.lstrip("\ufeff ").rstrip(" \t\r\n")
    if "\t" in row:
        return [cell.strip(" ") for cell in row.split("\t")]
    return _SPACES.split(row) if row.strip() else []


def looks_like_iob2(opening: str) -> bool:
    """Whether a file that starts so has words and entity tags in columns."""
    return _Layout.of(opening.splitlines()[:_OPENING_LINES]) is not None


def read_iob2(
    lines: Iterable[str], source: str | None = None, on_error: OnError = None
) -> Iterator[Sentence]:
    """Read sentences lazily, with their entities as marks in MISC."""
    lines = iter(lines)
    opening = list(islice(lines, _OPENING_LINES))
    layout = _Layout.of(opening) or _Layout(is_numbered=False, tag=1, columns=2)
    for comments, rows in _blocks(chain(opening, lines), layout, source):
        try:
            sentence = _sentence(comments, rows, layout, source)
        except InputError as error:
            skip_or_raise(error, on_error)
        else:
            yield sentence


def _blocks(
    lines: Iterable[str], layout: _Layout, source: str | None
) -> Iterator[tuple[list[str], dict[int, str]]]:
    """Each sentence's comments, and its rows by their lines' numbers."""
    comments: list[str] = []
    rows: dict[int, str] = {}
    for number, given in enumerate(chain(lines, [""]), 1):
        line = given.lstrip("\ufeff ")
        cells = _cells(line)
        # Where words come first, "#" and "#tbt" may be words.
        is_comment = line.startswith("#") and (
            layout.is_numbered or bool(_COMMENT.match(line) and layout.problem(line, cells))
        )
        is_row = bool(cells) and not is_comment and cells[0] != _DOCUMENT_START
        if rows and (not is_row or layout.opens_sentence(cells, rows)):
            yield comments, rows
            comments, rows = [], {}
        if is_row:
            rows[number] = line
        elif cells:
            comments.append(line.rstrip(" \t\r\n") if is_comment else "# newdoc")
        if len(rows) > SENTENCE_LINES:
            message = f"a sentence over the limit of {SENTENCE_LINES:,} lines. Split it."
            raise InputError(message, source, min(rows))


def _first_id(rows: dict[int, str]) -> str:
    return _cells(next(iter(rows.values())))[0]


def _sentence(
    comments: list[str], rows: dict[int, str], layout: _Layout, source: str | None
) -> Sentence:
    words, tags = list[Word](), []
    for number, line in rows.items():
        if problem := layout.problem(line, cells := _cells(line)):
            raise InputError(problem, source, number)
        words.append(Word(len(words) + 1, cells[layout.is_numbered], line=number))
        tags.append(cells[layout.tag])
    text = comment_value(comments, "text") or ""
    if all(is_normalized("NFC", word.form) for word in words):
        text = normalize("NFC", text)
    tokens = _spaced_tokens(words, text) or [Token(word.form, [word]) for word in words]
    set_entity_spans(tokens, tag_spans(tags))
    return Sentence(tokens, comments, source=source, line=min(rows), entities_sought=True)


def _spaced_tokens(words: list[Word], text: str) -> list[Token] | None:
    """The words as the text spaces them, or ``None`` if it does not spell them."""
    tokens, place, at = [], 0, 0
    while place < len(words):
        if not (found := _next_token(words[place : place + _MOST_WORDS_IN_TOKEN + 1], text, at)):
            return None
        tokens.append(found[0])
        place, at = place + len(found[0].words), found[1]
    if text[at:].strip():
        return None
    at = 0
    for token in tokens:
        at = text.index(token.form, at) + len(token.form)
        if text[at : at + 1].strip() and len(token.words) > 1:
            token.cells = (*token.cells[:-1], NO_SPACE)
        elif text[at : at + 1].strip():
            token.words[0].misc = NO_SPACE
    return tokens


def _next_token(words: list[Word], text: str, at: int) -> tuple[Token, int] | None:
    """The token of the first words, and its end. French ``du`` stands for ``de`` and ``le``."""
    if not (run := _NEXT_TOKEN.match(text, at)):
        return None
    start, end = run.span(1)
    own_end = start + len(words[0].form)
    is_spelled = text.startswith(words[0].form, start)
    is_whole = own_end >= end or not words[0].form[-1].isalpha()  # unlike the "de" of "des"
    if is_spelled and (is_whole or _comes_next(words[1:2], text, own_end)):
        return Token(words[0].form, words[:1]), own_end
    for size in range(2, min(_MOST_WORDS_IN_TOKEN, len(words)) + 1):
        for stop in range(end, start, -1):
            if _comes_next(words[size : size + 1], text, stop):
                return Token(text[start:stop], words[:size]), stop
    return None


def _comes_next(following: list[Word], text: str, at: int) -> bool:
    """Whether the text goes on with this word or, if there is none, ends."""
    rest = text[at:].lstrip()
    return rest.startswith(following[0].form) if following else not rest


def format_iob2(sentence: Sentence) -> str:
    """A sentence's rows, with the blank line that ends them."""
    tags = span_tags(entity_spans(sentence.tokens), len(sentence))
    pairs = zip(sentence.words, tags, strict=True)
    rows = "".join(f"{word.id}\t{word.form}\t{tag or OUTSIDE}\t-\t-\n" for word, tag in pairs)
    return (normalize("NFC", rows) if sentence.from_raw_text else rows) + "\n"


def iob2_losses(sentence: Sentence) -> Iterator[str]:
    """The names of the parts of a sentence that ``format_iob2`` leaves out."""
    misc = {with_mark(word.misc, None) for word in sentence.words}
    held = {
        "lemmas, tags and trees": any(getattr(w, c) for w in sentence for c in PREDICTED_CELLS),
        "multiword tokens": len(sentence.tokens) < len(sentence.words),
        "empty nodes": sentence.empty_nodes,
        "MISC": misc - {None, NO_SPACE},
    }
    return (name for name, present in held.items() if present)
