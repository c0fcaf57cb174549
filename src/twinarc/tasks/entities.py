"""Named entities: a classifier of IOB2 tags, whose best well-formed path goes into MISC."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np

from twinarc.arrays import Backend, Bools, Floats, Ints
from twinarc.batch import Batch, Column, Header
from twinarc.decode.iob2 import best_tags
from twinarc.document import Sentence
from twinarc.entities import (
    ENTITY_METRIC,
    OUTSIDE,
    entity_spans,
    read_mark,
    shared_tags,
    span_tags,
    split_tag,
    tag_spans,
    with_mark,
)
from twinarc.tasks.base import (
    NO_TARGET,
    PLAIN,
    BaseTask,
    Encoded,
    Options,
    TaskData,
    check_label_count,
    node_targets,
    numbered,
)

ENTITIES = "entities"  # the task, and its network
_marked_cell = lru_cache(4096)(with_mark)


class EntityTask(BaseTask, frozen=True, dict=True, tag=ENTITIES):
    """Finding entities of these ``types``. All of a model's treebanks share it whole."""

    head = "heads.EntityHead"
    types: tuple[str, ...]

    @classmethod
    def learn(cls, data: TaskData) -> EntityTask | None:
        types = {span.label for each in data.sentences for span in entity_spans(each.tokens)}
        return cls(tuple(sorted(types))) if types else None

    def extended(self, learned: EntityTask) -> EntityTask:
        """Data with a new type has a scheme of its own, in which the old types are not marked."""
        return self if set(learned.types) <= set(self.types) else learned

    @cached_property
    def tags(self) -> tuple[str, ...]:
        """The network's outputs, in the order that ``best_tags`` takes."""
        return OUTSIDE, *(f"{prefix}-{label}" for label in self.types for prefix in "BI")

    @cached_property
    def _numbers(self) -> dict[str | None, int]:
        return numbered((None, *self.tags[1:]))

    def targets(self, sentence: Sentence) -> dict[str, Ints]:
        """Where nobody has looked for entities, a word without a mark teaches nothing."""
        if not sentence.entities_sought:
            return {"tags": node_targets([NO_TARGET] * len(sentence))}
        tags = span_tags(entity_spans(sentence.tokens), len(sentence))
        return {"tags": node_targets(self._numbers.get(tag, NO_TARGET) for tag in tags)}

    def scores(self, encoded: Encoded, backend: Backend) -> Floats:
        """``[word, tag]``. Scoring the roots too costs less than copying the words' vectors."""
        scores = backend.run(ENTITIES, {"vectors": encoded.vectors})["tags"]
        return check_label_count(scores, self.tags).take(encoded.batch.packing.word_rows, axis=0)

    def decode(self, scores: Floats, batch: Batch, options: Options = PLAIN) -> Batch:
        if options.keep or _has_marks(batch):
            batch, held = self._without_stale_marks(batch, keep=options.keep)
            scores = scores.copy()
            scores[held, 1:] = -np.inf
        tags = best_tags(scores, batch.packing)
        if not len(words := tags.nonzero()[0]):
            return batch
        misc = batch["misc"]
        names = map(self.tags.__getitem__, tags[words].tolist())
        labels = [*misc.labels, *map(_marked_cell, misc[words].values(), names)]
        numbers = misc.numbers.copy()
        numbers[words] = np.arange(len(misc.labels), len(labels))
        return batch.with_columns({"misc": Column(numbers, labels)})

    def _without_stale_marks(self, batch: Batch, *, keep: bool) -> tuple[Batch, Bools]:
        """The batch less the marks that are to be predicted again, and the words that are held.

        With ``keep``, a sentence is held whole if it has any mark or is known to have none.
        Otherwise only an entity of a type that the model lacks is, since that is the user's own.
        """
        cells, headers = batch["misc"].values(), list(batch.headers)
        given = batch["misc"].map(read_mark).values()
        held = np.zeros(batch.packing.words, bool)
        for index, words in enumerate(batch.packing.slices):
            tags = _with_token_tags(given[words], headers[index])
            if keep:
                held[words] = any(tags) or bool(headers[index].entities_sought)
                continue
            for start, stop, label in tag_spans(tags):
                if label not in self.types:
                    held[words][start:stop] = True
                    continue
                for word in range(words.start + start, words.start + stop):
                    cells[word] = with_mark(cells[word], None)
            if headers[index].ranges:
                headers[index] = self._without_token_marks(headers[index])
        return replace(batch, headers=headers).with_columns({"misc": Column.of(cells)}), held

    def _without_token_marks(self, header: Header) -> Header:
        ranges = dict(header.ranges)
        for place, token in ranges.items():
            *cells, misc = token.cells
            if split_tag(read_mark(misc))[1] in self.types:
                ranges[place] = token._replace(cells=(*cells, with_mark(misc, None) or "_"))
        return replace(header, ranges=ranges)

    def labels(self) -> dict[str, Sequence[str]]:
        return {ENTITIES: self.types}

    def metrics(self) -> Sequence[str]:
        return [ENTITY_METRIC]


def _has_marks(batch: Batch) -> bool:
    tokens = (token for header in batch.headers for token in header.ranges.values())
    misc = batch["misc"]
    cells = misc.labels if len(misc.labels) < len(misc.numbers) else misc.values()
    return any(map(read_mark, cells)) or any(read_mark(token.cells[-1]) for token in tokens)


def _with_token_tags(tags: list[str | None], header: Header) -> list[str | None]:
    """A sentence's tags, with those of its multiword tokens, as ``word_tags`` reads them."""
    for place, (size, _, cells) in header.ranges.items():
        if size > 1 and not any(tags[place : place + size]) and (whole := read_mark(cells[-1])):
            tags[place : place + size] = shared_tags(whole, size)
    return tags
