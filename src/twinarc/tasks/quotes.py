"""Treebanks hold too few typographic quotes to learn them apart, so models see plain ones."""

from __future__ import annotations

from unicodedata import normalize

_PLAIN = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


def plain_quotes(text: str) -> str:
    return text if text.isascii() else text.translate(_PLAIN)


def lookup_form(form: str) -> str:
    """The spelling under which a form is looked up: NFC, lower case, plain quotes."""
    return plain_quotes(normalize("NFC", form).lower())
