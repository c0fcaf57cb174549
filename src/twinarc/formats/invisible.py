"""Characters that show nothing, and so are never words of their own."""

from __future__ import annotations

import re

# Control characters, and the byte-order mark that joined files leave, separate words.
SEPARATORS = r"\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ufeff"
# Unicode's Default_Ignorable_Code_Point: soft hyphens, zero-width spaces, direction marks and more.
IGNORABLE = (
    r"\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    r"\u3164\ufe00-\ufe0f\uffa0\ufff0-\ufff8\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    r"\U000e0000-\U000e0fff"
)
_VISIBLE = re.compile(rf"[^\s{SEPARATORS}{IGNORABLE}]")


def is_blank(text: str) -> bool:
    """Whether the text holds nothing but whitespace and invisible characters."""
    return not _VISIBLE.search(text)
