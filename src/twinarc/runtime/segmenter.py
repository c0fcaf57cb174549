"""A stream of passages to a stream of sentences, in bounded memory."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import TypeVar

from twinarc.arrays import Backend
from twinarc.columns import ColumnSentence, spelling
from twinarc.document import LANGUAGE_KEY, Sentence
from twinarc.formats.text import NEW_PARAGRAPH, Passage
from twinarc.graph import Span
from twinarc.tasks.segmentation.characters import Characters
from twinarc.tasks.segmentation.cuts import Cuts
from twinarc.tasks.segmentation.task import SegmentationTask

Other = TypeVar("Other")

_CHARACTERS_PER_GROUP = 20_000
_UNSETTLED_CHARACTERS = 500  # at the end of an unfinished passage, where context is missing
_LINE_BREAK = re.compile(r"\r\n?|\n")


class PassageStream(ABC):
    """Cuts passages into sentences and tokens, many short ones at a time."""

    @abstractmethod
    def by_passage(self, passages: list[Passage]) -> Iterator[list[Sentence]]:
        """Each passage's sentences."""

    def sentences(self, items: Iterable[Passage | Other]) -> Iterator[Sentence | Other]:
        """Replace each passage with its sentences. Anything else keeps its place."""
        group: list[Passage | Other] = []
        size = 0
        rest: Passage | None = None
        rest_length = 0
        for item in items:
            if not (group or isinstance(item, Passage)):
                yield item
                continue
            if rest is not None:
                assert isinstance(item, Passage)
                item = replace(rest, text=rest.text + item.text, unfinished=item.unfinished)
                # Waiting for twice the text keeps one enormous token from taking square time.
                if item.unfinished and len(item.text) < 2 * rest_length:
                    rest = item
                    continue
                rest = None
            group.append(item)
            size += len(item.text) if isinstance(item, Passage) else 20
            if isinstance(item, Passage) and item.unfinished:
                found = self._segment(group)
                settled, rest = _settle(found, item)
                rest_length = len(rest.text)
                yield from settled
            elif size >= _CHARACTERS_PER_GROUP:
                yield from (each for result in self._segment(group) for each in result)
            else:
                continue
            group, size = [], 0
        yield from (each for result in self._segment(group) for each in result)

    def _segment(self, group: list[Passage | Other]) -> list[list[Sentence] | list[Other]]:
        """For each item, its sentences or the item itself."""
        passages = [item for item in group if isinstance(item, Passage)]
        found = self.by_passage(passages)
        return [next(found) if isinstance(item, Passage) else [item] for item in group]


class Segmenter(PassageStream):
    """Segments with one task and its networks."""

    def __init__(self, task: SegmentationTask, backend: Backend) -> None:
        self._task = task
        self._backend = backend

    def by_passage(self, passages: list[Passage]) -> Iterator[list[Sentence]]:
        characters = Characters([passage.text for passage in passages])
        task, inputs = self._task, self._task.inputs(characters)
        break_scores = partial(task.break_scores, inputs, self._backend)
        cuts = Cuts(task, characters, inputs, task.scores(inputs, self._backend), break_scores)
        for index, passage in enumerate(passages):
            sentences: list[Sentence] = []
            line, counted = passage.line, 0
            for numbers in cuts.sentences(index, one_sentence=passage.one_sentence):
                columns = cuts.columns(numbers, passage.offset - characters.offsets[index])
                comments = [NEW_PARAGRAPH] if passage.starts_paragraph and not sentences else []
                sentence = ColumnSentence(columns, comments, passage.source)
                start, end = (offset - passage.offset for offset in sentence.span)
                sentence.surface = (start + passage.offset, passage.text[start:end])
                if passage.id_comment:
                    sentence.surface = (passage.offset, passage.text)
                    comments += [passage.id_comment, f"# text = {spelling(sentence)}"]
                if passage.language:
                    sentence.model_language = passage.language
                    comments.append(f"# {LANGUAGE_KEY} = {passage.language}")
                line += len(_LINE_BREAK.findall(passage.text, counted, start))
                sentence.line, counted = line, start
                sentences.append(sentence)
            yield sentences


class TreebankSegmenters(PassageStream):
    """Gives each passage to its own treebank's segmenter."""

    def __init__(self, segmenter_of: Callable[[Passage], PassageStream]) -> None:
        self._segmenter_of = segmenter_of

    def by_passage(self, passages: list[Passage]) -> Iterator[list[Sentence]]:
        owners = list(map(self._segmenter_of, passages))
        found = {
            segmenter: segmenter.by_passage(
                [p for p, owner in zip(passages, owners, strict=True) if owner is segmenter]
            )
            for segmenter in dict.fromkeys(owners)
        }
        return (next(found[owner]) for owner in owners)


def _span(sentence: Sentence) -> Span:
    span = sentence.span
    assert span is not None
    return span


def _settle(
    found: list[list[Sentence] | list[Other]], passage: Passage
) -> tuple[list[Sentence | Other], Passage]:
    """Hold back the end of the last passage, to be cut again with the text that follows."""
    *earlier, last = found
    sentences = [sentence for sentence in last if isinstance(sentence, Sentence)]
    limit = passage.offset + len(passage.text) - _UNSETTLED_CHARACTERS
    held = max(
        (i for i, sentence in enumerate(sentences) if _span(sentence)[0] <= limit), default=0
    )
    start = _span(sentences[held])[0]
    rest = replace(
        passage,
        text=passage.text[start - passage.offset :],
        offset=start,
        line=sentences[held].line or passage.line,
        starts_paragraph=passage.starts_paragraph and not held,
    )
    return [*(each for result in earlier for each in result), *sentences[:held]], rest
