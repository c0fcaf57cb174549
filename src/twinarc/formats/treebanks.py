"""Files of annotated sentences: trees in CoNLL-U or CoNLL-X, and entities in IOB2."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain
from typing import Literal, TypeAlias

from twinarc.document import Sentence
from twinarc.formats.conllu_runs import read_runs
from twinarc.formats.conllx import read_conllx
from twinarc.formats.files import StrPath, TextFile, extension, string_blocks, whole_lines
from twinarc.formats.iob2 import looks_like_iob2, read_iob2

TreebankKind: TypeAlias = Literal["conllu", "conllx", "iob2"]

_KINDS: dict[str, TreebankKind] = {
    ".conllu": "conllu",
    **dict.fromkeys((".conllx", ".conll"), "conllx"),
    **dict.fromkeys((".iob2", ".iob", ".bio"), "iob2"),
}
_WORD_OF_CONLLU = re.compile(r"^1(\t[^\t\r\n]+){9}\s*$", re.MULTILINE)


def treebank_kind(path: StrPath) -> TreebankKind | None:
    return _KINDS.get(extension(path))


def read_treebank(file: TextFile, kind: TreebankKind | None = None) -> Iterator[Sentence]:
    """Read sentences lazily, as the given kind, or else by the extension, or else as CoNLL-U.

    IOB2 goes by many names, such as ``train.txt`` and ``eng.conll``, so its first lines decide.
    """
    kind, chunks = kind or treebank_kind(file.path), file.chunks()
    opening = next(chunks, "")
    chunks = chain([opening], chunks)
    lines = whole_lines((block for chunk in chunks for block in string_blocks(chunk)), file.name)
    if looks_like_iob2(opening) or (kind == "iob2" and not _WORD_OF_CONLLU.search(opening)):
        yield from read_iob2(lines, file.name)
    elif kind == "conllx":
        yield from read_conllx(lines, file.name)
    else:
        for batch in read_runs(chunks, file.name, None):
            yield from batch.sentences()
