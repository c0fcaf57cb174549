"""Listed words in Chinese and Japanese text, which tell the segmenter where words may end."""

from __future__ import annotations

import re
from collections.abc import Iterator

from twinarc.tasks.segmentation.characters import UNSPACED_SCRIPTS

# The word classes of a character inside a listed word.
PLACES = ("first of two", "last of two", "first of more", "middle of more", "last of more")
LONGEST_WORD = 6
RUN = re.compile(rf"(?:(?=\w)[{UNSPACED_SCRIPTS}]){{2,}}")


def listed_places(text: str, words: frozenset[str]) -> Iterator[tuple[int, int]]:
    """The offset, and the index in ``PLACES``, of each character of a listed word.

    The longest word wins, from the right, which errs less often in Chinese than from the left.
    """
    for run in RUN.finditer(text):
        start, end = run.span()
        while end - start > 1:
            firsts = range(max(start, end - LONGEST_WORD), end - 1)
            first = next((first for first in firsts if text[first:end] in words), end - 1)
            if size := end - first - 1:
                places = (0, 1) if size == 1 else (2, *[3] * (size - 1), 4)
                yield from enumerate(places, first)
            end = first
