"""Word lists for the lemmatiser: a lemma, or a form and its lemma, on each line."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from typing import NamedTuple
from unicodedata import normalize

from twinarc.errors import InputError
from twinarc.formats.files import TextFile

_COUNT = re.compile(r"[0-9]{1,12}")
_SEPARATOR = re.compile(r"\s*[,;]\s*|\s+")
_UNIVERSAL_TAGS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"


class LexiconEntry(NamedTuple):
    """``upos`` is empty for any tag. ``count`` says how common the lemma is."""

    form: str
    lemma: str
    upos: str
    frequency: int


def read_lexicon(file: TextFile, treebank_tags: Container[str | None]) -> Iterator[LexiconEntry]:
    """Read lines of ``[FORM] LEMMA [UPOS [COUNT]]``. Only with tabs may a cell hold a space."""
    found = False
    for number, line in enumerate(file.lines(), 1):
        if not (line := normalize("NFC", line).strip()) or line.startswith("#"):
            continue
        parts = line.split("\t") if "\t" in line else _SEPARATOR.split(line)
        cells = [cell for part in parts if (cell := part.strip().strip('"'))]
        count = int(cells.pop()) if len(cells) > 2 and _COUNT.fullmatch(cells[-1]) else 1
        tag = cells[-1] if len(cells) > 1 else ""
        upos = cells.pop() if tag in treebank_tags or tag in _UNIVERSAL_TAGS.split() else ""
        if not 1 <= len(cells) <= 2:
            message = (
                f"{line!r:.60} is not [FORM] LEMMA [UPOS [COUNT]], with a tag such as NOUN. "
                "Put tabs between the cells, and # before a heading."
            )
            raise InputError(message, file.name, number)
        found = True
        yield LexiconEntry(cells[0], cells[-1], upos, count)
    if not found:
        raise InputError("no words. Give a lemma, or a form and its lemma, a line.", file.name)
