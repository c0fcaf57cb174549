"""Users' text, made harmless in a terminal and in markup."""

from __future__ import annotations

import html
import re

# Controls, bidi marks, invisible spaces, and what XML forbids. Joiners are part of spelling.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\ud800-\udfff"
    r"\ufeff\ufff9-\ufffb\ufffe\uffff]"
)


def printable(text: str) -> str:
    r"""The text with every control character and bidi override spelled out, as in ``\x1b``."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def escaped(text: str) -> str:
    """``printable``, for HTML and XML."""
    return html.escape(printable(text))


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
