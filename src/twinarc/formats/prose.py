"""Telling prose from code, in text that is laid out as code is."""

from __future__ import annotations

import re

BLANK_LINE = re.compile(r"\n\s*\n")
_WORD = r"[^\W_]+(?:(?:--|[-'’.,:/@–—])[^\W_]+)*|https?://\S+|[-–—>&]"
_PLAIN_WORD = re.compile(rf"""[>"“‘'(\[*]*(?:{_WORD})[*,;:.!?"”’')\]%]*""")
_PLAIN_ALONE, _PLAIN_AMONG_PROSE = 0.9, 0.7  # shares of a paragraph's words
_SENTENCE = re.compile(r"""\w["'”’)]*(?:[.!?]["'”’)]*(?:\s|$)|[。！？])""")
_UNSPACED = re.compile(r"[\u3001-\u9fff\uff01-\uff5e]")


def prose_paragraphs(text: str) -> list[str]:
    """The paragraphs that are prose. Where most are, the headings and greetings among them too."""
    paragraphs = list(filter(None, map(str.strip, BLANK_LINE.split(text))))
    prose = list(filter(_is_prose, paragraphs))
    if 2 * sum(map(len, prose)) > sum(map(len, paragraphs)):
        return [each for each in paragraphs if _plain_share(each) >= _PLAIN_AMONG_PROSE]
    return prose


def _is_prose(paragraph: str) -> bool:
    first = paragraph.lstrip("> \"“‘'(*")[:1]
    has_sentence = first.isalpha() and not first.islower() and bool(_SENTENCE.search(paragraph))
    return has_sentence and _plain_share(paragraph) >= _PLAIN_ALONE


def _plain_share(paragraph: str) -> float:
    words = _UNSPACED.sub(" a ", paragraph).split()
    return sum(bool(_PLAIN_WORD.fullmatch(word)) for word in words) / len(words)
