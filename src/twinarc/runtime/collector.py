"""Keeping Python's cycle collector out of the way, in a process that is twinarc's own."""

from __future__ import annotations

import gc
from collections.abc import Iterable, Iterator
from typing import TypeVar

from twinarc.columns import ColumnSentence
from twinarc.document import Sentence

Item = TypeVar("Item")

_OBJECTS_IN_A_CHUNK = 100_000  # with room to spare


def collect_rarely() -> None:
    """Stop the collector from walking every module, and each chunk's thousands of words."""
    gc.freeze()
    gc.set_threshold(_OBJECTS_IN_A_CHUNK, 2, 2)


def discarding(items: Iterable[Item]) -> Iterator[Item]:
    """Yield items to a caller that is done with each when it asks for the next.

    A sentence and its words refer to each other. Once parted, they are freed with no collection.
    """
    for item in items:
        yield item
        if isinstance(item, Sentence) and not isinstance(item, ColumnSentence):
            for word in item.words:
                word.sentence = None
