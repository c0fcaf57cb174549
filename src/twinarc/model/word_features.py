"""The words and POS tags that a model's reader looks up."""

from __future__ import annotations

from functools import cached_property
from typing import Literal, TypeAlias

import msgspec

from twinarc.arrays import Ints
from twinarc.batch import Batch, Column
from twinarc.tasks.quotes import lookup_form

ROOT, UNKNOWN, RESERVED = range(3)

PosColumn: TypeAlias = Literal["xpos", "upos"]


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

    def features(self, batch: Batch, tags: Column | None) -> dict[str, Ints]:
        """Each node's number as a word, and as one of the supplier's ``tags``."""
        (words, pos), found = self._numbers, {}
        if self.reads_words:
            found["words"] = batch["form"].map(lookup_form).renumbered(words, UNKNOWN)
        if self.pos and tags:
            found["pos"] = tags.renumbered(pos, UNKNOWN)
        return {name: batch.packing.with_roots(own, ROOT) for name, own in found.items()}
