"""Size limits of the readers. Each is far above real data, and stops before memory runs out."""

from collections.abc import Iterable
from typing import cast

LINE_CHARACTERS = 50_000_000  # where lines mean something; running text has no limit
SENTENCE_LINES = 100_000  # a parser's own limit is lower, but scoring and converting have none
NESTING = 100  # of JSON, XML and Markdown
OPEN_ELEMENTS = 20_000  # in HTML, whose parser looks through them all at each tag


def is_too_deep(value: object) -> bool:
    """Whether a JSON object or array is nested past the limit."""
    level = [value]
    for _ in range(NESTING):
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        level = [
            x for each in inner for x in cast(Iterable[object], each) if isinstance(x, dict | list)
        ]
        if not level:
            return False
    return True
