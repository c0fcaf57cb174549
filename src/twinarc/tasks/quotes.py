"""The plain spelling that models read.

Treebanks hold too few typographic quotes, ligatures and soft hyphens to learn them apart.
"""

from __future__ import annotations

from unicodedata import normalize

_PLAIN = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
# Not the joiners U+200C and U+200D, which are part of the spelling of Persian and Hindi.
_INVISIBLE = "\0\xad\u200b\u200e\u200f\u2060\ufeff"
_LETTERS = dict.fromkeys(map(ord, _INVISIBLE), "") | {
    code: normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)
}


def plain_letters(form: str) -> str:
    """The form in NFC, with ligatures spelled out and invisible characters left out."""
    if form.isascii() and "\0" not in form:
        return form
    return normalize("NFC", form.translate(_LETTERS).strip() or form)


def plain_quotes(text: str) -> str:
    return text if text.isascii() else text.translate(_PLAIN)


def lookup_form(form: str) -> str:
    """The spelling under which a form is looked up: NFC, lower case, plain quotes."""
    return form.lower() if form.isascii() else plain_quotes(normalize("NFC", form).lower())
