"""Telling a paragraph with one unpunctuated sentence a line from hard-wrapped prose."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

_FEWEST_LINES = 3
_MANY_LINES = 10  # so many that a full stop at the very end does not make them one sentence
_FULL = 0.75  # of the page's width, since proportional type makes lines uneven
_PUNCTUATION = re.compile(r"[.!?]+[\"'”’)]*(\s|$)|[。！？।؟]|[,;:，、\-–—]$")
_CONTINUES = (",", ";", ":", "，", "、", "-", "–", "—")
_INNER_START = re.compile(r"[.!?][\"'”’)]* +[\"'“‘(]*[A-ZÀ-ÞΑ-ΩА-Я]|[。！？].")
_CONTINUATION = re.compile(r"[ \t]|[-=_*~]{3}")  # an indent, or a heading's underline
# Lists, indents and underlined headings have their own rules in the segmenter.
_LAYOUT = re.compile(r"[ \t]|[^\w\s\"'“‘(]+(\s|$)|\(?(\d{1,3}(\.\d+)*|[a-z]|[ivx]+)[.)]\s")
# A speaker's name or a field's, perhaps after a time or in bold: "[10:02] Dr. Lee:", "Speaker 2:",
# "3/12/24, 10:02 - Ann:" or "**Ann:**".
SPEAKER = re.compile(
    r"""(?: [(\[]? (?: \d{1,4} (?:[-/.]\d{1,4}){2} ,? [ ] )?
            \d{1,2} (?::\d\d){1,2} (?:[ \u202f]?[AaPp][Mm])? [)\]]? [ ] (?:-[ ])? )?
        (?:\*\*)? (?P<name> [^\W\d_][\w.'’-]{0,24} (?:[ ][^\W_a-z][\w.'’-]{0,24}){0,3} )
        (?: [ ] [(\[] [^\n)\]]{1,24} [)\]] )? (?: :(?:\*\*)? | \*\*: ) (?=[^\S\r\n]+\S)""",
    re.VERBOSE,
)
_TIGHT_ITEM = re.compile(r"[a-z]\)\w")
_FIRST_WORD = re.compile(r"[\u0e00-\u0eff\u3000-\u9fff]|\S+")  # some scripts wrap anywhere


def is_line_list(lines: Sequence[str]) -> Literal["no", "perhaps", "yes"]:
    """Whether each of a paragraph's lines is a sentence of its own."""
    if len(lines) < _FEWEST_LINES:
        return "no"
    lines = [line.rstrip() for line in lines]
    if _is_prose(lines) or 3 * sum(bool(_LAYOUT.match(line)) for line in lines) >= len(lines):
        return "no"
    if _is_ragged(lines) or _are_capitalised(lines):
        return "yes"
    # The segmenter itself finds turns, items, and short lines before a capital.
    plain = [line for line in lines[1:] if not (SPEAKER.match(line) or _TIGHT_ITEM.match(line))]
    runs_on = any(line[0].isalpha() and not line[0].isupper() for line in plain)
    return "perhaps" if runs_on and not any(map(_PUNCTUATION.search, lines)) else "no"


def ends_sentence(line: str, following: str) -> bool:
    """Whether a line of such a list does. It does not if it visibly runs on."""
    return not line.rstrip().endswith(_CONTINUES) and not _CONTINUATION.match(following)


def _is_prose(lines: Sequence[str]) -> bool:
    """Whether punctuation marks the sentences, so that the line breaks need not."""
    is_written_out = lines[0][:1].isupper() and 2 * sum(x[:1].islower() for x in lines) > len(lines)
    if _PUNCTUATION.search(lines[-1]) and (len(lines) < _MANY_LINES or is_written_out):
        return True
    punctuated = sum(bool(_PUNCTUATION.search(line)) for line in lines)
    running_on = sum(x.endswith(_CONTINUES) or bool(_INNER_START.search(x)) for x in lines)
    return 3 * punctuated > len(lines) or 10 * running_on > len(lines)


def _are_capitalised(lines: Sequence[str]) -> bool:
    """Whether every line starts with a capital, in a text where few other words do."""
    inner = [word[0].islower() for line in lines for word in line.split()[1:]]
    return all(line[0].isupper() for line in lines) and 2 * sum(inner) > len(inner)


def _is_ragged(lines: Sequence[str]) -> bool:
    """Whether many lines end where the next one's first word would easily have fitted."""
    # A line of one word, such as an address, may pass any margin.
    widths = [len(line) for line in lines if " " in line or not line.isascii()]
    if 2 * len(widths) < len(lines):
        return False
    width = max(widths)
    early = 0
    for line, following in pairwise(lines):
        word = _FIRST_WORD.search(following)
        fits = len(line) + 1 + len(word[0] if word else "") <= width
        early += fits and len(line) < _FULL * width and not _PUNCTUATION.search(line)
    return early >= 2 and 3 * early >= len(lines) - 1
