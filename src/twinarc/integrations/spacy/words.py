"""Reading a ``Doc``'s words, and writing a column of all its tokens at once."""

from collections.abc import Container

import numpy as np
from spacy.tokens import Doc, Span, Token


def word_tokens(tokens: Doc | Span) -> list[Token]:
    """The tokens that are words to twinarc: all but whitespace."""
    return [token for token in tokens if token.text.replace("\ufeff", "").strip()]


def set_columns(doc: Doc, **columns: list[int]) -> None:
    """Set attributes of all tokens. One token at a time would take square time."""
    unsigned = [[value % 2**64 for value in column] for column in columns.values()]
    if len(doc):
        doc.from_array([*columns], np.array(unsigned, np.uint64).T)  # type: ignore[arg-type]


def mark_sentences(doc: Doc, starts: Container[int]) -> None:
    set_columns(doc, SENT_START=[1 if token.i in starts else -1 for token in doc])
