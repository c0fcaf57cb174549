"""The words and POS tags that a model's reader looks up."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Literal, TypeAlias

import msgspec
import numpy as np

from twinarc.arrays import Ints
from twinarc.document import Sentence
from twinarc.tasks.quotes import lookup_form

ROOT, UNKNOWN, RESERVED = range(3)

PosColumn: TypeAlias = Literal["xpos", "upos"]
Tagger: TypeAlias = Callable[[Sequence[Sentence]], list[list[str | None]]]


class ReaderSpec(msgspec.Struct, frozen=True, dict=True):
    """``networks`` says which of the two stages, ``pooler`` and ``reader``, the model has."""

    networks: tuple[str, ...]
    reads_words: bool
    words: tuple[str, ...]
    pos: tuple[str, ...]
    pos_column: PosColumn
    trusts_given_pos: bool = False

    @cached_property
    def _numbers(self) -> list[dict[str | None, int]]:
        return [{v: n for n, v in enumerate(each, RESERVED)} for each in (self.words, self.pos)]

    def features(
        self, sentences: Sequence[Sentence], tagger: Tagger | None
    ) -> list[dict[str, Ints]]:
        """For each sentence, the numbers of its root and then its words."""
        words, pos = self._numbers
        found: list[dict[str, Ints]] = [{} for _ in sentences]
        if self.reads_words:
            for own, sentence in zip(found, sentences, strict=True):
                own["words"] = _numbered([lookup_form(word.form) for word in sentence.words], words)
        if self.pos and tagger:
            for own, tags in zip(found, tagger(sentences), strict=True):
                own["pos"] = _numbered(tags, pos)
        return found


def _numbered(values: Sequence[str | None], numbers: dict[str | None, int]) -> Ints:
    return np.array([ROOT, *(numbers.get(value, UNKNOWN) for value in values)], dtype=np.int64)
