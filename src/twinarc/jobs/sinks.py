"""From workers' results to numbered sentences or documents, with errors in the input's order."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator
from inspect import currentframe
from itertools import count, islice, takewhile
from traceback import walk_stack
from typing import Any, TypeAlias

from twinarc.document import Document, Sentence, comment_value, opens_document, opens_paragraph
from twinarc.errors import InputError, Notice, OnError, skip_or_raise
from twinarc.formats.inputs import DocumentEnd, DocumentStart, Failure, Text
from twinarc.formats.sentence_writers import Piece
from twinarc.jobs.shards import Shard
from twinarc.jobs.work import Result

Parsed: TypeAlias = Sentence | Piece
Outcome: TypeAlias = Parsed | DocumentStart | DocumentEnd | InputError | Notice


def outcomes(done: Iterable[tuple[Shard, Result]]) -> Iterator[Outcome]:
    """The shards' items, with each text replaced by its sentences and errors."""
    for shard, result in done:
        parsed = iter(result.pieces if result.batch is None else result.batch.sentences())
        counts, places = iter(result.counts), count()
        for item in shard.items:
            if isinstance(item, Failure):
                raise item.error
            if isinstance(item, Notice) and not item.is_repeat:
                _warn(item)
            if not isinstance(item, Text):
                yield item
                continue
            for place in islice(places, next(counts)):
                problem = result.problems.get(place)
                yield InputError.from_data(problem) if problem else next(parsed)


def _warn(notice: Notice) -> None:
    """Warn from the caller's line, however many of our generators lie between."""
    modules = (frame.f_globals.get("__package__") for frame, _ in walk_stack(currentframe()))
    ours = takewhile(lambda package: str(package).partition(".")[0] == "twinarc", modules)
    warnings.warn(notice, stacklevel=len(list(ours)) + 1)


def documents(items: Iterable[Outcome], on_error: OnError, *, indexed: bool) -> Iterator[Document]:
    """Gather the sentences before each ``DocumentEnd``. If ``indexed``, errors say whose."""
    document, index = Document([]), 0
    for item in items:
        if isinstance(item, Sentence):
            document.sentences.append(item)
        elif isinstance(item, Notice):
            document.notices.append(str(item))
        elif isinstance(item, InputError):
            item.index = index if indexed else None
            skip_or_raise(item, on_error)
        elif isinstance(item, DocumentEnd):
            for number, sentence in enumerate(document.sentences, 1):
                _assign_id(sentence, str(number), item.needs_comments)
            document.text = item.text
            yield document
            document, index = Document([]), index + 1


def number_sentences(items: Iterable[Outcome], on_error: OnError) -> Iterator[Any]:
    """Give sentences ids that run on across files, and mark the documents of a treebank.

    Yields the documents' starts, and sentences or pieces, whichever the job makes.
    """
    numbers = map(str, count(1))
    start, is_first = DocumentStart("", newdoc=False), False
    for item in items:
        if isinstance(item, InputError):
            skip_or_raise(item, on_error)
        elif isinstance(item, DocumentStart):
            start, is_first = item, True
            if start.needs_comments:  # a treebank's start waits, in case it opens with `# newdoc`
                yield start
        elif isinstance(item, Parsed):
            _assign_id(item, next(numbers), start.needs_comments)
            comments = item.comments
            if start.needs_comments:
                if is_first and start.newdoc:
                    comments.insert(0, start.newdoc_comment())
            elif any(map(opens_document, comments)):
                named = comment_value(comments, "newdoc id") or comment_value(comments, "sent_id")
                yield DocumentStart(named or start.id)
            elif is_first:
                yield start
            is_first = False
            yield item


def _assign_id(item: Parsed, number: str, needs_comment: bool) -> None:
    if needs_comment:
        place = int(any(map(opens_paragraph, item.comments[:1])))
        item.comments.insert(place, f"# sent_id = {number}")
    if isinstance(item, Sentence):
        for graph in item.graphs.values():
            graph.id = graph.id or number
        return
    item.number = number
    for rank, tree in enumerate(item.alternatives if needs_comment else (), 2):
        tree.comments.insert(0, f"# sent_id = {number}-rank{rank}")
