"""Users' text, made harmless in a terminal and in markup."""

from __future__ import annotations

import html
import re
import unicodedata

# Controls, bidi marks, invisible spaces, and what XML forbids. Joiners are part of spelling.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\ud800-\udfff"
    r"\ufeff\ufff9-\ufffb\ufffe\uffff]"
)
_LEFT_TO_RIGHT, _RIGHT_TO_LEFT, _POP = "\u2066", "\u2067", "\u2069"  # Unicode's bidi isolates


def printable(text: str) -> str:
    r"""The text with every control character and bidi override spelled out, as in ``\x1b``."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def isolated(text: str) -> str:
    """``printable``, fenced off if it has right-to-left letters, so that a line keeps its order.

    Otherwise a terminal moves the numbers and marks around such a word to its other side.
    """
    shown = printable(text)
    directions = [unicodedata.bidirectional(character) for character in shown]
    leftwards = directions.count("R") + directions.count("AL")
    if not leftwards:
        return shown
    return (_RIGHT_TO_LEFT if leftwards > directions.count("L") else _LEFT_TO_RIGHT) + shown + _POP


def escaped(text: str) -> str:
    """``printable``, for HTML and XML."""
    return html.escape(printable(text))


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
