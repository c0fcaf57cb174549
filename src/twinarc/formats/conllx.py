"""CoNLL-X (Buchholz and Marsi 2006), from which CoNLL-U grew.

CPOSTAG and POSTAG are ``upos`` and ``xpos``. PHEAD and PDEPREL, which CoNLL-U has no column for,
are kept in ``misc``.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from twinarc.document import Sentence, Token, Word
from twinarc.errors import OnError
from twinarc.formats.conllu import format_sentence, read_conllu

_PROJECTIVE = ("PHead=", "PDeprel=")
_SHORT_ROW = 8


def read_conllx(
    lines: Iterable[str], source: str | None = None, on_error: OnError = None
) -> Iterator[Sentence]:
    """Read sentences lazily. CoNLL-U is accepted too, since many ``.conll`` files hold it."""
    for sentence in read_conllu(_padded(lines), source, on_error):
        for word in sentence.words:
            if (word.deps or "0").isdecimal() and "=" not in (word.misc or ""):
                cells = zip(_PROJECTIVE, (word.deps, word.misc), strict=True)
                word.deps, word.misc = None, "|".join(k + v for k, v in cells if v) or None
        yield sentence


def _padded(lines: Iterable[str]) -> Iterator[str]:
    """Add the last two columns if the first row lacks them, as converters' files often do."""
    short = None
    for line in lines:
        row = line.lstrip("\ufeff ").rstrip()
        if row and not row.startswith("#"):
            short = row.count("\t") + 1 == _SHORT_ROW if short is None else short
            if short and row.count("\t") + 1 == _SHORT_ROW:
                line = row + "\t_\t_"
        yield line


def format_conllx(sentence: Sentence) -> str:
    """A sentence's block or, with ``trees``, a block for each. Only the words are written."""
    return "".join(map(_block, sentence.alternatives() if sentence.trees else [sentence]))


def _block(sentence: Sentence) -> str:
    tokens = [Token(word.form, [_with_projective_cells(word)]) for word in sentence.words]
    return format_sentence(Sentence(tokens, from_raw_text=sentence.from_raw_text))


def _with_projective_cells(word: Word) -> Word:
    items = (word.misc or "").split("|")
    head, relation = (
        next((item.removeprefix(key) for item in items if item.startswith(key)), None)
        for key in _PROJECTIVE
    )
    return replace(word, deps=head, misc=relation)


def conllx_losses(sentence: Sentence) -> Iterator[str]:
    """The names of the parts of a sentence that ``format_conllx`` leaves out."""
    misc = (item for word in sentence.words if word.misc for item in word.misc.split("|"))
    held = {
        "comments": sentence.comments,
        "multiword tokens": len(sentence.tokens) < len(sentence.words),
        "empty nodes": sentence.empty_nodes,
        "DEPS": any(word.deps for word in sentence.words),
        "MISC": any(not item.startswith(_PROJECTIVE) for item in misc),
    }
    return (name for name, present in held.items() if present)
