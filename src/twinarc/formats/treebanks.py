"""Files of trees, in CoNLL-U or CoNLL-X."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, TypeAlias

from twinarc.document import Sentence
from twinarc.formats.conllu import read_conllu
from twinarc.formats.conllx import read_conllx
from twinarc.formats.files import StrPath, TextFile, extension

TreebankKind: TypeAlias = Literal["conllu", "conllx"]

_KINDS: dict[str, TreebankKind] = {".conllu": "conllu", ".conllx": "conllx", ".conll": "conllx"}


def treebank_kind(path: StrPath) -> TreebankKind | None:
    return _KINDS.get(extension(path))


def read_treebank(file: TextFile, kind: TreebankKind | None = None) -> Iterator[Sentence]:
    """Read sentences lazily, as the given kind, or else by the extension, or else as CoNLL-U."""
    read = read_conllx if (kind or treebank_kind(file.path)) == "conllx" else read_conllu
    return read(file.lines(), file.name)
