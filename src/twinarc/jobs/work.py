"""``Job``: what is to be done, and the one function that every worker runs on a shard."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from twinarc.batch import Batch, Column
from twinarc.engine.engine import Engine
from twinarc.engine.request import Request
from twinarc.errors import InputError
from twinarc.formats.conllu import format_comments, format_rows
from twinarc.formats.files import undecoded
from twinarc.formats.inputs import Failure, Streamed, Text
from twinarc.formats.sentence_writers import Piece
from twinarc.formats.text import Passage
from twinarc.jobs.model import Model
from twinarc.jobs.outputs import OutputPlan
from twinarc.jobs.shards import segment_long_paragraphs
from twinarc.model.packs import installed_packs
from twinarc.tasks.entities import ENTITIES


class Result(msgspec.Struct):
    """A shard's sentences, as plain data, since ``--ray`` reads it back from the output folder.

    ``counts`` has each text's number of sentences. ``problems`` has the arguments of an
    ``InputError`` for those that were left out, by their places. The others are ``pieces`` of an
    output or, for a caller in Python, a ``batch``.
    """

    counts: list[int]
    problems: dict[int, tuple[str, bytes | None, int | None]]
    pieces: list[Piece] = []
    batch: Any = None


@dataclass(frozen=True)
class Job:
    """``language`` is the one that the user asked for. With no ``plan``, nothing is formatted."""

    model: Model
    request: Request
    language: str | None
    plan: OutputPlan | None = None

    def identity(self) -> list[object]:
        """All that can change a result, but the input."""
        own = self.model.description
        assert own is not None
        packs = sorted(installed_packs()) if own.is_default else []
        model = [own.version, bool(own.supplier), own.decoder, own.exceptions, packs]
        return [model, self.request, self.language, self.plan]

    def prepare(self, items: Iterable[Streamed]) -> Iterator[Streamed]:
        """Do what must see the input in order. An error ends the items, as the last of them."""

        def segment(passage: Passage) -> Batch:
            return self._engine(passage.language).segment([passage])[0]

        marked = self.model.with_languages(_until_failure(items), self.language)
        return _until_failure(segment_long_paragraphs(marked, segment))

    def work(self, texts: Sequence[tuple[Text, str | None]]) -> Result:
        """Segment, check, annotate and format a shard's texts."""
        batch, counts = self._segment([text for text, _ in texts])
        problems = self.request.problems(batch)
        if any(encoding for _, encoding in texts):
            encodings = np.array([encoding for _, encoding in texts], object).repeat(counts)
            problems |= _undecoded(batch, encodings.tolist())
        if problems:
            batch = batch.take([index for index in range(len(batch)) if index not in problems])
        assumed = self.model.choice(None).assumed
        for header in batch.headers:
            header.model_language = header.model_language or assumed
        batch = self._annotate(batch)
        result = Result(counts, {index: error.as_data() for index, error in problems.items()})
        if self.plan:
            result.pieces = self.plan.encode(batch)
        else:
            result.batch = batch
        return result

    def by_engine(self, batch: Batch) -> dict[Engine, list[int]]:
        """The places of the sentences that each engine parses."""
        languages = Column.of([header.model_language for header in batch.headers])
        groups: dict[Engine, list[int]] = {}
        for index, engine in enumerate(languages.map(self._engine).values()):
            groups.setdefault(engine, []).append(index)
        return groups

    def _annotate(self, batch: Batch) -> Batch:
        groups, tasks, options = self.by_engine(batch), self.request.tasks, self.request.options
        batches = [
            engine.annotate(batch if len(groups) == 1 else batch.take(own), tasks, options)
            for engine, own in groups.items()
        ]
        for engine, own in zip(groups, batches, strict=True) if ENTITIES in tasks else ():
            _record_entity_search(own, engine)
        return _in_order(batches, [index for own in groups.values() for index in own])

    def _engine(self, language: str | None) -> Engine:
        return self.model.engine_for(language, self.language)

    def _segment(self, texts: Sequence[Text]) -> tuple[Batch, list[int]]:
        """All the sentences in order, and how many each text has."""
        batches, owners = [], []  # for each sentence, its text
        passages: dict[Engine, dict[int, Passage]] = {}
        for index, text in enumerate(texts):
            if isinstance(text, Passage):
                passages.setdefault(self._engine(text.language), {})[index] = text
            else:
                batches.append(text)
                owners += [index] * len(text)
        for engine, own in passages.items():
            batch, counts = engine.segment(list(own.values()))
            batches.append(batch)
            owners += [
                index for index, count in zip(own, counts, strict=True) for _ in range(count)
            ]
        counts = np.bincount(np.array(owners, np.int64), minlength=len(texts)).tolist()
        return _in_order(batches, owners), counts


def _record_entity_search(batch: Batch, engine: Engine) -> None:
    """Foreign text may have gone to a pack that lacks the task, which must not stop the job."""
    for header in batch.headers:
        if ENTITIES in engine.spec.tasks:
            header.entities_sought = True
        elif header.entities_sought is False:
            header.entities_sought = None


def _until_failure(items: Iterable[Streamed]) -> Iterator[Streamed]:
    try:
        yield from items
    except Exception as error:
        yield Failure(error)


def _in_order(batches: Sequence[Batch], places: list[int]) -> Batch:
    """One batch, with its sentences sorted by their places."""
    batch = Batch.join(batches)
    return batch if places == sorted(places) else batch.take(np.argsort(places, kind="stable"))


def _undecoded(batch: Batch, encodings: Sequence[str | None]) -> dict[int, InputError]:
    blocks = zip(batch.headers, format_rows(batch), encodings, strict=True)
    return {
        index: InputError(problem, header.source, header.line)
        for index, (header, rows, encoding) in enumerate(blocks)
        if encoding
        and (problem := undecoded(format_comments(header.comments, False) + rows, encoding))
    }
