"""The four kinds of input, behind one reader."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Literal, TypeAlias, get_args

from twinarc.document import Sentence
from twinarc.errors import InputError, UsageError
from twinarc.formats.conllu import read_conllu
from twinarc.formats.files import TextFile, extension, whole_lines
from twinarc.formats.text import Passage, read_lines, read_paragraphs, read_tokens

InputKind: TypeAlias = Literal["text", "lines", "tokens", "conllu"]

_CONLLU_OPENING = re.compile(
    r"# ?(sent_id|text|newdoc id|global\.columns) ?=|1(-\d+)?(\t[^\t]+){9}$"
)


def read_blocks(
    blocks: Iterable[str], kind: InputKind, source: str | None = None
) -> Iterator[Sentence | Passage]:
    if kind == "conllu":
        return read_conllu(whole_lines(blocks), source)
    if kind == "tokens":
        return read_tokens(blocks, source)
    if kind == "lines":
        return read_lines(blocks, source)
    if kind == "text":
        return read_paragraphs(blocks, source)
    raise UsageError(f"no input kind {kind!r}. Choose from: {', '.join(get_args(InputKind))}.")


def file_kind(file: TextFile, kind: InputKind | None) -> InputKind:
    return kind or ("conllu" if extension(file.path) == ".conllu" else "text")


def read_file(file: TextFile, kind: InputKind | None) -> Iterator[Sentence | Passage]:
    """Without a kind, ``.conllu`` means CoNLL-U and any other name running text."""
    blocks = file.blocks()
    first = next(blocks, "")
    if kind is None and file_kind(file, kind) == "text" and _CONLLU_OPENING.match(first):
        message = "this looks like CoNLL-U. Say which it is: --input conllu, or --input text."
        raise InputError(message, file.name, 1)
    yield from read_blocks(chain([first], blocks), file_kind(file, kind), file.name)
