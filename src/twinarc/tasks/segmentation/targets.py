"""A treebank's sentences as running text, with the decisions that would cut it rightly."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from sys import intern
from typing import NamedTuple

import numpy as np

from twinarc.arrays import Ints
from twinarc.document import Sentence, spell
from twinarc.tasks.base import NO_TARGET
from twinarc.tasks.segmentation.characters import Characters
from twinarc.tasks.segmentation.multiword import is_concatenation
from twinarc.tasks.segmentation.task import Decision

_ROUGH_TOKEN = re.compile(r"\w+|\S")


class Spelled(NamedTuple):
    """A sentence's text, and offsets in it. It is small, so millions of words fit in memory.

    A concatenation is the start of a token, the start of a later word in it, and its end.
    A ``rough`` sentence comes from plain text, so only its end is known, and not its tokens.
    """

    text: str
    token_ends: tuple[int, ...]
    multiword_ends: tuple[int, ...]
    concatenations: tuple[tuple[int, int, int], ...]
    starts_paragraph: bool
    space_after: bool
    tags: tuple[str, ...] = ()  # each token's UPOS; "" if it has none, or several words
    rough: bool = False

    @classmethod
    def of(cls, sentence: Sentence) -> Spelled:
        ends, multiword_ends, concatenations, start = [], [], [], 0
        for token in sentence.tokens:
            ends.append(end := start + len(token.form))
            if len(token.words) > 1:
                multiword_ends.append(end)
                if is_concatenation(token):
                    lengths = accumulate(len(word.form) for word in token.words[:-1])
                    concatenations += [(start, start + length, end) for length in lengths]
            start = end + token.space_after
        return cls(
            spell(sentence.tokens),
            tuple(ends),
            tuple(multiword_ends),
            tuple(concatenations),
            sentence.starts_paragraph,
            sentence.tokens[-1].space_after,
            tuple(intern(t.words[0].upos or "") * (len(t.words) == 1) for t in sentence.tokens),
        )

    @classmethod
    def of_line(cls, text: str) -> Spelled:
        """A sentence of plain text, cut at every sign."""
        ends = tuple(token.end() for token in _ROUGH_TOKEN.finditer(text))
        return cls(text, ends, (), (), False, True, ("",) * len(ends), rough=True)

    def forms(self) -> list[str]:
        return [self.text[start:end].lstrip() for start, end in pairwise((0, *self.token_ends))]

    def replaced(self, index: int, new: Spelled) -> Spelled:
        """With the tokens of ``new`` in place of one token, which is a single word."""
        end = self.token_ends[index]
        start = end - len(self.text[self.token_ends[index - 1] if index else 0 : end].lstrip())
        growth = len(new.text) - (end - start)

        def moved(own: tuple[int, ...], inserted: tuple[int, ...]) -> tuple[int, ...]:
            before, after = (e for e in own if e <= start), (e + growth for e in own if e > end)
            return (*before, *(start + e for e in inserted), *after)

        shifted = [(each, growth * (each[0] >= end)) for each in self.concatenations]
        shifted += [(each, start) for each in new.concatenations]
        return self._replace(
            text=self.text[:start] + new.text + self.text[end:],
            token_ends=moved(self.token_ends, new.token_ends),
            multiword_ends=moved(self.multiword_ends, new.multiword_ends),
            concatenations=tuple((a + by, b + by, c + by) for (a, b, c), by in shifted),
            tags=(*self.tags[:index], *new.tags, *self.tags[index + 1 :]),
        )

    def without_stop(self) -> Spelled:
        """Without its final full stop, question mark or exclamation mark."""
        ends = self.token_ends[:-1]
        if not ends or self.text[ends[-1] :].strip() not in (".", "!", "?", "。", "।"):
            return self
        text, tags = self.text[: ends[-1]], self.tags[:-1]
        return self._replace(text=text, token_ends=ends, space_after=True, tags=tags)

    def without_capital(self) -> Spelled:
        lowered = self.text[0].lower() + self.text[1:]
        return self._replace(text=lowered) if len(lowered) == len(self.text) else self


def segmentation_targets(
    passages: Sequence[Sequence[tuple[Spelled, str]]],
) -> tuple[Characters, Ints]:
    """For passages of sentences, each with the space that follows it."""
    characters = Characters(["".join(s.text + gap for s, gap in p) for p in passages])
    ends: dict[Decision, list[int]] = {decision: [] for decision in Decision}
    concatenations, rough_spans = [], []
    for passage, offset in zip(passages, characters.offsets, strict=False):
        for sentence, gap in passage:
            ends[Decision.TOKEN] += [offset + end for end in sentence.token_ends]
            ends[Decision.MULTIWORD] += [offset + end for end in sentence.multiword_ends]
            for start, split, end in sentence.concatenations:
                concatenations.append((offset + start, offset + end))
                ends[Decision.WORD].append(offset + split)
            ends[Decision.SENTENCE].append(offset + sentence.token_ends[-1])
            if sentence.rough:
                rough_spans.append((offset, offset + len(sentence.text)))
            offset += len(sentence.text) + len(gap)

    last = {d: characters.last_before(np.array(offsets)) for d, offsets in ends.items()}
    targets = np.full((len(characters), len(Decision)), NO_TARGET)
    targets[:, Decision.TOKEN] = 0
    targets[last[Decision.TOKEN], Decision.SENTENCE : Decision.WORD] = 0
    for start, end in concatenations:
        targets[characters.last_before(start) + 1 : characters.last_before(end), Decision.WORD] = 0
    for decision, indices in last.items():
        targets[indices, decision] = 1
    for start, end in rough_spans:
        first, final = characters.last_before(start) + 1, characters.last_before(end)
        targets[first:final, Decision.TOKEN] = NO_TARGET
        targets[first : final + 1, Decision.MULTIWORD] = NO_TARGET
    return characters, targets
