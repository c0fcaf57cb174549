"""Shards: the unit of work, for every executor.

A shard is a run of what the readers give, so every kind of input is cut in the same way, and lines
and offsets are already those of the user's file.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np

from twinarc.arrays import Backend
from twinarc.batch import Batch
from twinarc.document import Sentence
from twinarc.engine.segmenter import segment
from twinarc.formats.inputs import DocumentStart, Streamed, Text
from twinarc.formats.text import Passage
from twinarc.tasks.segmentation.task import SegmentationTask

_CHARACTERS_PER_WORD = 5
_PAIRS_PER_CHARACTER = 200  # arc scores grow with the square of a sentence's length
_UNSETTLED_CHARACTERS = 500  # at the end of an unfinished passage, where context is missing


@dataclass
class Shard:
    """Consecutive items. A worker is sent only the ``texts`` among them.

    Each text has its file's encoding beside it, if it may hold bytes that did not decode.
    """

    items: list[Streamed] = field(default_factory=list)
    texts: list[tuple[Text, str | None]] = field(default_factory=list)
    last: bool = False

    def place(self) -> str:
        """The shard's files and lines, for a message."""
        first, last = self.texts[0][0], self.texts[-1][0]
        start = first.headers[0] if isinstance(first, Batch) else first
        if not start.source:
            return "a part of the input"
        if isinstance(last, Passage):
            source, end = last.source, last.line + len(last.text.rstrip().splitlines()) - 1
        else:
            source = last.headers[-1].source
            end = int(last.places[:, 2].max(initial=last.headers[-1].line or 0))
        if start.source != source:
            return f"{start.source}:{start.line} to {source}:{end}"
        return f"{start.source}:{start.line}-{end}"


def size(item: Streamed) -> int:
    """The work and memory that an item takes, in characters of text."""
    if isinstance(item, Passage):
        return len(item.text)
    if isinstance(item, Batch):
        pairs = int(item.packing.sizes @ item.packing.sizes)
        return item.packing.words * _CHARACTERS_PER_WORD + pairs // _PAIRS_PER_CHARACTER
    fields = item.fields if isinstance(item, DocumentStart) else None
    return _CHARACTERS_PER_WORD + (len(repr(fields)) // 20 if fields else 0)


def cut_shards(items: Iterable[Streamed], characters: int) -> Iterator[Shard]:
    """Group items into shards of about so many characters. There is always at least one."""
    shard, filled, encoding = Shard(), 0, None
    for item in items:
        if filled >= characters:
            yield shard
            shard, filled = Shard(), 0
        shard.items.append(item)
        filled += size(item)
        if isinstance(item, DocumentStart):
            encoding = item.encoding
        elif isinstance(item, Text):
            shard.texts.append((item, encoding))
    shard.last = True
    yield shard


def peek(items: Iterator[Streamed], characters: int) -> tuple[list[Streamed], bool]:
    """Read a little over so many characters. Returns those items, and whether that was all."""
    read, total = [], 0
    for item in items:
        read.append(item)
        total += size(item)
        if total > characters:
            return read, False
    return read, True


def segment_long_paragraphs(
    items: Iterable[Streamed], cut: Callable[[Passage], Batch]
) -> Iterator[Streamed]:
    """Replace a paragraph of several passages by its sentences, in bounded memory.

    Only the segmenter knows where such a paragraph can be cut, and it must read it in order.
    """
    rest: Passage | None = None
    rest_length = 0
    for item in items:
        if rest and not isinstance(item, Passage):  # reading failed in mid-paragraph
            rest = None
        if not (isinstance(item, Passage) and (rest or item.unfinished)):
            yield item
            continue
        if rest:
            item = replace(rest, text=rest.text + item.text, unfinished=item.unfinished)
        if not item.unfinished:
            rest, rest_length = None, 0
            yield cut(item)
        elif len(item.text) < 2 * rest_length:  # or one enormous token would take square time
            rest = item
        else:
            settled, rest = _settle(cut(item), item)
            rest_length = len(rest.text)
            yield from [settled] if settled else ()


def _settle(batch: Batch, passage: Passage) -> tuple[Batch, Passage]:
    """Hold back a passage's last sentences, to be cut again with the text that follows."""
    starts = batch.places[batch.packing.offsets[:-1], 0]
    limit = passage.offset + len(passage.text) - _UNSETTLED_CHARACTERS
    held = max(0, int(starts.searchsorted(limit, "right")) - 1)
    rest = replace(
        passage,
        text=passage.text[int(starts[held]) - passage.offset :],
        offset=int(starts[held]),
        line=batch.headers[held].line or passage.line,
        starts_paragraph=passage.starts_paragraph and not held,
    )
    return batch.take(np.arange(held)), rest


def segmented_sentences(
    passages: Iterable[Passage], task: SegmentationTask, backend: Backend
) -> Iterator[Sentence]:
    """The sentences that a segmenter alone finds, as a job would cut them."""
    for text in segment_long_paragraphs(passages, lambda own: segment([own], task, backend)[0]):
        batch = (
            text if isinstance(text, Batch) else segment([cast(Passage, text)], task, backend)[0]
        )
        yield from batch.sentences()
