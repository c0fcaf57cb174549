"""Files of trees, in CoNLL-U or CoNLL-X."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, TypeAlias

from twinarc.document import Sentence
from twinarc.formats.conllu_runs import read_runs
from twinarc.formats.conllx import read_conllx
from twinarc.formats.files import StrPath, TextFile, extension

TreebankKind: TypeAlias = Literal["conllu", "conllx"]

_KINDS: dict[str, TreebankKind] = {".conllu": "conllu", ".conllx": "conllx", ".conll": "conllx"}


def treebank_kind(path: StrPath) -> TreebankKind | None:
    return _KINDS.get(extension(path))


def read_treebank(file: TextFile, kind: TreebankKind | None = None) -> Iterator[Sentence]:
    """Read sentences lazily, as the given kind, or else by the extension, or else as CoNLL-U."""
    if (kind or treebank_kind(file.path)) == "conllx":
        return read_conllx(file.lines(), file.name)
    batches = read_runs(file.chunks(), file.name, None)
    return (sentence for batch in batches for sentence in batch.sentences())
