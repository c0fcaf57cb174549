"""Shards: the unit of parallel work, for local processes and for Ray alike.

A shard is a run of what the readers give, so every kind of input is cut in the same way, and lines
and offsets are already those of the user's file.
"""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

from twinarc.columns import word_count
from twinarc.document import Sentence
from twinarc.formats.inputs import DocumentStart
from twinarc.formats.text import Passage
from twinarc.runtime.streams import Failure, Unparsed

Segment = Callable[[Iterable[Unparsed]], Iterable[Unparsed]]

_CHARACTERS_PER_WORD = 5


@dataclass
class Shard:
    """Consecutive items, with what a worker must know of those before them.

    ``document`` is the one that the shard begins in, and ``continues`` says that it has had a
    sentence already. The other fields stay in the parent process.
    """

    items: list[Unparsed] = field(default_factory=list)
    document: DocumentStart | None = None
    continues: bool = False
    last: bool = False
    failure: Exception | None = None  # what ended the reading, just after these items
    saved: bytes | None = None  # the result of an earlier run
    share_read: float | None = None  # of the whole input, for the progress bar

    @cached_property
    def payload(self) -> bytes:
        """What a worker is sent."""
        return pickle.dumps((self.items, self.document, self.continues))

    def place(self) -> str:
        """The shard's files and lines, for a message."""
        texts = [item for item in self.items if isinstance(item, Passage | Sentence)]
        if not (texts and texts[0].source):
            return "a part of the input"
        first, last = texts[0], texts[-1]
        if isinstance(last, Passage):
            end = last.line + len(last.text.rstrip().splitlines()) - 1
        else:
            end = max([last.line or 0, *(word.line or 0 for word in last.words)])
        if first.source != last.source:
            return f"{first.source}:{first.line} to {last.source}:{end}"
        return f"{first.source}:{first.line}-{end}"


def size(item: Unparsed) -> int:
    """The work and memory that an item takes, in characters of text."""
    if isinstance(item, Passage):
        return len(item.text)
    if isinstance(item, Sentence):
        return word_count(item) * _CHARACTERS_PER_WORD
    fields = item.fields if isinstance(item, DocumentStart) else None
    return _CHARACTERS_PER_WORD + (len(repr(fields)) // 20 if fields else 0)


def cut_shards(
    items: Iterable[Unparsed], segment: Segment, *, characters: int, longest_paragraph: int
) -> Iterator[Shard]:
    """Group items into shards of about so many characters. There is always at least one.

    An error in reading is not raised, but ends the last shard, so that earlier work is kept.
    """
    shard, filled = Shard(), 0
    document, continues, can_cut = None, False, True
    try:
        for item in _bounded(iter(items), segment, longest_paragraph):
            if isinstance(item, Failure):
                raise item.error
            if filled >= characters and can_cut:
                yield shard
                shard, filled = Shard([], document and replace(document, fields={}), continues), 0
            shard.items.append(item)
            filled += size(item)
            can_cut = not _unfinished(item)
            if isinstance(item, DocumentStart):
                document, continues = item, False
            else:
                continues = document is not None
    except Exception as error:
        shard.failure = error
    shard.last = True
    yield shard


def _unfinished(item: Unparsed) -> bool:
    return isinstance(item, Passage) and item.unfinished


def _bounded(items: Iterator[Unparsed], segment: Segment, longest: int) -> Iterator[Unparsed]:
    """Segment here each paragraph that is too long for a shard.

    Only the segmenter knows where such a paragraph can be cut, and it must read it in order.
    """
    for item in items:
        if not _unfinished(item):
            yield item
            continue
        paragraph = _paragraph(item, items)
        opening, ended = peek(paragraph, longest)
        yield from opening if ended else segment(chain(opening, paragraph))


def _paragraph(item: Unparsed, items: Iterator[Unparsed]) -> Iterator[Unparsed]:
    for each in chain([item], items):
        yield each
        if not _unfinished(each):
            return


def peek(items: Iterator[Unparsed], characters: int) -> tuple[list[Unparsed], bool]:
    """Read a little over so many characters. Returns those items, and whether that was all."""
    read, total = [], 0
    for item in items:
        read.append(item)
        total += size(item)
        if total > characters:
            return read, False
    return read, True
