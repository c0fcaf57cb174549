"""Passages of text to a batch of sentences and words."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from twinarc.arrays import Backend
from twinarc.batch import Batch
from twinarc.document import LANGUAGE_KEY
from twinarc.formats.text import LINE_END, NEW_PARAGRAPH, Passage
from twinarc.tasks.segmentation.characters import Characters
from twinarc.tasks.segmentation.cuts import Cuts
from twinarc.tasks.segmentation.task import SegmentationTask


def segment(
    passages: Sequence[Passage], task: SegmentationTask, backend: Backend
) -> tuple[Batch, list[int]]:
    """The passages' sentences, and how many each has."""
    characters = Characters([passage.text for passage in passages])
    inputs = task.inputs(characters)
    break_scores = partial(task.break_scores, inputs, backend)
    cuts = Cuts(task, characters, inputs, task.scores(inputs, backend), break_scores)
    found = [[*cuts.sentences(n, one_sentence=p.one_sentence)] for n, p in enumerate(passages)]
    batch, counts = cuts.batch([each for own in found for each in own]), list(map(len, found))
    packing = batch.packing
    shifts = [p.offset - own for p, own in zip(passages, characters.offsets, strict=False)]
    if any(shifts):
        batch.places[:, :2] += np.repeat(shifts, counts)[packing.owners, None]
    starts, ends = batch.places[packing.offsets[:-1], 0], batch.places[packing.offsets[1:] - 1, 1]
    sentences = zip(batch.headers, batch.spellings(), starts.tolist(), ends.tolist(), strict=True)
    for passage, count in zip(passages, counts, strict=True):
        line, counted = passage.line, 0
        for number in range(count):
            header, spelling, start, end = next(sentences)
            header.surface = start, passage.text[start - passage.offset : end - passage.offset]
            header.entities_sought = False
            if passage.starts_paragraph and not number:
                header.comments.append(NEW_PARAGRAPH)
            if passage.id_comment:
                header.surface = passage.offset, passage.text
                header.comments.append(passage.id_comment)
            header.comments.append(f"# text = {spelling}")
            if passage.language:
                header.model_language = passage.language
                header.comments.append(f"# {LANGUAGE_KEY} = {passage.language}")
            line += len(LINE_END.findall(passage.text, counted, start - passage.offset))
            header.source, header.line, counted = passage.source, line, start - passage.offset
    return batch, counts
